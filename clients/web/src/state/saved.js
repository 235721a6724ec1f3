/** @import { PageOptions } from "../page.js" */

/** @typedef {"text" | "attachments" | "sending" | "choices" | "lastSeen"} Part */

/** The parts of each chat that only the page knows, kept by the host so that they outlive a reload. */
export class Saved {
  #host;
  #values;

  /** @param {PageOptions} host */
  constructor(host) {
    this.#host = host;
    this.#values = new Map(Object.entries(host.saved ?? {}));
  }

  get sessionIds() {
    return [...this.#values.keys()].map((key) => key.slice(key.indexOf(":") + 1));
  }

  /**
   * @template T
   * @param {string} sessionId
   * @param {Part} part
   * @param {T} empty
   * @returns {T}
   */
  read(sessionId, part, empty) {
    try {
      return JSON.parse(this.#values.get(`${part}:${sessionId}`) ?? "");
    } catch {
      return empty;
    }
  }

  /**
   * @param {string} sessionId
   * @param {Part} part
   * @param {string | object} value
   */
  write(sessionId, part, value) {
    const isEmpty = typeof value === "string" ? !value : !Object.keys(value).length;
    const key = `${part}:${sessionId}`;
    this.#values.delete(key);
    this.#host.onSave?.(key, isEmpty ? undefined : JSON.stringify(value));
  }
}
