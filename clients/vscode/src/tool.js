// `web_search` for the editor's own chat. The daemon decides, asks and words the result, as for any model.

import * as vscode from "vscode";

import { SidecarError } from "../../js/src/index.js";
import { plain, withFix } from "./plain.js";

/** @import { Daemon } from "./daemon.js" */

const MOST_CHARS = 6000;
const FEWEST_CHARS_A_TOKEN = 2;

/**
 * @param {Daemon} daemon
 * @param {() => string} currentChat Its settings and grants apply.
 * @returns {vscode.LanguageModelTool<{ query?: string }>}
 */
export function webSearchTool(daemon, currentChat) {
  return {
    prepareInvocation({ input }) {
      const invocationMessage = new vscode.MarkdownString().appendText(
        plain(`Searching the web for “${input.query}”`),
      );
      return { invocationMessage };
    },

    async invoke({ input, tokenizationOptions }, token) {
      const tokens = tokenizationOptions?.tokenBudget ?? Infinity;
      const maxChars = Math.max(1, Math.min(MOST_CHARS, Math.floor(tokens * FEWEST_CHARS_A_TOKEN)));
      const call = { sessionId: currentChat(), name: "web_search", arguments: input, maxChars };
      const stop = new AbortController();
      const listening = token.onCancellationRequested(() => stop.abort());
      try {
        await daemon.ready();
        const { text } = await daemon.client.request("tools/call", call, { signal: stop.signal });
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
      } catch (error) {
        if (stop.signal.aborted) throw new vscode.CancellationError();
        throw new Error(`SEARCH FAILED. ${withFix(SidecarError.from(error))}`, { cause: error });
      } finally {
        listening.dispose();
      }
    },
  };
}
