// The name under the cursor, looked up in the installed packages and shown as a read-only document.

import * as vscode from "vscode";

import { SidecarError } from "../../js/src/index.js";
import { plain, withFix } from "./plain.js";

/** @import { DocsResult } from "../../js/src/protocol.js" */
/** @import { Daemon } from "./daemon.js" */

export const DOCS_SCHEME = "sidecar-docs";

const PLACE = vscode.Uri.from({ scheme: DOCS_SCHEME, path: "/Installed packages.md" });
const WORD = /[\p{L}\p{N}_$]+/u;
const MOST_QUERY_CHARS = 300;

/** It is shown as source and not as a preview, since a package's text is a stranger's. */
export class DocsViewer {
  #daemon;
  #text = "";
  #changed = new vscode.EventEmitter();
  onDidChange = this.#changed.event;

  /** @param {Daemon} daemon */
  constructor(daemon) {
    this.#daemon = daemon;
  }

  provideTextDocumentContent() {
    return this.#text;
  }

  async lookUp() {
    const editor = vscode.window.activeTextEditor;
    const name = editor && nameAt(editor);
    const query =
      name ||
      (await vscode.window.showInputBox({
        title: "Sidecar: look up in installed packages",
        placeHolder: "A name, such as httpx.Client, or a task in words",
      }));
    if (!query?.trim()) return;
    const params = { query, document: name ? editor.document.uri.toString() : undefined, slot: "docs" };
    const progress = { location: vscode.ProgressLocation.Window, title: "Sidecar: reading the packages" };
    try {
      await this.#daemon.ready();
      const asking = () => this.#daemon.client.request("docs/search", params);
      this.#text = asText(await vscode.window.withProgress(progress, asking));
    } catch (thrown) {
      const error = SidecarError.from(thrown);
      if (error.reason !== "superseded") void vscode.window.showWarningMessage(plain(withFix(error)));
      return;
    }
    this.#changed.fire(PLACE);
    const top = new vscode.Range(0, 0, 0, 0);
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, selection: top };
    await vscode.window.showTextDocument(PLACE, beside);
  }
}

/**
 * The selection, or the word under the cursor with what qualifies it: `os.path` in `os.path.join`.
 *
 * @param {vscode.TextEditor} editor
 */
function nameAt({ document, selection }) {
  if (!selection.isEmpty) return document.getText(selection).slice(0, MOST_QUERY_CHARS).toWellFormed();
  const word = document.getWordRangeAtPosition(selection.active, WORD);
  if (!word) return "";
  const upToIt = document.lineAt(word.end).text.slice(0, word.end.character).slice(-MOST_QUERY_CHARS);
  return upToIt.match(/[\p{L}\p{N}_$]+(?:\.[\p{L}\p{N}_$]+)*$/u)?.[0] ?? "";
}

/** @param {DocsResult} found */
function asText({ results, outcomes, warnings }) {
  const entries = results.map(({ title, url, passages = [] }) => {
    const text = passages.map((passage) => passage.text).join("\n\n");
    return `# ${title}\n${url}\n\n${text}`;
  });
  const searched = outcomes.map(({ provider, environment, message = "" }) =>
    `Searched the ${provider} in ${environment}. ${message}`.trim(),
  );
  const found = entries.length ? entries : ["Nothing was found."];
  return [...warnings.map(({ message }) => message), ...found, "---", ...searched].join("\n\n") + "\n";
}
