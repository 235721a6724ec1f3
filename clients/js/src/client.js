import { Connection } from "./connection.js";
import { SidecarError, connectionLost } from "./errors.js";
import { Listeners } from "./listeners.js";

/** @import { RequestOptions } from "./connection.js" */
/** @import * as P from "./protocol.js" */
/** @import { Transport } from "./transport.js" */

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 4000;
const STEADY_AFTER_MS = 10_000;
const HANDSHAKE_MS = 30_000;

/**
 * Puts a permission question to the user. No choice means `deny`. Take the prompt down when `withdrawn` fires.
 *
 * @typedef {(question: P.Question, withdrawn: AbortSignal) => Promise<P.Choice | undefined>} Ask
 */

/**
 * @typedef {object} ClientOptions
 * @property {Transport} transport
 * @property {P.InitializeParams | (() => P.InitializeParams)} [initialize] A function is called for each connection.
 * @property {Ask} [ask] Without it, whatever needs a question is refused.
 * @property {boolean} [reconnect] Whether to keep trying after a failure. The default is true.
 */

/** @typedef {"closed" | "connecting" | "open" | "lost"} State */
/** @typedef {P.DaemonNotifications & { state: State }} Events */

/** A connection to the daemon that comes back by itself. It never sends a request twice. */
export class Client {
  #options;
  /** @type {State} */
  #state = "closed";
  /** @type {SidecarError | undefined} */
  #error;
  /** @type {Connection | undefined} */
  #connection;
  /** @type {Promise<P.InitializeResult> | undefined} */
  #handshake;
  /** @type {Map<string, Listeners<any>>} */
  #listeners = new Map();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #retryMs = FIRST_RETRY_MS;

  /** @param {ClientOptions} options */
  constructor(options) {
    this.#options = options;
  }

  /** `lost` lasts from a failure until a later attempt succeeds. */
  get state() {
    return this.#state;
  }

  /** Why the state is `lost`. */
  get error() {
    return this.#error;
  }

  /** Connects now, unless connected. It settles with this one attempt, though others may follow. */
  connect() {
    clearTimeout(this.#retry);
    const handshake = (this.#handshake ??= this.#open());
    if (this.#state === "closed") this.#enter("connecting");
    return handshake;
  }

  close() {
    clearTimeout(this.#retry);
    const connection = this.#connection;
    this.#connection = this.#handshake = undefined;
    connection?.close();
    this.#enter("closed");
  }

  /**
   * Rejects with a `SidecarError`: at once, as `disconnected`, unless the state is `open`.
   *
   * @template {keyof P.Requests} M
   * @param {M} method
   * @param {P.Requests[M]["params"]} params
   * @param {RequestOptions} [options]
   * @returns {Promise<P.Requests[M]["result"]>}
   */
  request(method, params, options) {
    if (this.#state === "open" && this.#connection) return this.#connection.request(method, params, options);
    return Promise.reject(new SidecarError("disconnected", "Sidecar is not connected."));
  }

  /**
   * @template {keyof P.ClientNotifications} M
   * @param {M} method
   * @param {P.ClientNotifications[M]} params
   */
  notify(method, params) {
    if (this.#state === "open") this.#connection?.notify(method, params);
  }

  /**
   * Listens to one of the daemon's notifications, or to `state`, until `signal` fires.
   *
   * @template {keyof Events} E
   * @param {E} event
   * @param {(value: Events[E]) => void} listener
   * @param {{ signal?: AbortSignal }} [options]
   */
  on(event, listener, { signal } = {}) {
    const listeners = this.#listeners.get(event) ?? new Listeners();
    this.#listeners.set(event, listeners);
    listeners.add(listener, signal);
  }

  /** @returns {Promise<P.InitializeResult>} */
  async #open() {
    let openedAt = Infinity;
    const connection = new Connection({
      ask: this.#options.ask,
      notified: (method, params) => this.#listeners.get(method)?.emit(params),
      closed: (error) => {
        // A daemon that dies as soon as it has started must not be restarted four times a second.
        if (Date.now() - openedAt > STEADY_AFTER_MS) this.#retryMs = FIRST_RETRY_MS;
        if (connection === this.#connection) this.#lose(error);
      },
    });
    this.#connection = connection;
    const silence = new SidecarError("disconnected", "Sidecar did not answer.");
    const deadline = setTimeout(() => connection.close(silence), HANDSHAKE_MS);
    try {
      await null; // `connect` must have stored this attempt before it can fail.
      await connection.open(this.#options.transport);
      const result = await connection.request("initialize", this.#initializeParams());
      if (connection !== this.#connection) throw connectionLost();
      openedAt = Date.now();
      this.#enter("open");
      return result;
    } catch (caught) {
      const error = SidecarError.from(caught);
      connection.close(error);
      throw error;
    } finally {
      clearTimeout(deadline);
    }
  }

  #initializeParams() {
    const { initialize = {}, ask } = this.#options;
    const params = typeof initialize === "function" ? initialize() : initialize;
    return { ...params, initializationOptions: { canAsk: Boolean(ask), ...params.initializationOptions } };
  }

  /** @param {SidecarError} error */
  #lose(error) {
    this.#connection = this.#handshake = undefined;
    // A token that was refused would only be refused again.
    if (this.#options.reconnect !== false && error.reason !== "unauthorized") {
      this.#retry = setTimeout(() => this.connect().catch(() => {}), this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, SLOWEST_RETRY_MS);
    }
    this.#enter("lost", error);
  }

  /**
   * @param {State} state
   * @param {SidecarError} [error]
   */
  #enter(state, error) {
    if (state === this.#state && error?.message === this.#error?.message) return;
    this.#state = state;
    this.#error = error;
    this.#listeners.get("state")?.emit(state);
  }
}
