import * as vscode from "vscode";

import { SessionScope } from "../../js/src/index.js";
import { askAboutFile, askAboutProblem, askAboutSelection, askForQuery } from "./asking.js";
import { chooseModel, chooseSearch } from "./choices.js";
import { Daemon } from "./daemon.js";
import { DOCS_SCHEME, DocsViewer } from "./docs.js";
import { Panel, VIEW } from "./panel.js";
import { askInTurn } from "./permission.js";
import { PATH_SETTING } from "./program.js";
import { statusItem } from "./status.js";
import { webSearchTool } from "./tool.js";
import { reportTrouble } from "./trouble.js";

/** @param {vscode.ExtensionContext} context */
export function activate(context) {
  const { window, workspace } = vscode;
  const log = window.createOutputChannel("Sidecar", { log: true });
  const ask = askInTurn();
  const daemon = new Daemon(ask, log);
  const scope = new SessionScope(daemon.client);
  const panel = new Panel(context, daemon, scope, ask);
  const docs = new DocsViewer(daemon);
  const reconnect = () => daemon.reconnect();
  /** @param {typeof askAboutFile} prepare */
  const compose = (prepare) => async () => {
    const message = await prepare();
    if (message) await panel.run({ type: "compose", ...message });
  };

  const commands = {
    "sidecar.search": async () => {
      const query = await askForQuery();
      if (query) await panel.run({ type: "search", query });
    },
    "sidecar.lookUp": () => docs.lookUp(),
    "sidecar.askAboutProblem": compose(askAboutProblem),
    "sidecar.askAboutSelection": compose(askAboutSelection),
    "sidecar.askAboutFile": compose(askAboutFile),
    "sidecar.newChat": () => panel.run({ type: "newChat" }),
    "sidecar.setSearch": () => chooseSearch(scope, panel),
    "sidecar.setModel": () => chooseModel(daemon.client, scope, panel),
    "sidecar.openSettings": () => panel.run({ type: "showSettings" }),
    "sidecar.reconnect": reconnect,
    "sidecar.showLog": () => log.show(),
  };

  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    // A hidden panel keeps its page, so that an answer under way is not cut short.
    window.registerWebviewViewProvider(VIEW, panel, { webviewOptions: { retainContextWhenHidden: true } }),
    workspace.registerTextDocumentContentProvider(DOCS_SCHEME, docs),
    vscode.lm.registerTool("sidecar_web_search", webSearchTool(daemon, panel)),
    statusItem(daemon, scope, panel.holds),
    reportTrouble(daemon, context.extensionUri),
    // The daemon learns of the folders and of trust only at `initialize`.
    workspace.onDidGrantWorkspaceTrust(reconnect),
    workspace.onDidChangeWorkspaceFolders(reconnect),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(PATH_SETTING) && reconnect()),
    panel,
    daemon,
    log,
  );
  reconnect();
}
