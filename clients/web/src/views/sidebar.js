import { focus, h } from "../dom.js";
import { icon } from "./icons.js";
import { notice } from "./notices.js";
import { badge, button, dateAndTime, iconButton } from "./widgets.js";

/** @import { SessionSummary } from "../../../js/src/protocol.js" */
/** @import { Child, Tree } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Screen } from "../state/layout.js" */

const MONTH = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric" });

/** @type {WeakMap<SessionSummary, { period: string, row: Tree }>} So that a long list costs a key press nothing. */
const drawnAtRest = new WeakMap();

/** @param {App} app */
export function sidebar(app) {
  const { list } = app;
  /** @type {(screen: Screen, symbol: "search" | "settings", label: string) => ReturnType<typeof h>} */
  const entry = (screen, symbol, label) =>
    button([icon(symbol), label], () => app.show(screen), {
      class: "entry",
      "aria-current": app.screen === screen && "page",
    });
  const showOlder = async () => {
    const before = list.chats.length;
    await list.showMore();
    const first = list.chats[before] ?? list.chats.at(-1);
    if (first) focus(`chat-${first.sessionId}`);
  };

  return h(
    "nav.sidebar",
    { "aria-label": "Sidecar" },
    h(
      "div.brand",
      {},
      icon("logo"),
      h("span", app.menuIsOpen ? { role: "heading", "aria-level": 1 } : {}, "Sidecar"),
      iconButton("close", "Close the menu", () => app.toggleMenu(), {
        id: "menu-close",
        class: "quiet narrow-only",
      }),
    ),
    button([icon("add"), "New chat"], () => app.open(), { class: "entry" }),
    entry("search", "search", "Quick search"),
    entry("settings", "settings", "Settings"),
    button("Skip the list of chats", () => app.show(app.screen), { class: "entry skip" }),
    h("input.filter", {
      id: "find-chat",
      type: "text",
      "aria-label": "Find a chat",
      placeholder: "Find a chat",
      value: list.query,
      oninput: (event) => list.filter(event.target.value),
    }),
    h(
      "div.chats",
      {},
      app.client.state === "open" && notice("error", list.task.error),
      h("ul", { "aria-label": "Chats" }, unlistedRows(app), listedRows(app)),
      h(
        "div",
        { "aria-live": "polite" },
        list.isFiltered && !list.chats.length && h("p.hint", {}, "No chat has those words."),
      ),
      list.hasMore && button("Show older chats", showOlder, { class: "entry more" }),
    ),
    button("Back to Find a chat", () => focus("find-chat"), { class: "entry skip" }),
  );
}

/** Chats that the list lacks, but that hold something of the user's. @param {App} app */
function unlistedRows(app) {
  const { isFiltered } = app.list;
  const rows = [...app.conversations.values()]
    .filter((chat) => chat.turn || chat.questions.length || (!isFiltered && !chat.draft.isEmpty))
    .filter((chat) => !app.list.chats.some(({ sessionId }) => sessionId === chat.sessionId))
    .reverse()
    .map(({ sessionId, draft, turn, lastSession }) => {
      const title = turn || lastSession?.title ? app.titleOf(sessionId) : draft.text.slice(0, 80).trim();
      return row(app, sessionId, title || "Attachments");
    });
  return rows.length > 0 && [heading(isFiltered ? "In progress" : "Drafts"), rows];
}

/** @param {App} app */
function listedRows(app) {
  let lastPeriod = "";
  return app.list.chats.flatMap((summary) => {
    const { sessionId, title = "", updated } = summary;
    const isAtRest = !app.conversations.has(sessionId);
    const drawn = (isAtRest && drawnAtRest.get(summary)) || {
      period: periodOf(updated),
      row: row(app, sessionId, title, updated),
    };
    if (isAtRest) drawnAtRest.set(summary, drawn);
    return drawn.period === lastPeriod ? drawn.row : [heading((lastPeriod = drawn.period)), drawn.row];
  });
}

/** @param {string} timestamp */
function periodOf(timestamp) {
  const date = new Date(timestamp);
  const midnight = (/** @type {number} */ daysAgo) => new Date().setHours(-24 * daysAgo, 0, 0, 0);
  if (+date >= midnight(0)) return "Today";
  if (+date >= midnight(1)) return "Yesterday";
  return +date >= midnight(7) ? "The last week" : MONTH.format(date);
}

/** @param {string} text */
function heading(text) {
  return h("li", { key: `period ${text}` }, h("h2", {}, text));
}

/**
 * @param {App} app
 * @param {string} sessionId
 * @param {string} title
 * @param {string} [updated]
 */
function row(app, sessionId, title, updated) {
  const chat = app.conversations.get(sessionId);
  const isShown = app.panes.some((pane) => pane.sessionId === sessionId);
  /** @type {Child} */
  const state =
    chat?.questions.length || chat?.hostQuestions
      ? badge("Asking", "warning")
      : chat?.turn && badge("Answering");
  return h(
    "li",
    { key: sessionId },
    button([h("span.title", { dir: "auto" }, title), state], () => app.openListed(sessionId), {
      id: `chat-${sessionId}`,
      class: "entry",
      title: updated ? `${title}\n${dateAndTime(updated)}` : title,
      "aria-current": isShown && app.screen === "chat",
    }),
    !isShown &&
      iconButton("split", `Open beside: ${title}`, () => app.openBeside(sessionId), {
        class: "quiet wide-only",
        title: "Open beside",
      }),
  );
}
