// What came of a test or a change, on the settings, set-up and quick search screens.

import { notice, outcomeRegion, progress } from "./notices.js";
import { besideAButton, toSettings } from "./remedies.js";
import { duration } from "./widgets.js";

/** @import { Remedy } from "../../../js/src/protocol.js" */
/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Probe } from "../state/form.js" */
/** @import { Task } from "../state/task.js" */
/** @import { Trouble } from "./notices.js" */

/** @typedef {(remedy: Remedy | undefined) => Child} Control Makes the button that leads to a fix. */

const TOOL_USE = {
  called: "It called a test tool and used the result, so it can search by itself.",
  unused: "It did not call a test tool, so it may not search by itself. Search mode always searches.",
  routed: "It takes no tools, so Sidecar will ask it whether each message needs a search.",
};

/**
 * @param {App} app
 * @param {"error" | "warning"} tone
 * @param {Trouble | undefined} trouble
 * @param {Control} [control]
 */
export function troubleNotice(app, tone, trouble, control = (remedy) => toSettings(app, remedy)) {
  if (!trouble?.message) return undefined;
  // The page's banner gives these causes for as long as they last.
  if (trouble.reason === "disconnected" || trouble.message === app.config.error?.message) {
    const cause =
      trouble.reason === "disconnected" ? "there was no connection" : "the settings could not be read";
    return notice(tone, { message: `That did not finish: ${cause}.`, fix: "Try again once that is mended." });
  }
  return notice(tone, besideAButton(trouble), control(trouble.remedy));
}

/**
 * The one place for what is known about a provider or a model: its last test or change, or else `standing`.
 *
 * @param {App} app
 * @param {Task<Probe | undefined>} task
 * @param {{ busyText?: string, standing?: Trouble, control?: Control }} options
 */
export function outcome(app, { busy, error, result }, { busyText = "Working…", standing, control }) {
  if (busy) return outcomeRegion(progress(busyText));
  if (result?.ok) return outcomeRegion(notice("success", proof(result)));
  const failure = error ?? result;
  return outcomeRegion(troubleNotice(app, failure ? "error" : "warning", failure ?? standing, control));
}

/** @param {Probe} probe */
function proof({ ms, indexing, text, tools }) {
  if (indexing) return { message: "It works. Indexing goes on in the background." };
  if (!tools) return { message: `It works. It answered in ${duration(ms)}.` };
  return {
    message: `It works. It wrote “${text}”, and the test took ${duration(ms)}.`,
    fix: TOOL_USE[tools],
  };
}
