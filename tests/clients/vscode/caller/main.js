// Stands in for the editor's chat, which has no model here. It makes the calls listed in calls.json, all at
// once, and writes what came of them to outcomes.json.

const fs = require("node:fs");
const { homedir } = require("node:os");
const vscode = require("vscode");

let calling;

async function call({ query, tokenBudget }) {
  const tokenizationOptions = tokenBudget && { tokenBudget, countTokens: async (text) => text.length };
  try {
    const options = { input: { query }, tokenizationOptions };
    const { content } = await vscode.lm.invokeTool("sidecar_web_search", options, calling.token);
    return content.map((part) => part.value).join("");
  } catch (error) {
    return `Thrown: ${error.message}`;
  }
}

exports.activate = () => {
  // Not in the Command Palette, which would dismiss an open question.
  Object.assign(vscode.window.createStatusBarItem(), { text: "Cancel the call", command: "caller.cancel" }).show();
  vscode.commands.registerCommand("caller.cancel", () => calling.cancel());
  vscode.commands.registerCommand("caller.call", () => {
    calling = new vscode.CancellationTokenSource();
    const calls = JSON.parse(fs.readFileSync(`${homedir()}/calls.json`, "utf8"));
    Promise.all(calls.map(call)).then((outcomes) => {
      fs.writeFileSync(`${homedir()}/outcomes.draft`, JSON.stringify(outcomes));
      fs.renameSync(`${homedir()}/outcomes.draft`, `${homedir()}/outcomes.json`);
    });
  });
};
