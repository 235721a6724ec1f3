// The parts that the settings and set-up screens are made of.

import { focus, h, redraw } from "../dom.js";
import { notice } from "./notices.js";
import { button, titleBar } from "./widgets.js";

/** @import { Child, Children, Props } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Form } from "../state/form.js" */

/**
 * @param {App} app
 * @param {string} title
 * @param {string} key
 * @param {Child} content
 */
export function screen(app, title, key, content) {
  /** @param {HTMLElement} element */
  const drawn = (element) => element.addEventListener("click", ignoreRepeat, { capture: true });
  return h("section.screen.settings", { key, drawn }, titleBar(app, title), content);
}

/**
 * The first click of a double click can change the screen, and the second would press whatever came under it.
 *
 * @param {MouseEvent} event
 */
function ignoreRepeat(event) {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("button, label"))
    return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} change
 * @param {Props & { hint?: string }} [props]
 */
export function checkbox(label, checked, change, { hint, ...props } = {}) {
  return h(
    "label.check",
    {},
    h("input", { type: "checkbox", checked, onchange: (event) => change(event.target.checked), ...props }),
    h("span", {}, label, hint && [" ", h("small.hint", {}, hint)]),
  );
}

/**
 * @param {string} label
 * @param {boolean} busy
 * @param {Props} [props]
 */
export function submitButton(label, busy, props = {}) {
  return h("button.button", { type: "submit", "aria-disabled": busy || undefined, ...props }, label);
}

/**
 * The top of a card.
 *
 * @param {string} name
 * @param {Child} badges
 * @param {(string | false | undefined)[]} facts
 * @param {Children} more
 */
export function cardHead(name, badges, facts, ...more) {
  return h(
    "div",
    {},
    h("p.name", {}, h("strong", {}, name), badges),
    h("p.hint", {}, facts.filter(Boolean).join(" · ")),
    more,
  );
}

/**
 * A button for what cannot be undone, and the question that it opens below itself.
 *
 * @param {App} app
 * @param {{ verb: string, name: string, place: string, cost: string, next: string }} about
 *   `next` is the id to focus once the card has gone.
 * @param {() => Promise<boolean>} remove
 */
export function removal({ settings }, { verb, name, place, cost, next }, remove) {
  const id = `remove ${place}`.replaceAll(" ", "-");
  /** @param {boolean} isAsking */
  const ask = (isAsking) => {
    settings.removing = isAsking ? place : undefined;
    focus(isAsking ? "removal-keep" : id);
  };
  const confirm = async () => {
    ask(false);
    if (await remove()) focus(next);
  };
  return {
    opener: button(verb, () => ask(true), { id, class: "quiet" }),
    question:
      settings.removing === place &&
      notice(
        "warning",
        { message: `${verb} ${name}? ${cost}` },
        button(`${verb} ${name}`, confirm, { class: "danger" }),
        button("Keep", () => ask(false), { id: "removal-keep" }),
      ),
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
 * Focuses a field, even under "More options", or else the form.
 *
 * @param {Form} form
 * @param {string} [name]
 */
export function focusField(form, name) {
  redraw();
  queueMicrotask(() => {
    const element = document.getElementById(`${form.id}-${name}`) ?? document.getElementById(form.id);
    element?.closest("details")?.setAttribute("open", "");
    element?.focus();
  });
}
