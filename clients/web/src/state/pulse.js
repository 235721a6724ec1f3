import { redraw } from "../dom.js";

/** @import { Client } from "../../../js/src/index.js" */

const EVERY_MS = 5000;

/** Notices a daemon that keeps its connection open and answers nothing, as a suspended one does. */
export class Pulse {
  #isWaiting = false;
  isMissing = false;

  /**
   * @param {Client} client
   * @param {AbortSignal} signal
   */
  constructor(client, signal) {
    const timer = setInterval(() => this.#take(client), EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** @param {Client} client */
  async #take(client) {
    if (this.#isWaiting) return this.#report(true);
    this.#isWaiting = true;
    await client.request("daemon/status", {}).catch(() => {}); // A lost connection is reported elsewhere.
    this.#isWaiting = false;
    this.#report(false);
  }

  /** @param {boolean} isMissing */
  #report(isMissing) {
    if (isMissing !== this.isMissing) redraw();
    this.isMissing = isMissing;
  }
}
