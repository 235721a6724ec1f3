import { h } from "../dom.js";
import { formEnd } from "./form-end.js";
import { choiceCard, field, link, onSubmit } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Field, ProviderForm } from "../state/provider-form.js" */

/** @type {Record<string, string>} */
const KINDS = {
  self_hosted: "Your own instance",
  api: "Needs a key",
  scrape: "No key; can be blocked",
  folder: "Your files, offline",
};

/** @type {Record<Field, { label: string, hint?: string, placeholder?: string, type?: string }>} */
const FIELDS = {
  baseUrl: { label: "Address" },
  path: {
    label: "Folder",
    placeholder: "~/manuals",
    hint: "Markdown, text, reST, HTML and PDF files are searched.",
  },
  exclude: {
    label: "Leave out",
    placeholder: "drafts/, *.old.md",
    hint: "Patterns as in a `.gitignore`, with commas between them.",
  },
  key: { label: "API key", type: "password" },
  basicAuth: {
    label: "Basic authentication",
    type: "password",
    hint: "As `user:password`, if the instance asks for one.",
  },
  caFile: { label: "CA file", hint: "The path of a private certificate authority to trust as well." },
};

/**
 * @param {App} app
 * @param {ProviderForm} form
 * @param {string} saveLabel
 * @param {() => void} onSaved
 * @param {Child} otherWay
 */
export function providerForm(app, form, saveLabel, onSaved, otherWay) {
  const { vendor } = form;
  const save = async () => !form.saving.busy && (await form.save()) && onSaved();
  return h(
    "form.form",
    { id: "provider-form", tabindex: -1, "aria-label": "Provider", onsubmit: onSubmit(save) },
    h(
      "div.choices.compact",
      { role: "radiogroup", "aria-label": "Search provider" },
      app.config.info.result?.vendors.map((choice) =>
        choiceCard(choice.label, KINDS[choice.kind] ?? "", {
          name: "vendor",
          checked: choice === vendor,
          onchange: () => form.choose(choice),
        }),
      ),
    ),
    vendor ? [inputs(app, form), formEnd(app, form, saveLabel, otherWay)] : h("div.actions", {}, otherWay),
  );
}

/**
 * @param {App} app
 * @param {ProviderForm} form
 */
function inputs(app, form) {
  const { needs = [], helpUrl, label, kind } = form.vendor ?? {};
  /** @param {Field} name */
  const input = (name) => {
    const { label, ...props } = FIELDS[name];
    const mayBeKept = props.type === "password" && form.keepsVendor && form.saved?.available;
    if (mayBeKept) props.placeholder = "Leave empty to keep what is stored";
    if (name === "baseUrl")
      props.placeholder = kind === "self_hosted" ? "https://searx.example.org" : "The vendor's own";
    /** @param {{ target: HTMLInputElement }} event */
    const oninput = ({ target }) => {
      form.values[name] = target.value;
      form.edited();
    };
    return field(`provider-${name}`, label, {
      ...props,
      required: needs.includes(name) && !mayBeKept,
      value: form.values[name],
      oninput,
    });
  };
  const optional = form.fields.filter((name) => !needs.includes(name));
  const hasDefault = app.config.providers.result?.default !== undefined;
  return [
    form.fields.filter((name) => needs.includes(name)).map(input),
    helpUrl &&
      h(
        "p.hint",
        {},
        link(app, helpUrl, needs.includes("key") ? `Get a key from ${label}` : `About ${label}`),
      ),
    (optional.length > 0 || !form.saved) &&
      h(
        "details",
        {},
        h("summary", {}, "More options"),
        h(
          "div.form",
          {},
          !form.saved &&
            field("provider-name", "Name", {
              hint: "What receipts call it.",
              value: form.name,
              oninput: (event) => (form.name = event.target.value),
            }),
          optional.map(input),
        ),
      ),
    !form.saved &&
      hasDefault &&
      h(
        "label.check",
        {},
        h("input", {
          type: "checkbox",
          checked: form.makeDefault,
          onchange: (event) => (form.makeDefault = event.target.checked),
        }),
        "Make it the default",
      ),
  ];
}
