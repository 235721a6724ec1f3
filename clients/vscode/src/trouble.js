// Telling the user what is wrong, with the way to mend it.

import * as vscode from "vscode";

import { plain, withFix } from "./plain.js";
import { ProgramMissing, askForProgram } from "./program.js";

/** @import { Daemon } from "./daemon.js" */

const RESTART_NOTE_MS = 8000;
const MOST_CHARS = 300;

/**
 * @param {Daemon} daemon
 * @param {vscode.Uri} extensionUri
 */
export function reportTrouble(daemon, extensionUri) {
  /** @type {Set<string>} The daemon repeats its warnings to each new connection. */
  const warned = new Set();
  daemon.client.on("window/showMessage", ({ message }) => {
    if (!warned.has(message)) void vscode.window.showWarningMessage(plain(message));
    warned.add(message);
  });

  let before = daemon.state;
  return daemon.onDidChange(() => {
    if (daemon.state === "failed" && daemon.error) void offerFixes(daemon.error, daemon, extensionUri);
    if (daemon.state === "running" && before === "restarting") {
      vscode.window.setStatusBarMessage("$(info) Sidecar stopped, and was started again.", RESTART_NOTE_MS);
    }
    before = daemon.state;
  });
}

/**
 * @param {NonNullable<Daemon["error"]>} error
 * @param {Daemon} daemon
 * @param {vscode.Uri} extensionUri
 */
async function offerFixes(error, daemon, extensionUri) {
  const { executeCommand } = vscode.commands;
  // The packager renames README.md.
  const readme = vscode.Uri.joinPath(extensionUri, "readme.md");
  const install = { title: "How to Install", run: () => executeCommand("markdown.showPreview", readme) };
  const locate = { title: "Locate…", run: askForProgram };
  const retry = { title: "Try Again", run: () => daemon.ready().catch(() => {}) };
  const showLog = { title: "Show Log", run: () => executeCommand("sidecar.showLog") };

  const fixes = error instanceof ProgramMissing ? [install, locate, retry] : [retry, showLog, locate];
  const { message, fix = "If it goes on, run `sidecar doctor` in a terminal." } = brief(error);
  const chosen = await vscode.window.showErrorMessage(plain(withFix({ message, fix })), ...fixes);
  await chosen?.run();
}

/**
 * A dead program's message ends with its stderr. The last line of that says most; the log has the rest.
 *
 * @param {{ message: string, fix?: string }} error
 */
export function brief({ message, fix }) {
  const [first, ...rest] = message.split("\n");
  const text = rest.length ? `${first.split(". ")[0]}. ${rest.at(-1)}` : first;
  return { message: text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS)}…` : text, fix };
}
