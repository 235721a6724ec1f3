import { cancelled } from "../../../js/src/errors.js";
import { SidecarError } from "../../../js/src/index.js";
import { atRevision } from "../../../js/src/revision.js";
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
  #saved;
  /** @type {P.Session | undefined} As it was last seen, before any deletion. */
  lastSession;
  /** @type {P.Settings | undefined} Its settings, which outlive a reload, since a deletion erases them. */
  lastSettings;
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
    this.#saved = saved;
    this.sessionId = sessionId;
    this.transcript = new Transcript(client, sessionId);
    this.draft = new Draft(saved, sessionId);
    this.choices = new Choices(saved, sessionId, (state) => {
      if (state === "failed") this.turn?.stop.abort(); // It would go on under settings that the user gave up.
      onChoices(state);
    });
    this.lastSettings = saved.read(sessionId, "lastSeen", /** @type {Partial<P.Session>} */ ({})).settings;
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
  observe(session) {
    const { settings, revision, answering, deleted = false } = session;
    // A conflict with no session is about a turn that was running.
    if (!answering && !this.sendError?.session) this.forgetError("conflict");
    this.isDeleted = deleted;
    if (!deleted) {
      Object.assign(this, { lastSession: session, lastSettings: settings });
      if (revision) this.#saved.write(this.sessionId, "lastSeen", { settings });
    }
    redraw();
  }

  /** The user has deleted it from this page. */
  erase() {
    this.draft.take();
    this.choices.giveUp();
    this.#saved.write(this.sessionId, "lastSeen", "");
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
    const { sessionId, draft } = this;
    draft.sending(asked);
    return this.#run(
      asked,
      (ifRevision, { signal, onEvent }) =>
        this.#client.request(
          "chat/send",
          { sessionId, ifRevision, ...asked },
          {
            signal,
            onEvent: (event) => {
              if (event.type === "accepted") draft.accepted();
              onEvent?.(event);
            },
          },
        ),
      (reply) => (reply ? this.#append(asked, reply) : draft.restore(asked)),
    );
  }

  /** Runs the last message again. Its answer comes back unless the daemon has stored another in its place. */
  retry() {
    const { sessionId, transcript } = this;
    const { messages } = transcript;
    const { text = "", attachments = [] } = messages.at(-2) ?? {};
    const asked = { text, attachments };
    transcript.messages = messages.slice(0, -2);
    return this.#run(
      asked,
      (ifRevision, options) => this.#client.request("chat/retry", { sessionId, ifRevision }, options),
      (reply) =>
        reply?.receipt && !reply.discarded ? this.#append(asked, reply) : (transcript.messages = messages),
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
   * @param {(ifRevision: number, options: RequestOptions) => Promise<P.Message>} request
   * @param {(reply: P.Message | undefined) => unknown} show Given no reply if the turn never began.
   */
  async #run(asked, request, show) {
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
      const seen = this.lastSession;
      reply = await atRevision(
        seen,
        (ifRevision) => request(ifRevision, { signal, onEvent: (event) => turn.advance(event) }),
        (newer) => JSON.stringify(newer.settings) === JSON.stringify(seen?.settings),
      );
    } catch (caught) {
      const error = SidecarError.from(caught);
      const wasCut = error.reason === "cancelled" || error.reason === "disconnected";
      if (turn.id) reply = unfinished(turn, wasCut ? "interrupted" : "failed");
      if (error.session) this.#refused(error.session);
      else if (!(turn.id && wasCut) && error.reason !== "cancelled") this.sendError = error;
      transcript.renderings.keep(turn.answer);
    }
    if (reply) await transcript.renderings.prepare([reply]);
    if (reply && turn.thinking) this.thinking.set(reply.id, turn.thinking);
    show(reply);
    this.turn = undefined;
    redraw();
    this.load();
    return reply;
  }

  /**
   * @param {Asked} asked
   * @param {P.Message} reply
   */
  #append(asked, reply) {
    const question = { ...asked, id: `local-${++lastLocalId}`, created: reply.created };
    this.transcript.messages = [...this.transcript.messages, { ...question, role: "user" }, reply];
  }

  /** The chat is no longer what the screen showed when the message was sent. @param {P.Session} session */
  #refused(session) {
    this.observe(session);
    if (session.deleted) return;
    const message = "Nothing was sent, because this chat's settings have just been changed.";
    this.sendError = new SidecarError("conflict", message, { fix: "Check them, and try again.", session });
  }

  /** Waits for the user's choices, and for a sign of life: until then, Stop can take the message back. */
  async #confirmSettings() {
    do {
      // The reply to a choice is not seen if the chat has left the screen meanwhile.
      const mayBeBehind = this.choices.areBeingWritten || !this.lastSession;
      await this.choices.written();
      const session = await this.#client.request("session/get", { sessionId: this.sessionId });
      if (mayBeBehind) this.observe(session);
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
