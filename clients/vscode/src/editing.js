// From an answer back to the editor: opening a source, inserting code, and exporting a chat.

import * as vscode from "vscode";

import { plain } from "./plain.js";

const WORD = /[\p{L}\p{N}]+/gu;
// A quote is the file's text after Sidecar has read it, so markup may lie between its words.
const BETWEEN_WORDS = "[^]{1,80}?";
const WORDS_TO_FIND = 4;

/**
 * @param {string} url From a search result or a model, so no scheme that could run something.
 * @param {string} [quote] A web address leads to its quote by itself.
 */
export async function openLink(url, quote) {
  try {
    // As a string, because a Uri would decode the query's escapes.
    if (/^https?:\/\//i.test(url)) await vscode.commands.executeCommand("vscode.open", new URL(url).href);
    else if (/^file:\/\/\//i.test(url)) await openFile(vscode.Uri.parse(url).with({ fragment: "" }), quote);
  } catch {
    void vscode.window.showErrorMessage(plain(`Could not open ${url}`));
  }
}

/** Replaces the selection, as one step that Undo takes back. @param {string} code */
export async function insertCode(code) {
  const editor = vscode.window.activeTextEditor;
  // As a snippet, so that it is indented like the line that it goes into.
  if (await editor?.insertSnippet(new vscode.SnippetString().appendText(code))) return;
  void vscode.window.showWarningMessage("Put the cursor in a file that can be edited first.");
}

/** Opens it as a new document, for the user to save where they like. @param {string} content */
export async function exportChat(content) {
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ content, language: "markdown" }),
  );
}

/**
 * @param {vscode.Uri} uri
 * @param {string | undefined} quote
 */
async function openFile(uri, quote) {
  const document = await vscode.workspace.openTextDocument(uri);
  const span = quote ? spanOf(quote, document.getText()) : undefined;
  const selection = span && new vscode.Range(document.positionAt(span[0]), document.positionAt(span[1]));
  await vscode.window.showTextDocument(document, { selection });
}

/**
 * The whole quote if the file has it as it is, or else its first words.
 *
 * @param {string} quote
 * @param {string} text
 */
function spanOf(quote, text) {
  const words = quote.match(WORD) ?? [];
  const at = text.indexOf(quote);
  if (at >= 0) return [at, at + quote.length];
  const found =
    words.length > 0 &&
    (new RegExp(words.join("[^\\p{L}\\p{N}]+"), "u").exec(text) ??
      new RegExp(words.slice(0, WORDS_TO_FIND).join(BETWEEN_WORDS), "u").exec(text));
  return found ? [found.index, found.index + found[0].length] : undefined;
}
