import { wasDeleted } from "../../../js/src/deletion.js";
import { cancelled } from "../../../js/src/errors.js";
import { SidecarError } from "../../../js/src/index.js";
import { redraw } from "../dom.js";
import { Choices } from "./choices.js";
import { Draft } from "./draft.js";
import { Transcript } from "./transcript.js";
import { Turn } from "./turn.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { RequestOptions } from "../../../js/src/connection.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { ChoicesState } from "../page.js" */
/** @import { Asked } from "./draft.js" */
/** @import { Saved } from "./saved.js" */

/** @typedef {{ id: number, question: P.Question, answer(choice?: P.Choice): void }} OpenQuestion */

let lastLocalId = 0;

/** One chat: its messages, draft, running turn and questions. It outlives the pane that shows it. */
export class Conversation {
  #client;
  /** @type {P.Session | undefined} As it was last seen, before any deletion. */
  lastSession;
  isDeleted = false;
  /** @type {Turn | undefined} */
  turn;
  /** @type {Map<string, string>} The thinking behind each answer, by its id. The daemon stores none. */
  thinking = new Map();
  /** @type {OpenQuestion[]} */
  questions = [];
  /** How many questions the host is putting in the page's stead. */
  hostQuestions = 0;
  /** @type {SidecarError | undefined} */
  sendError;

  /**
   * @param {Client} client
   * @param {Saved} saved
   * @param {string} sessionId
   * @param {(state: ChoicesState) => void} onChoices
   */
  constructor(client, saved, sessionId, onChoices) {
    this.#client = client;
    this.sessionId = sessionId;
    this.transcript = new Transcript(client, sessionId);
    this.draft = new Draft(saved, sessionId);
    this.choices = new Choices(saved, sessionId, onChoices);
  }

  /** Whether the user has to settle something before a message may go. */
  get isHeld() {
    return this.isDeleted || this.choices.haveFailed;
  }

  get canRetry() {
    return !this.turn && this.transcript.messages.at(-1)?.role === "assistant";
  }

  load() {
    // During a turn, the history would repeat the message that the turn shows.
    if (!this.turn) void this.transcript.loadLatest();
  }

  /** Takes in what the daemon says of this chat. @param {P.Session} session */
  async observe(session) {
    if (!session.answering) this.forgetError("conflict");
    if (await wasDeleted(this.#client, session)) this.isDeleted = true;
    else if (!session.provisional) this.isDeleted = false; // Another client has used its id again.
    if (!this.isDeleted) this.lastSession = session;
    redraw();
  }

  /** Takes down an error whose cause is over. @param {SidecarError["reason"]} reason */
  forgetError(reason) {
    if (this.sendError?.reason === reason) this.sendError = undefined;
    if (this.choices.error?.reason === reason) this.choices.error = undefined;
  }

  /**
   * Resolves to the answer, if there was one. A message that was not accepted goes back into the draft.
   *
   * @param {Asked} asked
   */
  send(asked) {
    const params = { sessionId: this.sessionId, ...asked };
    return this.#run(
      asked,
      (options) => this.#client.request("chat/send", params, options),
      () => this.draft.restore(asked),
    );
  }

  /** Runs the last message again. Its answer comes back if the daemon does not accept that. */
  retry() {
    const { sessionId, transcript } = this;
    const { messages } = transcript;
    const { text = "", attachments = [] } = messages.at(-2) ?? {};
    transcript.messages = messages.slice(0, -2);
    return this.#run(
      { text, attachments },
      (options) => this.#client.request("chat/retry", { sessionId }, options),
      () => (transcript.messages = messages),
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
   * @param {Asked} asked
   * @param {(options: RequestOptions) => Promise<P.Message>} request
   * @param {() => void} undo Called if the turn never began.
   */
  async #run(asked, request, undo) {
    const { transcript } = this;
    const turn = (this.turn = new Turn(this.#client, asked));
    const { signal } = turn.stop;
    this.sendError = undefined;
    transcript.cancelLoading(); // A history that is on its way may hold the answer that is being replaced.
    /** @type {P.Message | undefined} */
    let reply;
    try {
      await Promise.race([this.#confirmSettings(), rejectWhen(signal)]);
      if (this.isHeld) throw cancelled();
      reply = await request({ signal, onEvent: (event) => turn.advance(event) });
    } catch (caught) {
      const error = SidecarError.from(caught);
      const wasCut = error.reason === "cancelled" || error.reason === "disconnected";
      if (turn.id) reply = unfinished(turn, wasCut ? "interrupted" : "failed");
      else undo();
      if (!(turn.id && wasCut) && error.reason !== "cancelled") this.sendError = error;
      transcript.renderings.keep(turn.answer);
    }
    if (reply) {
      await transcript.renderings.prepare([reply]);
      const question = { ...asked, id: `local-${++lastLocalId}`, created: reply.created };
      transcript.messages = [...transcript.messages, { ...question, role: "user" }, reply];
      if (turn.thinking) this.thinking.set(reply.id, turn.thinking);
    }
    this.turn = undefined;
    redraw();
    this.load();
    return reply;
  }

  /** Waits for the user's choices, and reads the chat once more, since news of a deletion may be late. */
  async #confirmSettings() {
    do {
      await this.choices.written();
      await this.observe(await this.#client.request("session/get", { sessionId: this.sessionId }));
    } while (this.choices.areBeingWritten);
  }
}

/** @param {AbortSignal} signal */
function rejectWhen(signal) {
  return new Promise((_, reject) => signal.addEventListener("abort", () => reject(cancelled())));
}

/**
 * Stands in for the stored answer until the history has been read again.
 *
 * @param {Turn} turn
 * @param {"interrupted" | "failed"} status
 * @returns {P.Message}
 */
function unfinished({ id = "", answer: { text } }, status) {
  const partial = status === "failed" ? text : undefined;
  return { id, role: "assistant", text, partial, status, created: new Date().toISOString() };
}
