// `web_search` for the editor's own chat. The daemon decides, asks and words the result, as for any model.

import * as vscode from "vscode";

import { SidecarError } from "../../js/src/index.js";
import { CHAT_WAS_DELETED } from "./choices.js";
import { withFix } from "./plain.js";

/** @import { Daemon } from "./daemon.js" */
/** @import { Panel } from "./panel.js" */

const MOST_CHARS = 6000;
const FEWEST_CHARS_A_TOKEN = 2;
const CHAT_IS_HELD = "A setting of Sidecar's current chat was not confirmed. See Sidecar's panel.";

/**
 * @param {Daemon} daemon
 * @param {Panel} panel The settings and grants of its current chat apply.
 * @returns {vscode.LanguageModelTool<{ query?: string }>}
 */
export function webSearchTool(daemon, panel) {
  return {
    prepareInvocation({ input }) {
      // Only words, since the chat may read this string as Markdown.
      const words = String(input.query).replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");
      return { invocationMessage: `Searching the web for “${words.trim()}”` };
    },

    async invoke({ input, tokenizationOptions }, token) {
      const tokens = tokenizationOptions?.tokenBudget ?? Infinity;
      const maxChars = Math.max(1, Math.min(MOST_CHARS, Math.floor(tokens * FEWEST_CHARS_A_TOKEN)));
      const call = { sessionId: panel.sessionId, name: "web_search", arguments: input, maxChars };
      const stop = new AbortController();
      const listening = token.onCancellationRequested(() => stop.abort());
      try {
        await daemon.ready();
        const session = await daemon.client.request("session/get", { sessionId: call.sessionId });
        if (session.deleted) throw new Error(CHAT_WAS_DELETED);
        if (panel.holds.of(call.sessionId) !== "confirmed") throw new Error(CHAT_IS_HELD);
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
