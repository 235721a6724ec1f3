import { SidecarError } from "../../../js/src/index.js";
import { redraw } from "../dom.js";
import { Renderings } from "./markdown.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { History, Message } from "../../../js/src/protocol.js" */

/** The stored messages of one chat, from the latest back to as many pages as the user has asked for. */
export class Transcript {
  #client;
  #sessionId;
  #reads = 0;
  /** @type {string | undefined} */
  #earlier;
  isLoaded = false;
  /** @type {Message[]} */
  messages = [];
  /** @type {SidecarError | undefined} */
  error;

  /**
   * @param {Client} client
   * @param {string} sessionId
   */
  constructor(client, sessionId) {
    this.#client = client;
    this.#sessionId = sessionId;
    this.renderings = new Renderings(client);
  }

  get hasEarlier() {
    return this.#earlier !== undefined;
  }

  /** Reads the latest messages, and keeps any earlier ones that they follow on from. */
  loadLatest() {
    return this.#read(undefined, ({ messages, next }) => {
      const known = new Map(this.messages.map((message) => [message.id, message]));
      const overlap = this.messages.findIndex(({ id }) => id === messages[0]?.id);
      if (overlap <= 0) this.#earlier = next;
      // An unchanged message keeps its identity, and so is not drawn again.
      const latest = messages.map((message) => {
        const old = known.get(message.id);
        return old && JSON.stringify(old) === JSON.stringify(message) ? old : message;
      });
      this.messages = [...this.messages.slice(0, Math.max(overlap, 0)), ...latest];
    });
  }

  loadEarlier() {
    return this.#read(this.#earlier, ({ messages, next }) => {
      this.#earlier = next;
      this.messages = [...messages, ...this.messages];
    });
  }

  /** Reads earlier pages until that message is among them. @param {string} messageId */
  async loadBackTo(messageId) {
    await this.loadLatest();
    let before;
    while (this.hasEarlier && before !== this.#earlier && !this.messages.some(({ id }) => id === messageId)) {
      before = this.#earlier;
      await this.loadEarlier();
    }
  }

  /** Drops the pages that are on their way. */
  cancelLoading() {
    this.#reads++;
  }

  /** The whole chat, with the messages that are not shown. */
  async asMarkdown() {
    const sessionId = this.#sessionId;
    let page = await this.#client.request("session/export", { sessionId });
    let { markdown } = page;
    while (page.next) {
      page = await this.#client.request("session/export", { sessionId, cursor: page.next });
      markdown = page.markdown + markdown;
    }
    return markdown;
  }

  /**
   * @param {string | undefined} cursor
   * @param {(page: History) => void} take
   */
  async #read(cursor, take) {
    if (this.#client.state !== "open") return;
    const read = ++this.#reads;
    try {
      const page = await this.#client.request("session/history", { sessionId: this.#sessionId, cursor });
      await this.renderings.prepare(page.messages);
      if (read !== this.#reads) return;
      take(page);
      this.isLoaded = true;
      this.error = undefined;
    } catch (error) {
      if (read === this.#reads) this.error = SidecarError.from(error);
    }
    redraw();
  }
}
