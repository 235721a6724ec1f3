// From the editor's selection to a query or a message.

import * as vscode from "vscode";

const MOST_QUERY_CHARS = 300;
const MOST_MESSAGE_CHARS = 100_000;
const PROSE = ["plaintext", "markdown", "restructuredtext", "git-commit"];

export async function askForQuery() {
  const query = await vscode.window.showInputBox({
    title: "Sidecar: search the web",
    placeHolder: "What to search for",
    value: selectedText().replace(/\s+/g, " ").trim().slice(0, MOST_QUERY_CHARS).toWellFormed(),
  });
  return query?.trim();
}

/** A question with the selection below it. With no question, the selection alone, as a draft. */
export async function askForQuestion() {
  const quote = quoteSelection();
  if (!quote) return undefined;
  const typed = await vscode.window.showInputBox({
    title: "Sidecar: ask about the selection",
    placeHolder: "Your question",
    prompt: "Leave it empty to go on in the chat's message box.",
  });
  if (typed === undefined) return undefined;
  const question = typed.trim();
  return question ? { text: `${question}\n\n${quote}`, send: true } : { text: quote, send: false };
}

/** Undefined once the user has been told why there is nothing to quote. */
function quoteSelection() {
  const text = selectedText().trimEnd();
  if (!text) return void vscode.window.showInformationMessage("Select some text in an editor first.");
  if (text.length > MOST_MESSAGE_CHARS) {
    const most = MOST_MESSAGE_CHARS.toLocaleString("en");
    return void vscode.window.showWarningMessage(
      `That is too much to ask about. Select at most ${most} characters.`,
    );
  }
  const language = vscode.window.activeTextEditor?.document.languageId ?? "plaintext";
  if (PROSE.includes(language)) return text;
  let fence = "```";
  while (text.includes(fence)) fence += "`";
  return `${fence}${language}\n${text}\n${fence}`;
}

function selectedText() {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return "";
  return editor.selections
    .filter((selection) => !selection.isEmpty)
    .sort((a, b) => a.start.compareTo(b.start))
    .map((selection) => editor.document.getText(selection))
    .join("\n");
}
