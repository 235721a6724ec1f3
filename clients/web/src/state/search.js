import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { Recency, SearchResult } from "../../../js/src/protocol.js" */

const PAUSE_MS = 600;
const FEWEST_CHARS = 3;
const COUNT = 10;

/** Search as you type. A search may cost money, so it waits for a pause and never repeats itself. */
export class LiveSearch {
  #client;
  #lastSent = "";
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;
  /** @type {AbortController | undefined} */
  #running;
  text = "";
  provider = "";
  /** @type {Recency | ""} */
  recency = "";
  /** @type {Task<SearchResult & { query: string }>} */
  task = new Task();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /**
   * @param {string} text
   * @param {boolean} unfinished An input method is still composing the text.
   */
  typed(text, unfinished) {
    this.text = text;
    clearTimeout(this.#pause);
    if (!text.trim()) this.stop();
    else if (!unfinished && text.trim().length >= FEWEST_CHARS) {
      this.#pause = setTimeout(() => this.run(), PAUSE_MS);
    }
  }

  run() {
    clearTimeout(this.#pause);
    const query = this.text.trim().replace(/\s+/g, " ");
    const filters = this.recency ? { recency: this.recency } : undefined;
    const params = { query, provider: this.provider || undefined, filters, count: COUNT };
    const sent = JSON.stringify(params);
    if (!query || (sent === this.#lastSent && !this.task.error)) return;
    this.#lastSent = sent;
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    void this.task.run(async () => ({
      query,
      ...(await this.#client.request("search/query", params, { signal })),
    }));
  }

  /** The providers may have changed, so the same words may find something else. */
  forgetLast() {
    this.#lastSent = "";
  }

  stop() {
    clearTimeout(this.#pause);
    this.#running?.abort();
    this.task.clear();
    this.forgetLast();
  }
}
