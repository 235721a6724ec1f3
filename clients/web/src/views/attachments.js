// Text that goes with a message: how it gets into a draft, and how it is shown there and once sent.

import { focus, h } from "../dom.js";
import { icon } from "./icons.js";
import { button, count, iconButton } from "./widgets.js";

/** @import { Attachment } from "../../../js/src/protocol.js" */
/** @import { Child } from "../dom.js" */
/** @import { Pane } from "../state/pane.js" */

const KINDS = { selection: "Selection", file: "File", diagnostic: "Diagnostic", text: "Pasted text" };
// Less than this is probably part of the question.
const LEAST_PASTED_LINES = 4;
const LEAST_PASTED_CHARS = 1000;
const MOST_SHOWN_CHARS = 20_000;

/** @type {WeakMap<Attachment, Child>} */
const drawn = new WeakMap();

/**
 * @param {Attachment[]} attachments
 * @param {(attachment: Attachment) => Child} [tools]
 */
export function attachmentList(attachments, tools) {
  return (
    attachments.length > 0 &&
    h(
      "ul.attachments",
      { "aria-label": "Attachments" },
      attachments.map((attachment) => {
        if (!drawn.has(attachment)) drawn.set(attachment, preview(attachment));
        return h("li", {}, drawn.get(attachment), tools?.(attachment));
      }),
    )
  );
}

/** @param {Pane} pane */
export function draftAttachments({ conversation: { draft }, composerId }) {
  return attachmentList(draft.attachments, (attachment) => {
    /** @param {string} text */
    const replaceWith = (text) => {
      draft.remove(attachment);
      draft.add({ text, attachments: [] });
      focus(composerId);
    };
    return [
      attachment.kind === "text" &&
        button("Put in the message", () => replaceWith(attachment.text), { class: "quiet" }),
      iconButton("close", `Remove ${titleOf(attachment)}`, () => replaceWith("")),
    ];
  });
}

/** @param {Pane} pane */
export function attachButton({ id, conversation: { draft } }) {
  /** @param {{ target: HTMLInputElement }} event */
  const onchange = ({ target }) => {
    void draft.addFiles([...(target.files ?? [])]);
    target.value = ""; // So that the same file can be chosen again.
  };
  return [
    h("input", { id: `${id}-files`, type: "file", multiple: true, hidden: true, onchange }),
    iconButton("clip", "Attach text files", () => document.getElementById(`${id}-files`)?.click()),
  ];
}

/**
 * Takes what was pasted or dropped, unless it should go into the message as usual.
 *
 * @param {Pane} pane
 * @param {Event} event
 * @param {DataTransfer | null} data
 */
export function receive({ conversation: { draft }, session }, event, data) {
  const text = data?.getData("text/plain") ?? "";
  const files = [...(data?.files ?? [])];
  // A spreadsheet's cells come as text and as a picture of themselves.
  if (files.some((file) => !text || !file.type.startsWith("image/"))) {
    event.preventDefault();
    return void draft.addFiles(files);
  }
  const isLong = text.length >= LEAST_PASTED_CHARS || lineCount(text) >= LEAST_PASTED_LINES;
  // In Grammar and Tone, the pasted text is the message.
  const isTheMessage = ["grammar", "tone"].includes(session?.effective.mode ?? "");
  if (!text || (event.type === "paste" && (isTheMessage || !isLong))) return;
  event.preventDefault();
  draft.add(isTheMessage ? { text, attachments: [] } : { text: "", attachments: [{ kind: "text", text }] });
}

/** @param {Attachment} attachment */
function preview(attachment) {
  const { text, language } = attachment;
  const unshown = text.length - MOST_SHOWN_CHARS;
  return h(
    "details",
    {},
    h(
      "summary",
      {},
      icon("clip"),
      h("strong", { dir: "auto" }, titleOf(attachment)),
      " ",
      [language, count(lineCount(text), "line")].filter(Boolean).join(", "),
    ),
    h("pre", { tabindex: 0 }, text.slice(0, MOST_SHOWN_CHARS)),
    unshown > 0 && h("p.hint", {}, `And ${count(unshown, "more character")}.`),
  );
}

/** @param {Attachment} attachment */
function titleOf({ kind, name }) {
  return name && (kind === "selection" || kind === "diagnostic")
    ? `${KINDS[kind]} in ${name}`
    : (name ?? KINDS[kind]);
}

/** @param {string} text */
function lineCount(text) {
  return text.trim().split("\n").length;
}
