import { h, redraw } from "../dom.js";
import { icon } from "./icons.js";

/** @import { Child, Children, Props } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { IconName } from "./icons.js" */

const COPIED_MS = 1500;
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * A button that is `off` stays focusable, so that the keyboard keeps its place while work runs. The second
 * half of a double click is ignored, since it may land on a button that has taken this one's place.
 *
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Props & { off?: boolean }} [props]
 */
export function button(label, action, { off, ...props } = {}) {
  const onclick = off ? undefined : (/** @type {MouseEvent} */ event) => event.detail < 2 && action();
  return h("button.button", { type: "button", "aria-disabled": off || undefined, onclick, ...props }, label);
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} action
 * @param {Props & { off?: boolean }} [props]
 */
export function iconButton(name, label, action, props = {}) {
  return button(icon(name), action, {
    "aria-label": label,
    title: label,
    ...props,
    class: `square ${props.class ?? "quiet"}`,
  });
}

/**
 * @param {App} app
 * @param {string} label
 * @param {string} text
 */
export function copyButton(app, label, text) {
  /** @param {{ currentTarget: HTMLElement }} event */
  const onclick = async ({ currentTarget }) => {
    app.announcement = "";
    const copying = navigator.clipboard.writeText(text);
    app.announcement = await copying.then(
      () => "Copied",
      () => "Could not copy",
    );
    currentTarget.dataset.said = app.announcement;
    setTimeout(() => delete currentTarget.dataset.said, COPIED_MS);
    redraw();
  };
  const props = { type: "button", "aria-label": label, title: label, onclick };
  return h("button.button.square.quiet.copy", props, icon("copy"));
}

/**
 * @param {string} value
 * @param {string[][]} options Each is a value and its label.
 * @param {(value: any) => unknown} choose
 * @param {Props} [props]
 */
export function select(value, options, choose, props = {}) {
  const all = options.some(([option]) => option === value) ? options : [...options, [value, value]];
  return h(
    "select",
    { value, onchange: (event) => choose(event.target.value), ...props },
    all.map(([option, label]) => h("option", { key: option, value: option }, label)),
  );
}

/**
 * A select that carries its label inside it.
 *
 * @param {string} label
 * @param {Parameters<typeof select>} args
 */
export function chip(label, ...[value, options, choose, props]) {
  return h(
    "label.chip",
    {},
    h("span", {}, label),
    select(value, options, choose, { "aria-label": label, ...props }),
  );
}

/**
 * @param {string} id
 * @param {string} label
 * @param {Props & { hint?: string }} props
 */
export function field(id, label, { hint, ...props }) {
  const plain = { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h(
    "div.field",
    { key: id },
    h("label", { for: id }, label),
    h("input", { ...plain, id, "aria-describedby": hint && `${id}-hint`, ...props }),
    hint && h("p.hint", { id: `${id}-hint` }, withCode(hint)),
  );
}

/**
 * A radio button drawn as a card.
 *
 * @param {string} label
 * @param {string} about
 * @param {Props} props
 */
export function choiceCard(label, about, props) {
  return h(
    "label.choice",
    { key: label },
    h("input", { type: "radio", ...props }),
    h("span", {}, h("strong", {}, label), " ", h("small", {}, about)),
  );
}

/**
 * @param {string} text
 * @param {string} [tone]
 */
export function badge(text, tone) {
  return h("span.badge", { class: tone }, text);
}

/**
 * A link out of the page. A browser will not follow a `file:` link from here, so the page shows that file
 * itself, unless its host opens links. Any other kind of address stays text.
 *
 * @param {App} app
 * @param {string} url
 * @param {Child} label
 * @param {string} [quote] The passage that the reader is after.
 */
export function link({ host: { openLink }, reader }, url, label, quote) {
  if (!/^(https?|file):/i.test(url)) return h("span", {}, label);
  if (!openLink && /^file:/i.test(url))
    return h("button.link", { type: "button", onclick: () => reader.open(url, quote) }, label);
  /** @param {MouseEvent} event */
  const handOver = (event) => {
    event.preventDefault();
    event.stopPropagation(); // An editor's frame would open it a second time.
    openLink?.(url, quote);
  };
  return h(
    "a",
    { href: url, title: url, target: "_blank", rel: "noopener noreferrer", onclick: openLink && handOver },
    label,
  );
}

/**
 * The bar at the top of a screen or a pane.
 *
 * @param {App} app
 * @param {string} title
 * @param {Children} tools
 */
export function titleBar(app, title, ...tools) {
  const isWaiting = [...app.conversations.values()].some(
    (chat) => chat.questions.length && !app.isInFront(chat),
  );
  return h(
    "header.title-bar",
    {},
    iconButton("menu", "Chats and settings", () => app.toggleMenu(), {
      class: `quiet narrow-only ${isWaiting ? "flagged" : ""}`,
    }),
    h("h1", { dir: "auto" }, title),
    tools,
  );
}

/** @param {() => unknown} action */
export function onSubmit(action) {
  return (/** @type {Event} */ event) => {
    event.preventDefault();
    action();
  };
}

/** @param {string} timestamp */
export function dateAndTime(timestamp) {
  return DATE_AND_TIME.format(new Date(timestamp));
}

/** @param {number} ms */
export function duration(ms) {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** The daemon's messages put commands and keys between backticks. @param {string} text */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}
