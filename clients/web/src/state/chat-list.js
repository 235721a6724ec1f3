import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { SessionSummary } from "../../../js/src/protocol.js" */

const TYPING_PAUSE_MS = 150;

/** The chats that have messages, newest first, to as many pages as the user has asked for. */
export class ChatList {
  #client;
  #pages = 1;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;
  query = "";
  /** @type {Task<{ chats: SessionSummary[], next?: string, query?: string }>} */
  task = new Task();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  get chats() {
    return this.task.result?.chats ?? [];
  }

  get hasMore() {
    return this.task.result?.next !== undefined;
  }

  get isFiltered() {
    return this.task.result?.query !== undefined;
  }

  refresh() {
    const query = this.query.trim() || undefined;
    return this.task.run(async () => {
      let list = await this.#client.request("session/list", { query });
      const all = [...list.sessions];
      for (let page = 1; page < this.#pages && list.next; page++) {
        list = await this.#client.request("session/list", { query, cursor: list.next });
        all.push(...list.sessions);
      }
      return { chats: all.filter(({ provisional }) => !provisional), next: list.next, query };
    });
  }

  showMore() {
    this.#pages++;
    return this.refresh();
  }

  clearFilter() {
    if (this.query) this.filter("");
  }

  /** @param {string} query */
  filter(query) {
    this.query = query;
    this.#pages = 1;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
  }
}
