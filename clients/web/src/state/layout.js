/** @typedef {"chat" | "search" | "settings" | "setup"} Screen */
/** @typedef {{ screen: Screen, sessionIds: string[], active: number }} Layout */

const FORMAT = 1;
const SCREENS = ["chat", "search", "settings", "setup"];

/** @param {Layout} layout */
export function writeLayout(layout) {
  return JSON.stringify({ format: FORMAT, ...layout });
}

/**
 * @param {string | undefined} text
 * @param {string} [sessionId]
 * @returns {Layout} That one chat, or a new one, unless `text` is a layout of this format.
 */
export function readLayout(text, sessionId = crypto.randomUUID()) {
  try {
    const { format, screen, sessionIds, active } = JSON.parse(text ?? "{}");
    if (format === FORMAT && sessionIds[active]) {
      return { screen: SCREENS.includes(screen) ? screen : "chat", sessionIds, active };
    }
  } catch {
    // A layout is a convenience: the chats themselves are in the list.
  }
  return { screen: "chat", sessionIds: [sessionId], active: 0 };
}
