import { redraw } from "../dom.js";

/** @import { Attachment } from "../../../js/src/protocol.js" */
/** @import { Saved } from "./saved.js" */

/** @typedef {{ text: string, attachments: Attachment[] }} Asked */

// The daemon's limits, known here so that a file is refused when it is attached and not when it is sent.
const MOST_ATTACHMENTS = 16;
const MOST_CHARS = 1_000_000;
const MOST_BYTES_A_CHAR = 4;

/** A message that has not been sent. */
export class Draft {
  #saved;
  #sessionId;
  #text;
  #attachments;
  /** @type {string[]} Why each of the latest attachments was not taken. */
  refusals = [];

  /**
   * @param {Saved} saved
   * @param {string} sessionId
   */
  constructor(saved, sessionId) {
    this.#saved = saved;
    this.#sessionId = sessionId;
    this.#text = saved.read(sessionId, "text", "");
    this.#attachments = saved.read(sessionId, "attachments", /** @type {Attachment[]} */ ([]));
    // The page was reloaded before the daemon had accepted this message.
    const sending = saved.read(sessionId, "sending", /** @type {Asked | undefined} */ (undefined));
    if (sending) this.restore(sending);
  }

  get text() {
    return this.#text;
  }

  set text(text) {
    this.#saved.write(this.#sessionId, "text", (this.#text = text));
  }

  get attachments() {
    return this.#attachments;
  }

  set attachments(attachments) {
    this.#saved.write(this.#sessionId, "attachments", (this.#attachments = attachments));
  }

  get isEmpty() {
    return !this.text && !this.attachments.length;
  }

  /** @returns {Asked} */
  take() {
    const asked = { text: this.text.trim(), attachments: this.attachments };
    Object.assign(this, { text: "", attachments: [], refusals: [] });
    return asked;
  }

  /** Keeps a message over a reload, until it is `accepted` or restored. @param {Asked} asked */
  sending(asked) {
    this.#saved.write(this.#sessionId, "sending", asked);
  }

  accepted() {
    this.#saved.write(this.#sessionId, "sending", "");
  }

  /** Puts a message that was not accepted before whatever has been typed since. @param {Asked} asked */
  restore({ text, attachments }) {
    this.#saved.write(this.#sessionId, "sending", "");
    this.text = paragraphs(text, this.text);
    this.attachments = [...attachments, ...this.attachments];
  }

  /** @param {Asked} more */
  add({ text, attachments }) {
    this.refusals = [];
    this.text = paragraphs(this.text, text);
    for (const attachment of attachments) this.#attach(attachment);
  }

  /** @param {File[]} files */
  async addFiles(files) {
    this.refusals = [];
    for (const file of files) {
      if (file.size > MOST_CHARS * MOST_BYTES_A_CHAR) this.refusals.push(tooLong(file.name));
      else this.#attach({ kind: "file", name: file.name, text: (await textOf(file)) ?? "\0" });
    }
    redraw();
  }

  /** @param {Attachment} attachment */
  remove(attachment) {
    this.refusals = [];
    this.attachments = this.attachments.filter((other) => other !== attachment);
  }

  /** @param {Attachment} attachment */
  #attach(attachment) {
    const name = attachment.name ?? "That text";
    const all = [...this.attachments, attachment];
    if (attachment.text.includes("\0")) this.refusals.push(`${name} is not text in UTF-8.`);
    else if (!attachment.text.trim()) this.refusals.push(`${name} is empty.`);
    else if (all.length > MOST_ATTACHMENTS)
      this.refusals.push(`${name} is over the limit of ${MOST_ATTACHMENTS} attachments.`);
    else if (all.reduce((sum, { text }) => sum + text.length, 0) > MOST_CHARS)
      this.refusals.push(tooLong(name));
    else this.attachments = all;
  }
}

/** @param {string[]} texts */
function paragraphs(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

/** @param {string} name */
function tooLong(name) {
  return `${name} is over the limit of ${MOST_CHARS.toLocaleString("en")} characters in all.`;
}

/** Undefined for a binary file, or a folder. @param {File} file */
async function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    return undefined;
  }
}
