import { SessionScope } from "../../../js/src/index.js";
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
  #toolsAreFor;
  id = `pane-${++lastPane}`;
  /** @type {Task<ToolList>} */
  tools = new Task();
  /** @type {Task<unknown>} */
  deletion = new Task();
  confirmingDelete = false;
  lastChoiceFailed = false;
  /** @type {{ following: boolean, seen?: string, element?: Element }} Whether the log follows new text. */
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

  get composerId() {
    return `${this.id}-composer`;
  }

  /** @param {Conversation} conversation */
  show(conversation) {
    this.conversation = conversation;
    this.confirmingDelete = this.lastChoiceFailed = false;
    this.deletion.clear();
    this.tools.clear();
    void this.scope.bind(conversation.sessionId);
    void conversation.load();
  }

  /** @param {Changes} changes */
  async choose(changes) {
    const { signal } = this.scope;
    const saved = await this.scope.update(changes);
    if (!signal.aborted) this.lastChoiceFailed = !saved;
    redraw();
  }

  #sessionChanged() {
    const { session } = this.scope;
    if (session && session !== this.#toolsAreFor) {
      void this.tools.run(() => this.#client.request("tools/list", { sessionId: session.sessionId }));
    }
    this.#toolsAreFor = session;
    redraw();
  }
}
