// What the views of a provider's form and a model's share.

import { h } from "../dom.js";
import { FieldError } from "../state/form.js";
import { toField } from "./remedies.js";
import { outcome } from "./setting-outcomes.js";
import { checkbox, focusField, submitButton } from "./setting-widgets.js";
import { button, field, onSubmit } from "./widgets.js";

/** @import { KeyStore } from "../../../js/src/protocol.js" */
/** @import { Child, Children, Props } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Form } from "../state/form.js" */
/** @import { Control } from "./setting-outcomes.js" */

/** @typedef {{ saveLabel: string, onSaved: () => unknown, otherWays: Child }} Exits */

/**
 * A form with its buttons and their outcome.
 *
 * @param {App} app
 * @param {Form} form
 * @param {Exits & { label: string, section: "providers" | "models" }} options
 * @param {Children} fields
 */
export function formFrame(app, form, { label, section, saveLabel, onSaved, otherWays }, ...fields) {
  const { attempt } = form;
  const showMistake = () => attempt.error instanceof FieldError && focusField(form, attempt.error.field);
  /** @param {KeyStore} [store] */
  const save = async (store) => ((await form.save(store)) ? onSaved() : showMistake());
  /** @type {Control} */
  const control = (remedy) => {
    if (attempt.error instanceof FieldError) return undefined;
    if (attempt.error?.reason === "keyring_unavailable") return keepInFile(app, () => save("file"));
    return toField(section, (name) => focusField(form, name))(remedy);
  };
  return h(
    "form.form",
    { id: form.id, tabindex: -1, novalidate: true, "aria-label": label, onsubmit: onSubmit(() => save()) },
    fields,
    h(
      "div.actions",
      {},
      submitButton(saveLabel, form.isSaving, { class: "primary" }),
      button("Test connection", () => form.test().then(showMistake), { off: attempt.busy }),
      otherWays,
    ),
    outcome(app, attempt, { busyText: form.isSaving ? "Saving…" : "Testing…", control }),
  );
}

/**
 * @param {Form} form
 * @param {string} name
 * @param {string} label
 * @param {Props & { hint?: string }} [props]
 */
export function formField(form, name, label, props = {}) {
  const { error } = form.attempt;
  return field(`${form.id}-${name}`, label, {
    ...props,
    "aria-invalid": (error instanceof FieldError && error.field === name) || undefined,
    value: form.value(name),
    oninput: (event) => form.set(name, event.target.value),
  });
}

/**
 * @param {Form} form
 * @param {"key" | "login"} secret
 */
export function dropSecretBox(form, secret) {
  return checkbox(`Stop sending a ${secret}, and erase it`, form.dropsSecret, (isChecked) => {
    form.dropsSecret = isChecked;
    form.edited();
  });
}

/** @param {Children} fields */
export function moreOptions(...fields) {
  return h("details", {}, h("summary", {}, "More options"), h("div.form", {}, fields));
}

/**
 * A keyring that does not answer cannot hand its keys over, so the user is told that they stay behind.
 *
 * @param {App} app
 * @param {() => unknown} action
 */
export function keepInFile({ config }, action) {
  const hasKeys =
    config.providers.result?.providers.some(({ reason }) => reason === "keyring_unavailable") ||
    config.models.result?.models.some(({ hasKey }) => hasKey);
  return [
    button("Keep keys in a private file", action),
    hasKeys && h("p.hint", {}, "Keys that are in the keyring now stay there, and must be entered again."),
  ];
}
