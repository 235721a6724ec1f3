import { SidecarError } from "../../../js/src/index.js";
import { redraw, redrawNextFrame } from "../dom.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { RequestOptions } from "../../../js/src/connection.js" */
/** @import * as P from "../../../js/src/protocol.js" */

/**
 * @typedef {object} Turn A message on its way to an answer.
 * @property {string} asked
 * @property {string} answer
 * @property {string} thinking The end of what the model is thinking now.
 * @property {boolean} accepted
 * @property {P.Source[]} sources
 * @property {P.ChatEvent} [call] The tool call under way.
 * @property {AbortController} stop
 */

/** @typedef {{ id: number, question: P.Question, answer(choice?: P.Choice): void }} OpenQuestion */

const THINKING_CHARS = 160;

let lastLocalId = 0;

/** One chat's messages, draft and running turn. It outlives the pane that shows it. */
export class Conversation {
  #client;
  #loads = 0;
  /** @type {string | undefined} */
  #earlier;
  loaded = false;
  draft = "";
  /** @type {P.Message[]} */
  messages = [];
  /** @type {Turn | undefined} */
  turn;
  /** @type {OpenQuestion[]} */
  questions = [];
  /** How many questions the host is putting in the page's stead. */
  hostQuestions = 0;
  /** @type {SidecarError | undefined} */
  sendError;
  /** @type {SidecarError | undefined} */
  loadError;

  /**
   * @param {Client} client
   * @param {string} sessionId
   */
  constructor(client, sessionId) {
    this.#client = client;
    this.sessionId = sessionId;
  }

  get hasEarlier() {
    return this.#earlier !== undefined;
  }

  /** Reads the latest messages, and keeps any earlier ones that they follow on from. */
  async load() {
    if (this.turn) return; // The history would repeat the message that the turn shows.
    await this.#read(undefined, ({ messages, next }) => {
      const known = new Map(this.messages.map((message) => [message.id, message]));
      const overlap = this.messages.findIndex(({ id }) => id === messages[0]?.id);
      if (overlap <= 0) this.#earlier = next;
      // An unchanged message keeps its identity, and so is not drawn again.
      const latest = messages.map((message) => {
        const old = known.get(message.id);
        return old && JSON.stringify(old) === JSON.stringify(message) ? old : message;
      });
      this.messages = [...this.messages.slice(0, Math.max(overlap, 0)), ...latest];
    });
  }

  async loadEarlier() {
    await this.#read(this.#earlier, ({ messages, next }) => {
      this.#earlier = next;
      this.messages = [...messages, ...this.messages];
    });
  }

  /**
   * Resolves to the answer, if there was one. A message that was not accepted goes back into the draft.
   *
   * @param {string} text
   */
  send(text) {
    const { sessionId } = this;
    return this.#run(
      text,
      (options) => this.#client.request("chat/send", { sessionId, text }, options),
      () => (this.draft = [text, this.draft].filter(Boolean).join("\n\n")),
    );
  }

  get canRetry() {
    return !this.turn && this.messages.at(-1)?.role === "assistant";
  }

  /** Runs the last message again. Its answer comes back if the daemon does not accept that. */
  retry() {
    const { sessionId, messages } = this;
    this.messages = messages.slice(0, -2);
    return this.#run(
      messages.at(-2)?.text ?? "",
      (options) => this.#client.request("chat/retry", { sessionId }, options),
      () => (this.messages = messages),
    );
  }

  /** Stops the turn, even if another client began it. */
  async stop() {
    if (this.turn) return this.turn.stop.abort();
    await this.#client.request("chat/stop", { sessionId: this.sessionId }).catch((error) => {
      this.sendError = SidecarError.from(error);
      redraw();
    });
  }

  /**
   * @param {string} text
   * @param {(options: RequestOptions) => Promise<P.Message>} request
   * @param {() => void} undo Called if the turn never began.
   */
  async #run(text, request, undo) {
    const stop = new AbortController();
    /** @type {Turn} */
    const turn = { asked: text, answer: "", thinking: "", accepted: false, sources: [], stop };
    this.turn = turn;
    this.sendError = undefined;
    this.#loads++; // A history that is on its way may hold the answer that is being replaced.
    /** @type {P.Message | undefined} */
    let reply;
    try {
      reply = await request({ signal: stop.signal, onEvent: advance.bind(null, turn) });
    } catch (caught) {
      const error = SidecarError.from(caught);
      const wasCut = error.reason === "cancelled" || error.reason === "disconnected";
      if (turn.accepted) reply = localMessage("assistant", turn.answer, wasCut ? "interrupted" : "failed");
      else undo();
      if (!(turn.accepted && wasCut) && error.reason !== "cancelled") this.sendError = error;
    }
    this.turn = undefined;
    if (reply) this.messages = [...this.messages, localMessage("user", text), reply];
    redraw();
    void this.load();
    return reply;
  }

  /**
   * @param {P.Question} question
   * @param {AbortSignal} withdrawn
   * @returns {Promise<P.Choice | undefined>}
   */
  ask(question, withdrawn) {
    return new Promise((resolve) => {
      /** @type {OpenQuestion} */
      const open = {
        id: ++lastLocalId,
        question,
        answer: (choice) => {
          this.questions = this.questions.filter((other) => other !== open);
          resolve(choice);
          redraw();
        },
      };
      withdrawn.addEventListener("abort", () => open.answer());
      this.questions.push(open);
      redraw();
    });
  }

  /** @param {Promise<P.Choice | undefined>} hostsAnswer */
  async waitFor(hostsAnswer) {
    this.hostQuestions++;
    redraw();
    try {
      return await hostsAnswer;
    } finally {
      this.hostQuestions--;
      redraw();
    }
  }

  /**
   * @param {string | undefined} cursor
   * @param {(page: P.History) => void} take
   */
  async #read(cursor, take) {
    if (this.#client.state !== "open") return;
    const load = ++this.#loads;
    try {
      const page = await this.#client.request("session/history", { sessionId: this.sessionId, cursor });
      if (load !== this.#loads) return;
      take(page);
      this.loaded = true;
      this.loadError = undefined;
    } catch (error) {
      if (load === this.#loads) this.loadError = SidecarError.from(error);
    }
    redraw();
  }
}

/**
 * @param {Turn} turn
 * @param {P.ChatEvent} event
 */
function advance(turn, event) {
  turn.accepted = true;
  turn.call = event.type === "call" || event.type === "reading" ? event : undefined;
  if (event.type === "sources") turn.sources = event.sources ?? [];
  turn.thinking = event.type === "thinking" ? (turn.thinking + event.thinking).slice(-THINKING_CHARS) : "";
  turn.answer = event.draft ?? turn.answer;
  if (event.type === "delta") turn.answer += event.text ?? "";
  redrawNextFrame();
}

/**
 * Stands in for a stored message until the history has been read again.
 *
 * @param {P.Message["role"]} role
 * @param {string} text
 * @param {P.Message["status"]} [status]
 * @returns {P.Message}
 */
function localMessage(role, text, status) {
  return { id: `local-${++lastLocalId}`, role, text, status, created: new Date().toISOString() };
}
