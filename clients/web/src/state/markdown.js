// The daemon parses Markdown. Text that it could not parse is shown as it was written.

import { redraw, redrawNextFrame } from "../dom.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { Message, Node } from "../../../js/src/protocol.js" */

const PATIENCE_MS = 2000;
const LEAST_PAUSE_MS = 40;
// More text can still change the last block, and can join it to the one before.
const OPEN_BLOCKS = 2;

/**
 * @param {Client} client
 * @param {string} text
 */
export function render(client, text) {
  return client.request("markdown/render", { text: text.toWellFormed() }).then(
    ({ blocks }) => blocks,
    () => undefined,
  );
}

/** The part of a message that a model wrote. @param {Message} message */
export function writtenByModel({ status, text, partial }) {
  return status === "answered" || status === "interrupted" ? text : (partial ?? "");
}

/** The finished answers of one chat, each parsed once. */
export class Renderings {
  #client;
  /** @type {Map<string, Node[]>} */
  #blocks = new Map();
  /** @type {Map<string, Promise<void>>} */
  #requests = new Map();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {Message} message */
  of(message) {
    return this.#blocks.get(writtenByModel(message));
  }

  /** Waits a short while for them, so that raw Markdown does not flash by. @param {Message[]} messages */
  prepare(messages) {
    const newestFirst = messages.map(writtenByModel).filter(Boolean).reverse();
    const all = Promise.all(newestFirst.map((text) => this.#request(text)));
    return Promise.race([all, pause(PATIENCE_MS)]);
  }

  /** Lets an answer that was cut off keep its looks while there is no daemon. @param {GrowingText} answer */
  keep({ text, blocks, rest }) {
    if (!rest && !this.#blocks.has(text)) this.#blocks.set(text, blocks);
  }

  /** @param {string} text */
  #request(text) {
    const request =
      this.#requests.get(text) ??
      render(this.#client, text).then((blocks) => {
        if (blocks) this.#blocks.set(text, blocks);
        else if (this.#client.state !== "open") this.#requests.delete(text);
        redraw();
      });
    this.#requests.set(text, request);
    return request;
  }
}

/** An answer that is being written. Only its last blocks are parsed again, so its length costs little. */
export class GrowingText {
  #client;
  /** @type {Node[]} */
  #closed = [];
  /** How much of the text the closed blocks cover, and how much all the blocks do. */
  #closedLength = 0;
  #parsedLength = 0;
  #isParsing = false;
  #hasFailed = false;
  text = "";
  /** @type {Node[]} Their `start`s are not places in `text`. */
  blocks = [];

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    void render(client, ""); // Starts the daemon's renderer before the first word comes.
  }

  /** What has to be shown as plain text. */
  get rest() {
    return this.#hasFailed || !this.blocks.length ? this.text.slice(this.#parsedLength) : "";
  }

  /** @param {string} more */
  append(more) {
    this.text += more;
    if (!this.#isParsing) void this.#catchUp();
  }

  async #catchUp() {
    this.#isParsing = true;
    while (this.#parsedLength < this.text.length && !this.#hasFailed) {
      const { length } = this.text;
      const began = performance.now();
      const tail = await render(this.#client, this.text.slice(this.#closedLength));
      if (tail) this.#take(tail, length);
      else this.#hasFailed = true;
      redrawNextFrame();
      // Resting as long as the work took leaves half the processor to a model on this machine.
      await pause(Math.min(Math.max(performance.now() - began, LEAST_PAUSE_MS), PATIENCE_MS / 4));
    }
    this.#isParsing = false;
  }

  /**
   * @param {Node[]} tail
   * @param {number} length
   */
  #take(tail, length) {
    const closing = Math.max(tail.length - OPEN_BLOCKS, 0);
    this.blocks = [...this.#closed, ...tail];
    this.#closed.push(...tail.slice(0, closing));
    if (closing) this.#closedLength += tail[closing].start ?? 0;
    this.#parsedLength = length;
  }
}

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
