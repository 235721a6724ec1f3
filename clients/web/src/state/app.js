import { Client } from "../../../js/src/index.js";
import { focus, redraw } from "../dom.js";
import { ChatList } from "./chat-list.js";
import { flagOf, flaggedClaims } from "./citations.js";
import { Config } from "./config.js";
import { Conversation } from "./conversation.js";
import { readLayout, writeLayout } from "./layout.js";
import { Pane } from "./pane.js";
import { Pulse } from "./pulse.js";
import { Reader } from "./reader.js";
import { Saved } from "./saved.js";
import { LiveSearch } from "./search.js";
import { SettingsState } from "./settings.js";

/** @import { Ask, Changes } from "../../../js/src/index.js" */
/** @import { Message } from "../../../js/src/protocol.js" */
/** @import { PageOptions } from "../page.js" */
/** @import { Asked } from "./draft.js" */
/** @import { Screen } from "./layout.js" */

const SCREEN_NAMES = { search: "Quick search", settings: "Settings", setup: "Set-up" };

/** Everything that the page shows, and the moves between its screens. */
export class App {
  #life = new AbortController();
  /** @type {Map<string, Conversation>} */
  conversations = new Map();
  /** @type {string | undefined} */
  #toldSession;
  /** @type {(() => void)[]} What the host asked for before there was a connection. */
  #whenOpen = [];
  #isStarting = true;
  #saved;
  /** At a narrow width, whether the list of chats covers the screen. */
  menuIsOpen = false;
  /** What a screen reader should say next. */
  announcement = "";

  /** @param {PageOptions} host */
  constructor(host) {
    this.host = host;
    this.client = new Client({ ...host, ask: (question, withdrawn) => this.#ask(question, withdrawn) });
    this.config = new Config(this.client);
    this.list = new ChatList(this.client);
    this.search = new LiveSearch(this.client, this.config);
    this.settings = new SettingsState(this.client, this.config);
    this.reader = new Reader(this.client);
    this.pulse = new Pulse(this.client, this.signal);
    this.#saved = new Saved(host);
    for (const sessionId of this.#saved.sessionIds) this.conversation(sessionId);

    const layout = readLayout(host.layout, host.sessionId);
    this.screen = layout.screen;
    this.panes = layout.sessionIds.map((id) => new Pane(this.client, this.conversation(id)));
    this.pane = this.panes[layout.active];
    this.#listen();
    queueMicrotask(() => this.#tellHost(false)); // The host's callbacks may use what `mount` returns.
  }

  get signal() {
    return this.#life.signal;
  }

  /** @param {string} sessionId */
  conversation(sessionId) {
    const conversation =
      this.conversations.get(sessionId) ??
      new Conversation(this.client, this.#saved, sessionId, (state) =>
        this.host.onChoices?.(sessionId, state),
      );
    this.conversations.set(sessionId, conversation);
    return conversation;
  }

  /** @param {string} sessionId */
  titleOf(sessionId) {
    const chat = this.conversations.get(sessionId);
    const stored = this.list.chats.find((other) => other.sessionId === sessionId);
    if (chat?.isDeleted) return "Deleted chat";
    return chat?.lastSession?.title ?? stored?.title ?? chat?.turn?.asked.text ?? "New chat";
  }

  /** What the tab is called. */
  get title() {
    const chats = [...this.conversations.values()];
    const name = this.screen === "chat" ? this.titleOf(this.pane.sessionId) : SCREEN_NAMES[this.screen];
    return `${chats.some(({ questions }) => questions.length) ? "(Asking) " : ""}${name.slice(0, 80)} – Sidecar`;
  }

  /** @param {Conversation} chat */
  isInFront(chat) {
    return this.screen === "chat" && this.pane.conversation === chat;
  }

  toggleMenu() {
    this.menuIsOpen = !this.menuIsOpen;
    if (this.menuIsOpen) focus("menu-close");
    else this.show(this.screen);
  }

  /**
   * @param {Screen} screen
   * @param {boolean} [isStep] Whether Back should undo it.
   */
  show(screen, isStep = true) {
    if (screen !== this.screen) this.settings.reset();
    this.screen = screen;
    this.menuIsOpen = this.#isStarting = false;
    if (screen === "settings") void this.settings.readKeyStore();
    this.focusScreen();
    this.#tellHost(isStep);
  }

  /** Goes to an address, as Back and Forward do. @param {string} text */
  showLayout(text) {
    const { screen, sessionIds, active } = readLayout(text);
    for (const pane of this.panes.splice(sessionIds.length)) pane.scope.unbind();
    sessionIds.forEach((id, index) => {
      const pane = (this.panes[index] ??= new Pane(this.client, this.conversation(id)));
      if (pane.sessionId !== id) pane.show(this.conversation(id));
    });
    this.pane = this.panes[active];
    this.reader.close();
    this.show(screen, false);
  }

  focusScreen() {
    focus(this.screen === "chat" ? this.pane.composerId : `${this.screen}-start`);
  }

  /** @param {string} [sessionId] */
  open(sessionId = undefined) {
    if (sessionId === undefined) this.list.clearFilter(); // It would hide the new chat.
    sessionId ??= crypto.randomUUID();
    const showing = this.panes.find((pane) => pane.sessionId === sessionId);
    if (showing) this.pane = showing;
    else this.pane.show(this.conversation(sessionId));
    this.show("chat");
  }

  /**
   * Opens a chat from the list, at the message that "Find a chat" matched.
   *
   * @param {string} sessionId
   */
  async openListed(sessionId) {
    const match = this.list.chats.find((chat) => chat.sessionId === sessionId)?.match;
    this.open(sessionId);
    if (!match) return;
    const { scroll, conversation } = this.pane;
    await conversation.transcript.loadBackTo(match);
    scroll.target = match;
    redraw();
  }

  /**
   * Opens a new chat with the settings of another, so that it is no less private.
   *
   * @param {Conversation} other
   */
  openLike({ lastSettings, choices }) {
    const settings = { ...lastSettings, ...choices.unconfirmed };
    this.open();
    if (Object.keys(settings).length) void this.pane.choose(settings);
    return this.pane.conversation;
  }

  /** @param {string} [sessionId] */
  openBeside(sessionId = crypto.randomUUID()) {
    if (this.panes.length === 1 && sessionId !== this.pane.sessionId) {
      this.panes.push(new Pane(this.client, this.conversation(sessionId)));
    }
    this.pane = this.panes.find((pane) => pane !== this.pane) ?? this.pane;
    this.open(sessionId);
  }

  /** @param {Pane} pane */
  activate(pane) {
    if (pane === this.pane) return;
    this.pane = pane;
    this.#tellHost(false);
  }

  /** @param {Pane} pane */
  closePane(pane) {
    pane.scope.unbind();
    this.panes = this.panes.filter((other) => other !== pane);
    this.pane = this.panes[0];
    this.show("chat");
  }

  /** @param {Pane} pane */
  async deleteChat(pane) {
    const { sessionId, conversation } = pane;
    let isDone = false; // News of the deletion ends the chore before its reply comes.
    await pane.chore.restart(() =>
      this.client.request("session/delete", { sessionId }).then(() => (isDone = true)),
    );
    if (!isDone) return;
    conversation.erase();
    this.conversations.delete(sessionId);
    void this.list.refresh();
    if (pane.sessionId !== sessionId) return;
    if (this.panes.length > 1) this.closePane(pane);
    else this.open();
  }

  /** @param {Pane} pane */
  exportChat({ sessionId, conversation, chore }) {
    const title = this.titleOf(sessionId);
    const name = `${title.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim() || "Chat"}.md`;
    return chore.restart(async () => this.host.saveFile?.(name, await conversation.transcript.asMarkdown()));
  }

  /**
   * @param {Pane} pane
   * @param {Asked} asked
   */
  send(pane, asked) {
    if (pane.session?.provisional) this.list.clearFilter();
    return this.#follow(pane, pane.conversation.send(asked));
  }

  /** @param {Pane} pane */
  retry(pane) {
    focus(pane.composerId); // The button is about to go.
    return this.#follow(pane, pane.conversation.retry());
  }

  /**
   * @param {Pane} pane
   * @param {Promise<Message | undefined>} answering
   */
  async #follow(pane, answering) {
    pane.scroll.following = true;
    this.announcement = "";
    const reply = await answering;
    if (!reply?.receipt) pane.readAgain();
    this.announcement = reply ? spoken(reply) : "";
    void this.list.refresh();
  }

  /**
   * @param {Asked} asked
   * @param {boolean} send
   */
  compose(asked, send) {
    this.show("chat");
    if (!send) return this.pane.conversation.draft.add(asked);
    if (this.client.state === "connecting") return void this.#whenOpen.push(() => this.compose(asked, send));
    if (this.pane.isAnswering) {
      const { conversation } = this.pane;
      // A new chat could not take settings that have not been read yet, and so might be less private.
      if (!conversation.lastSession) return conversation.draft.add(asked);
      this.openLike(conversation);
    }
    void this.send(this.pane, asked);
  }

  /**
   * @param {string} sessionId
   * @param {Changes} changes
   */
  choose(sessionId, changes) {
    if (this.client.state === "connecting")
      return void this.#whenOpen.push(() => this.choose(sessionId, changes));
    if (sessionId !== this.pane.sessionId) this.open(sessionId);
    void this.pane.choose(changes);
  }

  /** @param {string} query */
  searchFor(query) {
    this.show("search");
    if (!query) return;
    this.search.text = query;
    if (this.client.state === "connecting") this.#whenOpen.push(() => this.search.run());
    else this.search.run();
  }

  close() {
    this.#life.abort();
    this.search.stop();
    this.client.close();
  }

  /** @type {Ask} */
  #ask(question, withdrawn) {
    const chat = this.conversation(question.sessionId);
    if (this.host.ask) return chat.waitFor(this.host.ask(question, withdrawn));
    if (!this.isInFront(chat))
      this.announcement = `“${this.titleOf(chat.sessionId)}” is asking for permission.`;
    withdrawn.addEventListener("abort", () => {
      if (document.activeElement?.closest(".question") && this.isInFront(chat)) this.focusScreen();
    });
    return chat.ask(question, withdrawn);
  }

  #listen() {
    const options = { signal: this.signal };
    const onState = () => {
      if (this.client.state === "open") {
        this.#forgetErrors("disconnected");
        if (document.activeElement?.id === "reconnect") this.focusScreen(); // That button is about to go.
      }
      this.#refresh();
      if (this.client.state !== "connecting") for (const step of this.#whenOpen.splice(0)) step();
      redraw();
    };
    this.client.on("state", onState, options);
    this.client.on("config/didChange", () => void this.#readConfig(), options);
    this.client.on("session/didChange", () => this.#readChats(), options);
    // The daemon does not announce chats that this connection has never opened.
    addEventListener("focus", () => this.#refresh(), options);
    // Nor can it announce that another process died while it was answering.
    addEventListener("focus", () => this.panes.forEach((pane) => pane.readAgain()), options);
  }

  #refresh() {
    if (this.client.state !== "open") return;
    void this.#readConfig();
    this.#readChats();
  }

  async #readConfig() {
    this.search.forgetLast();
    if (this.screen === "settings") void this.settings.readKeyStore();
    await this.config.refresh();
    if (!this.config.error) this.#forgetErrors("invalid_config");
    if (!this.config.providers.result) return;
    const isFirstUse = this.config.hasNoProvider && this.config.hasNoModel && this.screen === "chat";
    if (this.#isStarting && isFirstUse) this.show("setup", false);
    else if (this.#isStarting && document.hasFocus()) this.focusScreen();
    this.#isStarting = false;
  }

  #readChats() {
    void this.list.refresh();
    for (const pane of this.panes) pane.conversation.load();
  }

  /** @param {import("../../../js/src/index.js").SidecarError["reason"]} reason */
  #forgetErrors(reason) {
    for (const chat of this.conversations.values()) chat.forgetError(reason);
    redraw();
  }

  /** @param {boolean} isStep */
  #tellHost(isStep) {
    const sessionIds = this.panes.map((pane) => pane.sessionId);
    this.host.onLayout?.(
      writeLayout({ screen: this.screen, sessionIds, active: this.panes.indexOf(this.pane) }),
      isStep,
    );
    if (this.#toldSession !== this.pane.sessionId)
      this.host.onSession?.((this.#toldSession = this.pane.sessionId));
  }
}

/** An answer, with the cautions that the eye would catch at once. @param {Message} message */
function spoken(message) {
  const { status, text, receipt } = message;
  if (status === "interrupted") return "Stopped.";
  const warnings = (/** @type {boolean} */ areFalseClaims) =>
    (receipt?.warnings ?? [])
      .filter(({ code }) => code.startsWith("claimed_") === areFalseClaims)
      .map((warning) => warning.message);
  const said = [...warnings(true), text, ...flaggedClaims(message).map(flagOf), ...warnings(false)].join(" ");
  return message.discarded ? `The earlier answer was kept. ${said}` : said;
}
