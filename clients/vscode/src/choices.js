// Quick picks for the current chat's settings.

import * as vscode from "vscode";

import { SidecarError } from "../../js/src/index.js";
import { plain, withFix } from "./plain.js";
import { SETTINGS } from "./status.js";

/** @import { Client, SessionScope } from "../../js/src/index.js" */
/** @import { Panel } from "./panel.js" */

export const CHAT_WAS_DELETED = "Sidecar's current chat was deleted. Run Sidecar: New Chat.";

/**
 * @param {SessionScope} scope
 * @param {Panel} panel
 */
export function chooseSearch(scope, panel) {
  const { session } = scope;
  const fallback = !session?.settings.search && session?.effective.search;
  const items = /** @type {const} */ (["auto", "on", "off"]).map((name) => ({
    value: name === "auto" ? null : name,
    label: name === "auto" && fallback ? `Default (${fallback})` : SETTINGS[name].label,
    detail: name === "auto" && fallback ? "As your config file says" : SETTINGS[name].meaning,
  }));
  return choose(scope, panel, "search", async () => items);
}

/**
 * @param {Client} client
 * @param {SessionScope} scope
 * @param {Panel} panel
 */
export function chooseModel(client, scope, panel) {
  return choose(scope, panel, "model", async () => {
    const { models } = await client.request("model/list", {});
    const saved = models.map(({ id = "", name, path, baseUrl }) => ({
      value: id,
      label: id,
      detail: plain([name ?? path, baseUrl].filter(Boolean).join(" at ")),
    }));
    return [{ value: null, label: "No choice", detail: "As your config file says" }, ...saved];
  });
}

/**
 * @param {SessionScope} scope
 * @param {Panel} panel
 * @param {"search" | "model"} name
 * @param {() => Promise<(vscode.QuickPickItem & { value: string | null })[]>} options
 */
async function choose(scope, panel, name, options) {
  const { signal: leftChat } = scope;
  const current = scope.session?.settings[name] ?? null;
  try {
    const items = (await options()).map((item) => ({
      ...item,
      description: item.value === current ? "current" : undefined,
    }));
    const chosen = await vscode.window.showQuickPick(items, { title: `Sidecar: ${name} in this chat` });
    if (chosen && scope.session?.deleted) throw new Error(CHAT_WAS_DELETED);
    if (chosen && !leftChat.aborted) await panel.choose({ [name]: chosen.value });
  } catch (error) {
    const why = withFix(SidecarError.from(error));
    void vscode.window.showErrorMessage(plain(`Nothing was changed. ${why}`));
  }
}
