// The permission question, as a quick pick: the one native prompt that an extension can take down again.

import * as vscode from "vscode";

import { plain } from "./plain.js";

/** @import { Ask } from "../../js/src/index.js" */
/** @import { Choice, Question } from "../../js/src/protocol.js" */

/** @type {Record<string, vscode.QuickPickItem>} */
const CHOICES = {
  once: { label: "Allow once" },
  session: { label: "Allow in this chat" },
  always: { label: "Always allow", description: "Every chat, until you revoke it in Sidecar's settings" },
  deny: { label: "Don't allow" },
  never: { label: "Never allow", description: "Every chat, until you lift it in Sidecar's settings" },
};

/** @type {Record<string, string>} */
const ACTS = {
  "web.search": "this search",
  "net.fetch": "reading this page",
  "web.read": "reading these results",
};

// A row is cut off at the picker's edge. It has room for this many narrow letters, or half as many wide ones.
const ROW_WIDTH = 72;
const NARROW = /[a-ln-vx-z\d\s.,:;/()'"-]/;

/**
 * Questions take turns, since a second quick pick would dismiss the first.
 *
 * @returns {Ask}
 */
export function askInTurn() {
  /** @type {Promise<Choice | undefined>} */
  let last = Promise.resolve(undefined);
  return (question, withdrawn) =>
    (last = last.then(() => (withdrawn.aborted ? undefined : ask(question, withdrawn))));
}

/** @type {Ask} */
function ask(question, withdrawn) {
  /** @type {vscode.QuickPick<vscode.QuickPickItem & { choice?: Choice }>} */
  const picker = vscode.window.createQuickPick();
  picker.title = `Sidecar: allow ${ACTS[question.action] ?? "this"}?`;
  picker.placeholder = "Choose with the arrow keys or the mouse";
  picker.ignoreFocusOut = true;
  picker.items = [
    ...describe(question),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...question.choices.map((choice) => ({ ...(CHOICES[choice] ?? { label: choice }), choice })),
  ].map((item) => ({ ...item, alwaysShow: true }));

  // It takes the focus from someone who may be typing, and their next Enter must not give consent.
  picker.activeItems = [];

  return new Promise((resolve) => {
    const dismiss = () => end(undefined);
    /** @param {Choice | undefined | "again"} choice */
    const end = (choice) => {
      withdrawn.removeEventListener("abort", dismiss);
      hiding.dispose();
      picker.dispose();
      resolve(choice === "again" ? ask(question, withdrawn) : choice);
    };
    const hiding = picker.onDidHide(dismiss);
    withdrawn.addEventListener("abort", dismiss);
    picker.onDidAccept(() => {
      // Typed letters select whatever they match. Only a new picker is sure to have forgotten that.
      if (picker.value) end("again");
      else if (picker.selectedItems[0]?.choice) end(picker.selectedItems[0].choice);
    });
    picker.show();
  });
}

/**
 * Rows that choose nothing. Each part begins with an icon, which no query can imitate.
 *
 * @param {Question} question
 * @returns {vscode.QuickPickItem[]}
 */
function describe({ query, url, urls, origins, warning }) {
  const pages = urls ?? (url === undefined ? [] : [url]);
  const places = origins.length ? `Send to ${origins.join(", ")}:` : "Search your folder for:";
  return [
    ...(warning ? rows("warning", `WARNING: ${warning}`) : []),
    ...(query === undefined
      ? pages.flatMap((page) => rows("globe", `Read ${page}`))
      : [...rows("globe", places), ...rows("search", `“${query}”`)]),
    ...(urls ? rows("info", "A remembered choice covers all sites.") : []),
  ];
}

/**
 * A quick pick's own `prompt` would wrap by itself, but it needs VS Code 1.108.
 *
 * @param {string} icon
 * @param {string} text
 */
function rows(icon, text) {
  const lines = [""];
  let width = 0;
  for (const piece of text.replace(/\s+/g, " ").match(/\S{1,24} ?/gu) ?? []) {
    const more = [...piece].reduce((sum, letter) => sum + (NARROW.test(letter) ? 1 : 2), 0);
    if (width + more > ROW_WIDTH) {
      lines.push("");
      width = 0;
    }
    lines[lines.length - 1] += piece;
    width += more;
  }
  return lines.map((line, index) => ({ label: `$(${index ? "blank" : icon}) ${plain(line)}` }));
}
