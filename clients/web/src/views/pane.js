import { focus, h } from "../dom.js";
import { receive } from "./attachments.js";
import { chatTitleBar, choreBar } from "./chores.js";
import { composer } from "./composer.js";
import { icon } from "./icons.js";
import { messageView, turnView } from "./message.js";
import { notice, progress } from "./notices.js";
import { questionCard } from "./question.js";
import { button } from "./widgets.js";

/** @import { App } from "../state/app.js" */
/** @import { Pane } from "../state/pane.js" */

const NEAR_THE_END_PX = 48;

/**
 * @param {App} app
 * @param {Pane} pane
 */
export function paneView(app, pane) {
  const title = app.titleOf(pane.sessionId);
  const activate = () => app.activate(pane);
  const side = app.panes.length === 1 ? "Chat" : pane === app.panes[0] ? "Left chat" : "Right chat";
  return h(
    "section.pane",
    {
      key: pane.id,
      class: pane === app.pane && "active",
      "aria-label": `${side}: ${title}`,
      onpointerdown: activate,
      onkeyup: activate,
      ondragover: (event) => event.preventDefault(),
      ondrop: (event) => receive(pane, event, event.dataTransfer),
    },
    chatTitleBar(app, pane, title),
    choreBar(app, pane),
    log(app, pane),
    composer(app, pane),
  );
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
function log(app, pane) {
  const { conversation: chat, scroll } = pane;
  const { transcript, turn, questions } = chat;
  const { messages } = transcript;
  const isOpen = app.client.state === "open";
  const isEmpty = transcript.isLoaded && !messages.length && !turn && !chat.isDeleted;

  /** @param {{ target: HTMLElement }} event */
  const onscroll = ({ target }) => {
    scroll.following = target.scrollHeight - target.scrollTop - target.clientHeight < NEAR_THE_END_PX;
  };
  const showEarlier = async () => {
    const before = messages.length;
    await transcript.loadEarlier();
    // The reader goes on from where they were, which is the end of what has just come.
    const added = transcript.messages.slice(0, transcript.messages.length - before);
    const nearest = added.findLast(({ role }) => role === "assistant");
    if (nearest) focus(`answer-${nearest.id}`);
  };

  return h(
    "div.log",
    {
      key: pane.sessionId,
      class: scroll.following && "following",
      tabindex: 0,
      role: "group",
      "aria-label": "Messages",
      onscroll,
      drawn: (/** @type {HTMLElement} */ element) => goToTarget(pane, element) || follow(pane, element),
    },
    h(
      "div.column",
      {},
      isOpen && notice("error", transcript.error),
      transcript.hasEarlier && button("Show earlier messages", showEarlier, { class: "earlier" }),
      isEmpty && welcome(app, pane),
      [
        ...messages.map((message) => messageView(app, chat, message)),
        ...(turn ? turnView(app, chat, turn) : []),
      ],
      chat.canRetry &&
        h(
          "div.actions",
          { key: "retry" },
          button("Retry", () => app.retry(pane), {
            title: "Answer the last message again",
            off: !isOpen || chat.isHeld,
          }),
        ),
      !turn &&
        pane.isAnswering &&
        progress(
          pane.session?.asking ? "Waiting for permission in another window" : "Answering in another window",
        ),
      questions.map((open) => questionCard(pane, open)),
    ),
  );
}

/**
 * Shows the message that "Find a chat" matched.
 *
 * @param {Pane} pane
 * @param {HTMLElement} element
 */
function goToTarget({ scroll, conversation }, element) {
  const index = conversation.transcript.messages.findIndex(({ id }) => id === scroll.target);
  const message = element.querySelectorAll("article.message")[index];
  scroll.target = undefined;
  if (!message) return false;
  Object.assign(scroll, { element, following: false });
  message.scrollIntoView({ block: "start" });
  return true;
}

/**
 * Keeps new text in view, unless the reader has scrolled away from the end.
 *
 * @param {Pane} pane
 * @param {HTMLElement} element
 */
function follow({ scroll, conversation: { transcript, turn, questions } }, element) {
  const content = [
    transcript.messages.at(-1)?.id,
    turn,
    turn?.answer.blocks,
    turn?.lastEvent,
    questions.length,
  ];
  if (scroll.element !== element) scroll.following = true;
  else if (content.every((part, index) => part === scroll.seen?.[index])) return;
  Object.assign(scroll, { element, seen: content });
  if (!scroll.following) return;
  if (turn) return void (element.scrollTop = element.scrollHeight);
  // A finished answer's sources come into view only as far as its start can stay there, and never by going back.
  const last = /** @type {HTMLElement | null} */ (element.querySelector(".message:last-of-type"));
  element.scrollTop = Math.max(element.scrollTop, (last?.offsetTop ?? 0) - NEAR_THE_END_PX);
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
function welcome(app, pane) {
  const { hasNoProvider } = app.config;
  const engine = app.config
    .recipients(pane.session?.effective)
    .map(({ name, available }) => (available ? name : `${name} (unavailable)`))
    .join(", ");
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
