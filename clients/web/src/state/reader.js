import { render } from "./markdown.js";
import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { Node, ReadParams, ReadResult } from "../../../js/src/protocol.js" */

const MOST_QUERY_CHARS = 500;

/** A file from a folder provider, shown in the page, because a browser follows no `file:` link from here. */
export class Reader {
  #client;
  /** @type {ReadParams | undefined} */
  showing;
  /** @type {string | undefined} What the reader came for. */
  quote;
  /** @type {Task<ReadResult & { blocks?: Node[] }>} */
  task = new Task();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /**
   * @param {string} url
   * @param {string} [quote] Shows the passages that match it.
   */
  open(url, quote) {
    this.quote = quote;
    this.read({ url, query: quote?.slice(0, MOST_QUERY_CHARS).toWellFormed() });
  }

  /** @param {ReadParams} params */
  read(params) {
    this.showing = params;
    void this.task.restart(async () => {
      const part = await this.#client.request("url/read", params);
      return { ...part, blocks: await render(this.#client, part.text) };
    });
  }

  close() {
    this.showing = undefined;
    this.task.clear();
  }
}
