import { focus, h } from "../dom.js";
import { composer } from "./composer.js";
import { icon } from "./icons.js";
import { messageView, turnView } from "./message.js";
import { notice, progress } from "./notices.js";
import { questionCard } from "./question.js";
import { button, iconButton, titleBar } from "./widgets.js";

/** @import { App } from "../state/app.js" */
/** @import { Pane } from "../state/pane.js" */

const NEAR_THE_END_PX = 48;

/**
 * @param {App} app
 * @param {Pane} pane
 */
export function paneView(app, pane) {
  const title = app.titleOf(pane.sessionId);
  const isSplit = app.panes.length > 1;
  const activate = () => app.activate(pane);
  const askToDelete = () => {
    pane.confirmingDelete = true;
    focus(`${pane.id}-keep`);
  };
  const label = isSplit ? `${pane === app.panes[0] ? "Left" : "Right"} chat: ${title}` : `Chat: ${title}`;
  return h(
    "section.pane",
    {
      key: pane.id,
      class: pane === app.pane && "active",
      "aria-label": label,
      onpointerdown: activate,
      onkeyup: activate,
    },
    titleBar(
      app,
      title,
      iconButton("add", "Start a new chat", () => app.open(), { class: "quiet narrow-only" }),
      Boolean(pane.scope.session?.revision || pane.conversation.messages.length) &&
        iconButton("trash", "Delete this chat", askToDelete),
      isSplit
        ? iconButton("close", "Close this pane", () => app.closePane(pane), { class: "quiet wide-only" })
        : iconButton("split", "Open a second chat beside this one", () => app.openBeside(), {
            class: "quiet wide-only",
          }),
    ),
    pane.confirmingDelete && deleteConfirmation(app, pane),
    log(app, pane),
    composer(app, pane),
  );
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
function deleteConfirmation(app, pane) {
  const keep = () => {
    pane.confirmingDelete = false;
    pane.deletion.clear();
    focus(pane.composerId);
  };
  return notice(
    pane.deletion.error ? "error" : "warning",
    pane.deletion.error ?? {
      message: "Delete this chat, with its messages and settings? This cannot be undone.",
    },
    button("Delete", () => app.deleteChat(pane), { class: "danger", off: pane.deletion.busy }),
    button("Keep", keep, { id: `${pane.id}-keep` }),
  );
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
function log(app, pane) {
  const { conversation, scroll } = pane;
  const { messages, turn, questions } = conversation;
  const isEmpty = conversation.loaded && !messages.length && !turn;
  const content = [
    messages.at(-1)?.id,
    turn?.answer.length,
    turn?.sources.length,
    turn?.call?.tool,
    questions.length,
  ].join();

  /** @param {{ target: HTMLElement }} event */
  const onscroll = ({ target }) => {
    scroll.following = target.scrollHeight - target.scrollTop - target.clientHeight < NEAR_THE_END_PX;
  };
  /** @param {HTMLElement} element */
  const drawn = (element) => {
    if (scroll.element !== element) scroll.following = true;
    else if (scroll.seen === content) return;
    Object.assign(scroll, { element, seen: content });
    if (!scroll.following) return;
    // A finished answer with its sources may be taller than the pane: its start matters more than its end.
    const last = /** @type {HTMLElement | null} */ (element.querySelector(".message:last-of-type"));
    element.scrollTop = turn ? element.scrollHeight : (last?.offsetTop ?? 0) - NEAR_THE_END_PX;
  };

  return h(
    "div.log",
    { key: pane.sessionId, tabindex: 0, role: "group", "aria-label": "Messages", onscroll, drawn },
    h(
      "div.column",
      {},
      app.client.state === "open" && notice("error", conversation.loadError),
      conversation.hasEarlier &&
        button("Show earlier messages", () => conversation.loadEarlier(), { class: "earlier" }),
      isEmpty && welcome(app),
      messages.map((message) => messageView(app, message)),
      conversation.canRetry &&
        h(
          "div.actions",
          { key: "retry" },
          button("Retry", () => app.retry(pane), {
            title: "Answer the last message again",
            off: app.client.state !== "open",
          }),
        ),
      !turn && pane.scope.session?.answering && progress("Answering in another window"),
      turn && turnView(app, turn, conversation),
      questions.map((open) => questionCard(pane, open)),
    ),
  );
}

/** @param {App} app */
function welcome(app) {
  const { hasNoProvider, providers } = app.config;
  const { strategy, order = [], default: first } = providers.result ?? {};
  const engine = strategy === "single" ? first : order.join(", ");
  return h(
    "div.empty",
    {},
    icon("logo"),
    h("h2", {}, "What would you like to know?"),
    hasNoProvider
      ? [
          h("p", {}, "No search provider is set up, so nothing can be looked up yet."),
          button("Set up search", () => app.show("setup"), { class: "primary" }),
        ]
      : h(
          "p",
          {},
          engine && ["Searches go to ", h("strong", {}, engine), ", with your consent. "],
          "Each answer comes with a receipt of what was really done.",
        ),
  );
}
