// Which screen and which chats are shown, written so that it can be the fragment of an address.

/** @typedef {"chat" | "search" | "settings" | "setup"} Screen */
/** @typedef {{ screen: Screen, sessionIds: string[], active: number }} Layout */

/** @type {Screen[]} */
const SCREENS = ["search", "settings", "setup"];
const MOST_PANES = 2;

/** @param {Layout} layout */
export function writeLayout({ screen, sessionIds, active }) {
  const fields = new URLSearchParams(sessionIds.map((id) => ["chat", id]));
  if (active) fields.set("active", String(active));
  if (screen !== "chat") fields.set("screen", screen);
  return fields.toString();
}

/**
 * @param {string | undefined} text
 * @param {string} [sessionId] The chat to show if `text` names none.
 * @returns {Layout}
 */
export function readLayout(text, sessionId = crypto.randomUUID()) {
  const fields = new URLSearchParams(text);
  const named = [...new Set(fields.getAll("chat"))].filter(Boolean).slice(0, MOST_PANES);
  const active = Number(fields.get("active"));
  return {
    screen: SCREENS.find((screen) => screen === fields.get("screen")) ?? "chat",
    sessionIds: named.length ? named : [sessionId],
    active: named[active] ? active : 0,
  };
}
