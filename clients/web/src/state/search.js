import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { Recency, SearchResult } from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

const PAUSE_MS = 600;
const FEWEST_CHARS = 3;
const COUNT = 10;

/** Search as you type. A search may cost money, so it waits for a pause and never repeats itself. */
export class LiveSearch {
  #client;
  #config;
  #provider = "";
  /** The last search, as JSON. `task` holds its outcome. */
  #lastSent = "";
  #mayRepeat = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;
  /** @type {AbortController | undefined} */
  #running;
  text = "";
  /** @type {Recency | ""} */
  recency = "";
  /** @type {Task<SearchResult & { query: string }>} */
  task = new Task();

  /**
   * @param {Client} client
   * @param {Config} config
   */
  constructor(client, config) {
    this.#client = client;
    this.#config = config;
  }

  /** The chosen provider, for as long as it exists. Empty leaves the choice to the strategy. */
  get provider() {
    return this.#config.provider(this.#provider) ? this.#provider : "";
  }

  set provider(name) {
    this.#provider = name;
  }

  /** Whether the outcome in `task` is of another search than the one that the controls describe. */
  get isStale() {
    return this.task.busy || JSON.stringify(this.#params()) !== this.#lastSent;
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
    const params = this.#params();
    const { query } = params;
    const sent = JSON.stringify(params);
    if (!query || (sent === this.#lastSent && !this.#mayRepeat && !this.task.error)) return;
    if (this.task.error) this.task.clear();
    this.#lastSent = sent;
    this.#mayRepeat = false;
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    void this.task.run(async () => ({
      query,
      ...(await this.#client.request("search/query", params, { signal })),
    }));
  }

  /** The providers may have changed, so the same words may find something else. */
  forgetLast() {
    this.#mayRepeat = true;
  }

  stop() {
    clearTimeout(this.#pause);
    this.#running?.abort();
    this.task.clear();
    this.forgetLast();
  }

  #params() {
    const query = this.text.trim().replace(/\s+/g, " ");
    const filters = this.recency ? { recency: this.recency } : undefined;
    return { query, provider: this.provider || undefined, filters, count: COUNT };
  }
}
