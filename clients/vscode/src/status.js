// The status item: whether the current chat may search, as the daemon last confirmed it.

import * as vscode from "vscode";

import { plain, withFix } from "./plain.js";
import { brief } from "./trouble.js";

/** @import { SessionScope } from "../../js/src/index.js" */
/** @import { Daemon } from "./daemon.js" */

/** @typedef {{ text: string, tooltip: string, command?: string }} Look */

const SETTINGS = {
  auto: { label: "Auto", icon: "globe", meaning: "The chat's agent and profile decide" },
  on: { label: "On", icon: "globe", meaning: "The model may search, even with tools off" },
  off: { label: "Off", icon: "circle-slash", meaning: "The model may not search" },
};

/**
 * @param {Daemon} daemon
 * @param {SessionScope} scope
 */
export function statusItem(daemon, scope) {
  const item = vscode.window.createStatusBarItem("search", vscode.StatusBarAlignment.Right);
  item.name = "Sidecar";
  const draw = () => {
    const { text, tooltip, command } = look(daemon, scope);
    const hasFailed = daemon.state === "failed";
    item.text = text;
    item.tooltip = tooltip;
    item.command = command;
    item.backgroundColor = hasFailed ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  scope.onChange(draw);
  draw();
  item.show();
  return vscode.Disposable.from(daemon.onDidChange(draw), item);
}

/** @param {SessionScope} scope */
export async function chooseSearch(scope) {
  const { session, signal: leftChat } = scope;
  const current = session?.settings.search ?? "auto";
  const fallback = current === "auto" && session?.effective.search;
  const items = /** @type {const} */ (["auto", "on", "off"]).map((value) => ({
    value,
    label: value === "auto" && fallback ? `Default (${fallback})` : SETTINGS[value].label,
    description: value === current ? "current" : undefined,
    detail: value === "auto" && fallback ? "As your config file says" : SETTINGS[value].meaning,
  }));
  const chosen = await vscode.window.showQuickPick(items, { title: "Sidecar: search in this chat" });
  if (!chosen || leftChat.aborted) return;
  if (await scope.update({ search: chosen.value === "auto" ? null : chosen.value })) return;
  const why = scope.error ? withFix(scope.error) : "";
  void vscode.window.showErrorMessage(plain(`That setting was not confirmed. ${why}`));
}

/**
 * @param {Daemon} daemon
 * @param {SessionScope} scope
 * @returns {Look}
 */
function look(daemon, { session, pending, error }) {
  if (daemon.state === "failed" && daemon.error) {
    const tooltip = withFix(brief(daemon.error));
    return { text: "$(error) Sidecar is not running", tooltip, command: "sidecar.reconnect" };
  }
  if (daemon.state === "running" && !session && error) {
    return { text: "$(warning) Search: unknown", tooltip: withFix(error), command: "sidecar.panel.focus" };
  }
  if (daemon.state !== "running" || !session) {
    return { text: "$(loading~spin) Sidecar", tooltip: "Connecting to Sidecar", command: "sidecar.showLog" };
  }
  const { label, icon, meaning } = SETTINGS[session.effective.search ?? "auto"];
  return {
    text: `$(${"search" in pending ? "loading~spin" : error ? "warning" : icon}) Search: ${label}`,
    tooltip: error ? withFix(error) : `Sidecar's current chat: ${meaning.toLowerCase()}`,
    command: "sidecar.setSearch",
  };
}
