// From the editor's selection to a query or a message. Neither is sent before the user has seen it.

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

/** The selection as part of a message, or undefined once the user has been told why not. */
export function quoteSelection() {
  const text = selectedText().trimEnd();
  if (!text) return void vscode.window.showInformationMessage("Select some text in an editor first.");
  if (text.length > MOST_MESSAGE_CHARS) {
    const most = MOST_MESSAGE_CHARS.toLocaleString("en");
    return void vscode.window.showWarningMessage(
      `That is too much to ask about. Select at most ${most} characters.`,
    );
  }
  const language = vscode.window.activeTextEditor?.document.languageId ?? "plaintext";
  if (PROSE.includes(language)) return `${text}\n\n`;
  let fence = "```";
  while (text.includes(fence)) fence += "`";
  return `${fence}${language}\n${text}\n${fence}\n\n`;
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
