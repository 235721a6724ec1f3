import { focus, h } from "../dom.js";
import { icon } from "./icons.js";
import { notice, silent } from "./notices.js";
import { button } from "./widgets.js";

/** @import { Choice } from "../../../js/src/protocol.js" */
/** @import { OpenQuestion } from "../state/conversation.js" */
/** @import { Pane } from "../state/pane.js" */

/** @type {Record<string, string>} */
const CHOICES = {
  once: "Allow once",
  session: "Allow in this chat",
  always: "Always allow",
  deny: "Don't allow",
  never: "Never allow",
};

/** @type {Record<string, string>} */
const TITLES = {
  "web.search": "Allow this search?",
  "net.fetch": "Allow reading this page?",
  "web.read": "Allow reading these results?",
};

/** @type {WeakSet<HTMLElement>} */
const introduced = new WeakSet();

/**
 * @param {Pane} pane
 * @param {OpenQuestion} open
 */
export function questionCard(pane, { id, question, answer }) {
  const { action, query, url, urls, origins, choices, warning } = question;
  const name = `question-${id}`;
  /** @param {Choice} choice */
  const choose = (choice) => {
    answer(choice);
    focus(pane.composerId);
  };
  // The card takes the focus, not a button on it: a stray Enter must not give consent.
  /** @param {HTMLElement} card */
  const drawn = (card) => {
    if (introduced.has(card)) return;
    introduced.add(card);
    card.scrollIntoView({ block: "nearest" });
    if (card.closest(".pane.active") && !pane.conversation.draft.text) card.focus();
  };
  return h(
    "div.question",
    {
      key: name,
      role: "alertdialog",
      tabindex: -1,
      "aria-labelledby": name,
      class: warning && "warning",
      "aria-describedby": `${name}-warning ${name}-about`,
      drawn,
      onkeydown: (event) => event.key === "Escape" && choose("deny"),
    },
    h("h2", { id: name }, icon("shield"), TITLES[action] ?? "Allow this?"),
    h("div.caution", { id: `${name}-warning` }, warning && silent(notice("warning", { message: warning }))),
    h(
      "dl",
      { id: `${name}-about` },
      h("dt", {}, urls ? "Pages" : query === undefined ? "Page" : "Query"),
      h("dd.asked", { dir: "auto" }, urls?.map((each) => h("div.line", {}, each)) ?? query ?? url),
      origins.length > 0 && [
        h("dt", {}, "Goes to"),
        h(
          "dd",
          {},
          origins.map((origin) => h("code", {}, origin)),
        ),
      ],
    ),
    urls &&
      choices.includes("always") &&
      h("p.hint", {}, "A remembered choice covers the results of later searches too, at any site."),
    h(
      "div.actions",
      {},
      choices.map((choice) =>
        button(CHOICES[choice] ?? choice, () => choose(choice), {
          class: choice === (warning ? "deny" : "once") && "primary",
        }),
      ),
    ),
  );
}
