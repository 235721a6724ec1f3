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
  /** @type {vscode.QuickPick<vscode.QuickPickItem & { choice: Choice }>} */
  const picker = vscode.window.createQuickPick();
  picker.title = `Sidecar: allow ${ACTS[question.action] ?? "this"}?`;
  picker.placeholder = "Choose with the arrow keys or the mouse";
  picker.prompt = plain(describe(question));
  picker.ignoreFocusOut = true;
  picker.items = question.choices.map((choice) => ({
    ...(CHOICES[choice] ?? { label: choice }),
    choice,
    alwaysShow: true,
  }));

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
      else if (picker.selectedItems.length) end(picker.selectedItems[0].choice);
    });
    picker.show();
  });
}

/**
 * The origins come first, where no query can pose as them.
 *
 * @param {Question} question
 */
function describe({ query, url, urls, origins }) {
  if (urls) return `A lasting answer covers every site. Read ${urls.join(" and ")}`;
  if (query === undefined) return `Read ${url}`;
  return origins.length ? `Send to ${origins.join(", ")}: “${query}”` : `Search your folder for “${query}”`;
}
