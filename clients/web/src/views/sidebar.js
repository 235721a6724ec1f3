import { h } from "../dom.js";
import { icon } from "./icons.js";
import { notice } from "./notices.js";
import { badge, button, iconButton } from "./widgets.js";

/** @import { App } from "../state/app.js" */
/** @import { Screen } from "../state/layout.js" */

/** @param {App} app */
export function sidebar(app) {
  const stored = app.list.chats.map(({ sessionId }) => sessionId);
  const unsaved = [...app.conversations.values()]
    .filter((chat) => !stored.includes(chat.sessionId))
    .filter((chat) => chat.draft || chat.turn || app.panes.some((pane) => pane.conversation === chat))
    .map(({ sessionId }) => sessionId);
  /** @type {(screen: Screen, symbol: "search" | "settings", label: string) => ReturnType<typeof h>} */
  const entry = (screen, symbol, label) =>
    button([icon(symbol), label], () => app.show(screen), {
      class: "entry",
      "aria-current": app.screen === screen && "page",
    });

  return h(
    "nav.sidebar",
    { "aria-label": "Sidecar" },
    h(
      "div.brand",
      {},
      icon("logo"),
      h("span", {}, "Sidecar"),
      iconButton("close", "Close the menu", () => app.toggleMenu(), {
        id: "menu-close",
        class: "quiet narrow-only",
      }),
    ),
    button([icon("add"), "New chat"], () => app.open(), { class: "entry" }),
    entry("search", "search", "Quick search"),
    entry("settings", "settings", "Settings"),
    button("Skip the list of chats", () => app.show(app.screen), { class: "entry skip" }),
    h("h2", { id: "chats-heading" }, "Chats"),
    h(
      "div.chats",
      {},
      app.client.state === "open" && notice("error", app.list.task.error),
      h(
        "ul",
        { "aria-labelledby": "chats-heading" },
        [...unsaved.reverse(), ...stored].map((id) => chatEntry(app, id)),
      ),
      app.list.hasMore && button("Show older chats", () => app.list.showMore(), { class: "entry more" }),
    ),
  );
}

/**
 * @param {App} app
 * @param {string} sessionId
 */
function chatEntry(app, sessionId) {
  const chat = app.conversations.get(sessionId);
  const title = app.titleOf(sessionId);
  const isShown = app.panes.some((pane) => pane.sessionId === sessionId);
  const state =
    chat?.questions.length || chat?.hostQuestions
      ? badge("Asking", "warning")
      : chat?.turn && badge("Answering");
  return h(
    "li",
    { key: sessionId },
    button([h("span.title", { dir: "auto" }, title), state], () => app.open(sessionId), {
      class: "entry",
      title,
      "aria-current": isShown && app.screen === "chat",
    }),
    !isShown &&
      iconButton("split", `Open beside: ${title}`, () => app.openBeside(sessionId), {
        class: "quiet wide-only",
        title: "Open beside",
      }),
  );
}
