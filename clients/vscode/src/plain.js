const ZERO_WIDTH_SPACE = "\u200b";

/**
 * Keeps text as text in a notification, a quick pick or the chat. VS Code turns `[words](command:...)` into a
 * link that runs the command, and `$(name)` into an icon, and it has no escape that serves in all three.
 *
 * @param {string} text
 */
export function plain(text) {
  return text.replace(/(?<=[\]$])(?=\()/g, ZERO_WIDTH_SPACE);
}

/** @param {{ message: string, fix?: string }} problem */
export function withFix({ message, fix }) {
  if (!fix) return message;
  return /[.?!…]$/.test(message) ? `${message} ${fix}` : `${message}. ${fix}`;
}
