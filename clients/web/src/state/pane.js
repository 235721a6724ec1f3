import { SessionScope } from "../../../js/src/index.js";
import { atRevision } from "../../../js/src/revision.js";
import { redraw } from "../dom.js";
import { Task } from "./task.js";

/** @import { Changes, Client } from "../../../js/src/index.js" */
/** @import { Session, ToolList } from "../../../js/src/protocol.js" */
/** @import { Conversation } from "./conversation.js" */

let lastPane = 0;

/** A place on the screen that shows one chat at a time. */
export class Pane {
  #client;
  /** @type {Session | undefined} */
  #lastSeen;
  id = `pane-${++lastPane}`;
  /** @type {Task<ToolList>} */
  tools = new Task();
  /** @type {Task<unknown>} Renaming, exporting or deleting the chat. */
  chore = new Task();
  confirmingDelete = false;
  /** @type {string | undefined} Set while the chat is being renamed. */
  newTitle;
  /** @type {{ following: boolean, seen?: unknown[], element?: Element, target?: string }} Whether the log
   *   follows new text, and the id of a message to go to. */
  scroll = { following: true };

  /**
   * @param {Client} client
   * @param {Conversation} conversation
   */
  constructor(client, conversation) {
    this.#client = client;
    this.conversation = conversation;
    this.scope = new SessionScope(client);
    this.scope.onChange(() => this.#sessionChanged());
    this.show(conversation);
  }

  get sessionId() {
    return this.conversation.sessionId;
  }

  /** What the controls may show: nothing, until the daemon has described the chat or once it is deleted. */
  get session() {
    return this.conversation.isDeleted ? undefined : this.scope.session;
  }

  get isAnswering() {
    return Boolean(this.conversation.turn ?? (this.#client.state === "open" && this.session?.answering));
  }

  get composerId() {
    return `${this.id}-composer`;
  }

  /** @param {Conversation} conversation */
  show(conversation) {
    this.conversation = conversation;
    this.endChore();
    this.tools.clear();
    void this.scope.bind(conversation.sessionId);
    conversation.load();
  }

  /** @param {Changes} changes */
  choose(changes) {
    return this.conversation.choices.write(this.scope, changes);
  }

  /** @param {string} title */
  rename(title) {
    const { sessionId, scope } = this;
    return this.chore.restart(() =>
      atRevision(scope.session, (ifRevision) =>
        this.#client.request("session/update", { sessionId, title, ifRevision }),
      ).catch((error) => {
        this.readAgain();
        throw error;
      }),
    );
  }

  /** For when a request has shown that news of the chat was missed. */
  readAgain() {
    if (this.scope.sessionId) void this.scope.bind(this.scope.sessionId);
  }

  endChore() {
    this.confirmingDelete = false;
    this.newTitle = undefined;
    this.chore.clear();
  }

  #sessionChanged() {
    const { session } = this.scope;
    if (session && session !== this.#lastSeen) {
      void this.tools.run(() => this.#client.request("tools/list", { sessionId: session.sessionId }));
      this.conversation.observe(session);
    }
    if (session?.deleted) this.endChore();
    this.#lastSeen = session;
    redraw();
  }
}
