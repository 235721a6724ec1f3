import { h } from "../dom.js";
import { troubleNotice } from "./setting-outcomes.js";
import { choiceCard } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Reading } from "../state/config.js" */

export const ABOUT_READING =
  "An engine gives a line or two from each page. Answers are much better when Sidecar also opens the top " +
  "three results, but those sites then see a visit from your address.";

/** Every chat's default, for set-up and for Settings. @param {App} app */
export function readingChoices(app) {
  const { config, settings } = app;
  /** @type {(reading: Reading, label: string, about: string) => Child} */
  const choice = (reading, label, about) =>
    choiceCard(label, about, {
      name: "reading",
      checked: config.reading === reading,
      onchange: () => settings.useReading(reading),
    });
  return [
    h(
      "div.choices",
      { role: "radiogroup", "aria-label": "Reading search results" },
      choice("snippets", "Snippets only", "Results are not opened, but a model may ask to read a page"),
      choice("ask", "Ask first", "You see the addresses, once a search"),
      choice("always", "Always read", "The top results are opened unasked"),
    ),
    troubleNotice(app, "error", settings.task("reading").error),
  ];
}
