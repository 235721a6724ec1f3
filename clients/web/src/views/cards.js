// A list of providers or of models: a card for each, any of which can turn into a form.

import { focus, h } from "../dom.js";
import { icon } from "./icons.js";
import { focusField } from "./setting-widgets.js";
import { button } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { Form } from "../state/form.js" */
/** @import { Exits } from "./form.js" */

/**
 * @typedef {object} Card
 * @property {string} name
 * @property {Child} head
 * @property {(edit: (field?: string) => void, editId: string) => Child} body Shown while it has no form.
 */

/**
 * @template {Form} F
 * @param {"provider" | "model"} noun
 * @param {Card[]} cards
 * @param {{ open: Map<string | undefined, F>, edit: (name?: string) => F, view: (form: F, exits: Exits) => Child }} forms
 */
export function cardList(noun, cards, { open, edit, view }) {
  const addId = `${noun}-add`;
  /** @param {string | undefined} name */
  const formOf = (name) => {
    const form = open.get(name);
    const close = () => {
      if (open.get(name) !== form) return;
      open.delete(name);
      focus(addId);
      focus(`${noun}-change-${name}`); // If there is such a card.
    };
    const otherWays = button("Cancel", close, { class: "quiet" });
    return form && view(form, { saveLabel: "Save", onSaved: close, otherWays });
  };
  // These are new, or their card was removed elsewhere. Either way, nothing typed is lost.
  const cardless = [...open.keys()].filter((name) => !cards.some((card) => card.name === name));
  return [
    h(
      "ul.cards",
      {},
      cards.map(({ name, head, body }) =>
        h(
          "li.card",
          { key: name, "aria-label": name },
          head,
          formOf(name) ?? body((field) => focusField(edit(name), field), `${noun}-change-${name}`),
        ),
      ),
    ),
    cardless.map((name) => h("div.card", { key: `form ${name}` }, formOf(name))),
    cardless.length === 0 &&
      h(
        "div.actions",
        {},
        button([icon("add"), `Add a ${noun}`], () => focusField(edit()), { id: addId }),
      ),
  ];
}
