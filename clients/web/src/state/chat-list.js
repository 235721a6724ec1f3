import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { SessionList } from "../../../js/src/protocol.js" */

/** The stored chats, newest first, to as many pages as the user has asked for. */
export class ChatList {
  #client;
  #pages = 1;
  /** @type {Task<SessionList>} */
  task = new Task();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  get chats() {
    return this.task.result?.sessions ?? [];
  }

  get hasMore() {
    return this.task.result?.next !== undefined;
  }

  refresh() {
    return this.task.run(async () => {
      let list = await this.#client.request("session/list", {});
      for (let page = 1; page < this.#pages && list.next; page++) {
        const more = await this.#client.request("session/list", { cursor: list.next });
        list = { ...more, sessions: [...list.sessions, ...more.sessions] };
      }
      return list;
    });
  }

  showMore() {
    this.#pages++;
    return this.refresh();
  }
}
