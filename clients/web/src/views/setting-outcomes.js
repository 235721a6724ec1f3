// What came of a test or a change, on the settings, set-up and quick search screens.

import { focus } from "../dom.js";
import { notice, outcomeRegion, progress } from "./notices.js";
import { forSettings } from "./setting-fixes.js";
import { button, duration } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Probe } from "../state/form.js" */
/** @import { Task } from "../state/task.js" */
/** @import { Trouble } from "./setting-fixes.js" */

/** @typedef {(trouble: Trouble) => Child} Remedy Makes the button that leads to a fix. */

/** @type {Record<string, string>} */
const FIELD_BUTTONS = {
  key: "Enter a key",
  basicAuth: "Enter a login",
  baseUrl: "Change the address",
  path: "Change the path",
  caFile: "Choose a CA file",
  context: "Change the limits",
};
const SECTIONS = ["permissions", "providers"];
const TOOL_USE = {
  called: "It called a test tool and used the result, so it can search by itself.",
  unused: "It did not call a test tool, so it may not search by itself. Search mode always searches.",
  routed: "It takes no tools, so Sidecar will ask it whether each message needs a search.",
};

/**
 * @param {App} app
 * @param {"error" | "warning"} tone
 * @param {Trouble | undefined} trouble
 * @param {Remedy} [remedy]
 */
export function troubleNotice(app, tone, trouble, remedy) {
  if (!trouble?.message) return undefined;
  // The page's banner gives these causes for as long as they last.
  if (trouble.reason === "disconnected" || trouble.message === app.config.error?.message) {
    const cause =
      trouble.reason === "disconnected" ? "there was no connection" : "the settings could not be read";
    return notice(tone, { message: `That did not finish: ${cause}.`, fix: "Try again once that is mended." });
  }
  const reworded = forSettings(trouble);
  return notice(tone, reworded, sectionButton(app, reworded), remedy?.(reworded));
}

/**
 * The one place for what is known about a provider or a model: its last test or change, or else `standing`.
 *
 * @param {App} app
 * @param {Task<Probe | undefined>} task
 * @param {{ busyText?: string, standing?: Trouble, remedy?: Remedy }} options
 */
export function outcome(app, { busy, error, result }, { busyText = "Working…", standing, remedy }) {
  if (busy) return outcomeRegion(progress(busyText));
  if (result?.ok) return outcomeRegion(notice("success", proof(result)));
  const failure = error ?? result;
  return outcomeRegion(troubleNotice(app, failure ? "error" : "warning", failure ?? standing, remedy));
}

/**
 * A remedy that leads to a form's field.
 *
 * @param {(field: string) => unknown} goTo
 * @param {{ kind?: string }} [provider] SearXNG's secret is a login.
 * @returns {Remedy}
 */
export function toField(goTo, provider) {
  return ({ field = "" }) => {
    const target = field === "key" && provider?.kind === "self_hosted" ? "basicAuth" : field;
    return target in FIELD_BUTTONS && button(FIELD_BUTTONS[target], () => goTo(target));
  };
}

/**
 * Shows a section of the settings, from any screen.
 *
 * @param {App} app
 * @param {string} section
 */
export function showSection(app, section) {
  if (app.screen !== "settings") app.show("settings");
  const id = `settings-${section}`;
  focus(id);
  queueMicrotask(() => document.getElementById(id)?.scrollIntoView());
}

/**
 * @param {App} app
 * @param {Trouble} trouble
 */
function sectionButton(app, { field = "" }) {
  return SECTIONS.includes(field) && button(`Show ${field}`, () => showSection(app, field));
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
