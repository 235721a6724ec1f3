import { SidecarError, cancelled, connectionLost } from "./errors.js";
import { callSafely } from "./listeners.js";

/** @import { ChatEvent, Choice, Question } from "./protocol.js" */
/** @import { Channel, Transport } from "./transport.js" */

/**
 * @typedef {object} RequestOptions
 * @property {AbortSignal} [signal] Asks the daemon to cancel. Its reply still settles the request.
 * @property {(event: ChatEvent) => void} [onEvent] Gets the `chat/event`s of this `chat/send` or `chat/retry`.
 */

/**
 * @typedef {object} Handlers
 * @property {(method: string, params: any) => void} notified
 * @property {(question: Question, withdrawn: AbortSignal) => Promise<Choice | undefined>} [ask]
 * @property {(error: SidecarError) => void} closed
 */

/** JSON-RPC over one channel. Nothing that it began outlives it. */
export class Connection {
  #handlers;
  #lastId = 0;
  /** @type {Channel | undefined} */
  #channel;
  /** @type {SidecarError | undefined} */
  #ended;
  /** @type {Map<unknown, RequestOptions & { resolve(result: any): void, reject(error: Error): void }>} */
  #requests = new Map();
  /** @type {Map<unknown, AbortController>} */
  #questions = new Map();

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** @param {Transport} transport */
  async open(transport) {
    this.#channel = await transport({
      message: (message) => this.#receive(message),
      closed: (error) => this.close(error),
    });
    if (this.#ended) this.#channel.close();
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  request(method, params, { signal, onEvent } = {}) {
    if (this.#ended) return Promise.reject(this.#ended);
    if (signal?.aborted) return Promise.reject(cancelled());
    const id = ++this.#lastId;
    const cancel = () => this.notify("$/cancelRequest", { id });
    signal?.addEventListener("abort", cancel);
    return new Promise((resolve, reject) => {
      this.#requests.set(id, { resolve, reject, onEvent });
      this.#send({ id, method, params });
    }).finally(() => {
      this.#requests.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  notify(method, params) {
    this.#send({ method, params });
  }

  close(error = connectionLost()) {
    if (this.#ended) return;
    this.#ended = error;
    this.#channel?.close();
    for (const { reject } of this.#requests.values()) reject(error);
    for (const question of this.#questions.values()) question.abort();
    this.#handlers.closed(error);
  }

  /** @param {object} message */
  #send(message) {
    if (!this.#ended) this.#channel?.send({ jsonrpc: "2.0", ...message });
  }

  /** @param {{ id?: unknown, method?: string, params?: any, result?: unknown, error?: any }} message */
  #receive({ id, method, params, result, error }) {
    if (this.#ended) return;
    if (method === undefined) {
      const request = this.#requests.get(id);
      if (error)
        request?.reject(new SidecarError(error.data?.reason ?? "internal", error.message, error.data));
      else request?.resolve(result);
    } else if (id !== undefined) {
      void this.#answer(id, method, params);
    } else if (method === "$/cancelRequest") {
      this.#questions.get(params.id)?.abort();
    } else {
      const onEvent = method === "chat/event" && this.#requests.get(params.requestId)?.onEvent;
      if (onEvent) callSafely(onEvent, params);
      this.#handlers.notified(method, params);
    }
  }

  /**
   * @param {unknown} id
   * @param {string} method
   * @param {Question} question
   */
  async #answer(id, method, question) {
    const { ask } = this.#handlers;
    if (method !== "permission/request" || !ask) {
      return this.#send({ id, error: { code: -32601, message: `This client does not answer ${method}.` } });
    }
    const withdrawal = new AbortController();
    this.#questions.set(id, withdrawal);
    /** @type {Choice | undefined} */
    let choice;
    try {
      choice = await ask(question, withdrawal.signal);
    } catch {
      // A prompt that failed, like one that was dismissed, allows nothing.
    }
    this.#questions.delete(id);
    if (withdrawal.signal.aborted) this.#send({ id, error: { code: -32800, message: "Withdrawn." } });
    else this.#send({ id, result: { choice: choice ?? "deny" } });
  }
}
