// Which program is run. Nothing in a workspace has a say: not its settings, and not its files.

import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import * as vscode from "vscode";

import { SidecarError } from "../../js/src/index.js";
import { processTransport } from "../../js/src/node.js";

/** @import { Transport } from "../../js/src/index.js" */

export const PATH_SETTING = "sidecar.path";

export class ProgramMissing extends SidecarError {
  /**
   * @param {string} message
   * @param {string} fix
   */
  constructor(message, fix) {
    super("disconnected", message, { fix });
  }
}

/**
 * Runs `sidecar connect`, which is looked for afresh each time.
 *
 * @param {vscode.LogOutputChannel} log
 * @returns {Transport}
 */
export function sidecarTransport(log) {
  return async (receiver) => {
    const program = await findProgram();
    log.info(`Running ${program} connect`);
    // A version manager's shim picks its program by the files in the working folder.
    return processTransport(program, ["connect"], { cwd: homedir() })(receiver);
  };
}

export async function askForProgram() {
  const chosen = await vscode.window.showOpenDialog({
    title: "Locate the sidecar command",
    openLabel: "Use This Program",
    defaultUri: vscode.Uri.file(homedir()),
  });
  if (!chosen) return;
  const settings = vscode.workspace.getConfiguration();
  await settings.update(PATH_SETTING, chosen[0].fsPath, vscode.ConfigurationTarget.Global);
}

async function findProgram() {
  const setting = String(vscode.workspace.getConfiguration().inspect(PATH_SETTING)?.globalValue ?? "").trim();
  if (!setting) return searchPath();
  const path = setting.replace(/^~(?=\/)/, homedir);
  if (await isProgram(path)) return path;
  throw new ProgramMissing(
    `The setting ${PATH_SETTING} is "${setting}", which is not the full path of a program.`,
    "Locate the sidecar command, or clear the setting.",
  );
}

async function searchPath() {
  // An editor started from the desktop often lacks the folder that uv and pipx install into.
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local", "bin")];
  for (const folder of folders) {
    const path = join(folder, "sidecar");
    if (await isProgram(path)) return path;
  }
  throw new ProgramMissing(
    "The sidecar command was not found.",
    "Install it, or locate it if it is installed.",
  );
}

/** @param {string} path A relative one never counts, since it could lead into a workspace. */
async function isProgram(path) {
  if (!isAbsolute(path)) return false;
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}
