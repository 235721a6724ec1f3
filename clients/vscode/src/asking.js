// From what is in the editor to a query, or to a question with attachments.

import { basename } from "node:path";
import * as vscode from "vscode";

import { plain } from "./plain.js";

/** @import { Attachment } from "../../js/src/protocol.js" */

const MOST_QUERY_CHARS = 300;
const MOST_ATTACHED_CHARS = 1_000_000;
const LINES_AROUND_A_PROBLEM = 5;
const MOST_PROBLEMS = 5;

export async function askForQuery() {
  const editor = vscode.window.activeTextEditor;
  const selected = editor ? selectedText(editor) : "";
  const query = await vscode.window.showInputBox({
    title: "Sidecar: search the web",
    placeHolder: "What to search for",
    value: selected.replace(/\s+/g, " ").trim().slice(0, MOST_QUERY_CHARS).toWellFormed(),
  });
  return query?.trim();
}

export function askAboutSelection() {
  const editor = vscode.window.activeTextEditor;
  const text = editor ? selectedText(editor) : "";
  if (!editor || !text.trim()) return tell("Select some text in an editor first.");
  return askAbout("the selection", [attachment("selection", text, editor.document)]);
}

export function askAboutFile() {
  const document = vscode.window.activeTextEditor?.document;
  if (!document?.getText().trim()) return tell("Open a file with some text first.");
  return askAbout("the file", [attachment("file", document.getText(), document)]);
}

/** The problems under the cursor, or else on its line, with the lines around them. */
export function askAboutProblem() {
  const editor = vscode.window.activeTextEditor;
  const problems = editor ? problemsAt(editor.document.uri, editor.selection.active) : [];
  if (!editor || !problems.length) return tell("Put the cursor on an error or a warning first.");
  const { document } = editor;
  const { line } = editor.selection.active;
  const around = new vscode.Range(
    Math.max(line - LINES_AROUND_A_PROBLEM, 0),
    0,
    line + LINES_AROUND_A_PROBLEM + 1,
    0,
  );
  const attachments = [
    ...problems.map((problem) => attachment("diagnostic", describeProblem(problem), document)),
    attachment("selection", document.getText(around), document),
  ];
  return askAbout("the problem", attachments, "What causes this, and how do I fix it?");
}

/**
 * With no question, the attachments go into the chat's message box, where they can be read in full.
 *
 * @param {string} subject
 * @param {Attachment[]} attachments
 * @param {string} [suggestion]
 */
async function askAbout(subject, attachments, suggestion) {
  if (attachments.reduce((sum, { text }) => sum + text.length, 0) > MOST_ATTACHED_CHARS) {
    const most = MOST_ATTACHED_CHARS.toLocaleString("en");
    return tell(plain(`${attachments[0].name} is too long to attach. Select at most ${most} characters.`));
  }
  const typed = await vscode.window.showInputBox({
    title: `Sidecar: ask about ${subject}`,
    placeHolder: "Your question",
    value: suggestion,
    prompt: plain(
      `Attached: ${attachments.map(summary).join("; ")}. With no question, it waits in the chat for you to read.`,
    ),
  });
  return typed === undefined ? undefined : { text: typed.trim(), attachments, send: Boolean(typed.trim()) };
}

/**
 * The file's folder is left out, since it would tell the model about this machine.
 *
 * @param {Attachment["kind"]} kind
 * @param {string} text
 * @param {vscode.TextDocument} document
 * @returns {Attachment}
 */
function attachment(kind, text, { uri, languageId }) {
  const language = languageId === "plaintext" ? undefined : languageId;
  return { kind, text: text.trimEnd().toWellFormed(), name: basename(uri.path), language };
}

/** @param {Attachment} attachment */
function summary({ kind, text, name, language }) {
  const lines = text.split("\n");
  if (kind === "diagnostic") return `“${lines[0]}”`;
  const amount = kind === "file" ? "all" : lines.length === 1 ? "1 line" : `${lines.length} lines`;
  return `${amount} of ${name}${language ? ` (${language})` : ""}`;
}

/**
 * @param {vscode.Uri} uri
 * @param {vscode.Position} cursor
 */
function problemsAt(uri, cursor) {
  const onLine = vscode.languages
    .getDiagnostics(uri)
    .filter(({ range }) => range.start.line <= cursor.line && cursor.line <= range.end.line);
  const under = onLine.filter(({ range }) => range.contains(cursor));
  return (under.length ? under : onLine).sort((a, b) => a.severity - b.severity).slice(0, MOST_PROBLEMS);
}

/** @param {vscode.Diagnostic} problem */
function describeProblem({ message, source, code }) {
  const origin = [source, typeof code === "object" ? code.value : code].filter(Boolean).join(" ");
  return origin ? `${message} [${origin}]` : message;
}

/** @param {vscode.TextEditor} editor */
function selectedText({ document, selections }) {
  return selections
    .filter((selection) => !selection.isEmpty)
    .sort((a, b) => a.start.compareTo(b.start))
    .map((selection) => document.getText(selection))
    .join("\n");
}

/** @param {string} message */
function tell(message) {
  return void vscode.window.showInformationMessage(message);
}
