import { SidecarError } from "../../js/src/index.js";
import { initializeParams } from "./daemon.js";
import { brief } from "./trouble.js";

/** @import { Transport } from "../../js/src/index.js" */
/** @import { Daemon } from "./daemon.js" */
/** @import { ToPage } from "./messages.js" */

/** Carries one connection of the page, which can start no process, to a `sidecar connect` of its own. */
export class Relay {
  #post;
  #isClosed = false;
  /** @type {Promise<Awaited<ReturnType<Transport>> | void>} */
  #channel;

  /**
   * @param {number} connection
   * @param {Daemon} daemon
   * @param {(message: ToPage) => void} post
   */
  constructor(connection, daemon, post) {
    this.connection = connection;
    this.#post = post;
    /** @param {unknown} message */
    const received = (message) => post({ type: "received", connection, message });
    this.#channel = daemon
      .ready()
      .then(() => daemon.transport({ message: received, closed: (error) => this.close(error) }))
      .catch((error) => this.close(SidecarError.from(error)));
  }

  /** @param {{ method?: string }} message */
  send(message) {
    // The workspace, and whether it is trusted, are not the page's to say.
    const sent = message.method === "initialize" ? { ...message, params: initializeParams() } : message;
    void this.#channel.then((channel) => this.#isClosed || channel?.send(sent));
  }

  /** @param {{ message: string, fix?: string }} error */
  close(error = { message: "Sidecar is not connected." }) {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#post({ type: "closed", connection: this.connection, error: brief(error) });
    void this.#channel.then((channel) => channel?.close());
  }
}
