/** @typedef {"chat" | "search" | "settings" | "setup"} Screen */
/** @typedef {{ screen: Screen, sessionIds: string[], active: number }} Layout */

const FORMAT = 1;
const SCREENS = ["chat", "search", "settings"];

/** @param {Layout} layout */
export function writeLayout(layout) {
  return JSON.stringify({ format: FORMAT, ...layout });
}

/**
 * @param {string | undefined} text
 * @returns {Layout} One new chat, unless `text` is a layout of this format.
 */
export function readLayout(text) {
  try {
    const { format, screen, sessionIds, active } = JSON.parse(text ?? "{}");
    if (format === FORMAT && sessionIds[active]) {
      return { screen: SCREENS.includes(screen) ? screen : "chat", sessionIds, active };
    }
  } catch {
    // A layout is a convenience: the chats themselves are in the list.
  }
  return { screen: "chat", sessionIds: [crypto.randomUUID()], active: 0 };
}
