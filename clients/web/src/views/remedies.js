// The daemon words its errors for any client. Here they speak to the reader, and a button replaces a command.
// tests/clients/js/test_fix_wording.py checks these patterns against the daemon's texts.

import { notice } from "./notices.js";
import { button } from "./widgets.js";

/** @import { Children } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Trouble } from "./notices.js" */

/** @typedef {[label: string, action: (app: App) => unknown]} Control */

/** @type {Control} */
const SETTINGS = ["Open settings", (app) => app.show("settings")];

/** @type {[phrase: RegExp, replacement: string, control?: Control][]} The first that matches is used. */
export const REMEDIES = [
  [/turn its `sandbox` setting off/, "switch Sandbox off below"],
  [/Run `sidecar permissions allow[^`]*`/, "Retry to be asked again"],
  [/run `sidecar permissions reset[^`]*`/, "remove that denial in Settings", SETTINGS],
  [
    /Run `sidecar (login|model use[^`]*--login)[^`]*`( with a valid key)?/,
    "Enter a key in Settings",
    SETTINGS,
  ],
  [/run `sidecar login[^`]*`/, "change its key in Settings", SETTINGS],
  [/with\s+`sidecar (model use|setup)[^`]*`( or `--[^`]*`)?/, "in Settings", SETTINGS],
  [/Run `sidecar model pull(?! --checker).*/, "Choose a model in Settings.", SETTINGS],
  [/Run `sidecar (setup|providers default)[^`]*`/, "Choose one in Settings", SETTINGS],
  [/ `sidecar model list` shows them\./, ""],
  [/`sidecar model [^`]*`/, "$&", SETTINGS],
];

/** @type {[phrase: RegExp, replacement: string][]} */
export const SECOND_PERSON = [
  [/The user has /, "You have "],
  [/The user refused/, "You refused"],
  [/by the user/, "by you"],
];

const MENDED_IN_SETTINGS = ["bad_key", "json_disabled", "keyring_unavailable", "model_failed", "no_key"];

/**
 * A notice of the daemon's, with the control that mends it.
 *
 * @param {App} app
 * @param {Parameters<typeof notice>[0]} tone
 * @param {(Trouble & { reason?: string }) | undefined} trouble
 * @param {Children} actions
 */
export function remedyNotice(app, tone, trouble, ...actions) {
  if (!trouble) return undefined;
  const [label, action] =
    remedyFor(trouble)?.[2] ?? (MENDED_IN_SETTINGS.includes(trouble.reason ?? "") ? SETTINGS : []);
  return notice(tone, reworded(trouble), action && button(label, () => action(app)), ...actions);
}

/** @param {Trouble} trouble */
export function reworded(trouble) {
  const remedy = remedyFor(trouble);
  return {
    message: SECOND_PERSON.reduce((text, [phrase, words]) => text?.replace(phrase, words), trouble.message),
    fix: remedy ? trouble.fix?.replace(remedy[0], remedy[1]) : trouble.fix,
  };
}

/** @param {Trouble} trouble */
function remedyFor({ fix = "" }) {
  return REMEDIES.find(([phrase]) => phrase.test(fix));
}
