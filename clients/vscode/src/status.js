// The status item: whether the current chat may search, as the daemon last confirmed it.

import * as vscode from "vscode";

import { withFix } from "./plain.js";
import { brief } from "./trouble.js";

/** @import { SessionScope } from "../../js/src/index.js" */
/** @import { Daemon } from "./daemon.js" */
/** @import { Holds } from "./holds.js" */

/** @typedef {{ text: string, tooltip: string, command?: string }} Look */

export const SETTINGS = {
  auto: { label: "Auto", icon: "globe", meaning: "The chat's agent and profile decide" },
  on: { label: "On", icon: "globe", meaning: "The model may search, even with tools off" },
  off: { label: "Off", icon: "circle-slash", meaning: "The model may not search" },
};

/**
 * @param {Daemon} daemon
 * @param {SessionScope} scope
 * @param {Holds} holds
 */
export function statusItem(daemon, scope, holds) {
  const item = vscode.window.createStatusBarItem("search", vscode.StatusBarAlignment.Right);
  item.name = "Sidecar";
  const draw = () => {
    const { text, tooltip, command } = look(daemon, scope, holds);
    const hasFailed = daemon.state === "failed";
    item.text = text;
    item.tooltip = tooltip;
    item.command = command;
    item.backgroundColor = hasFailed ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  scope.onChange(draw);
  draw();
  item.show();
  return vscode.Disposable.from(daemon.onDidChange(draw), holds.onDidChange(draw), item);
}

/**
 * @param {Daemon} daemon
 * @param {SessionScope} scope
 * @param {Holds} holds
 * @returns {Look}
 */
function look(daemon, { session, error }, holds) {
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
  if (session.deleted) {
    const tooltip = "Sidecar's current chat was deleted, so nothing is sent in it.";
    return { text: "$(warning) Chat deleted", tooltip, command: "sidecar.panel.focus" };
  }
  const choices = holds.of(session.sessionId);
  if (choices === "failed") {
    const tooltip = "A setting could not be saved. Nothing is sent in this chat until you choose again.";
    return { text: "$(warning) Search: not confirmed", tooltip, command: "sidecar.setSearch" };
  }
  const { label, icon, meaning } = SETTINGS[session.effective.search ?? "auto"];
  return {
    text: `$(${choices === "saving" ? "loading~spin" : error ? "warning" : icon}) Search: ${label}`,
    tooltip: error ? withFix(error) : `Sidecar's current chat: ${meaning.toLowerCase()}`,
    command: "sidecar.setSearch",
  };
}
