import { h } from "../dom.js";
import { dropSecretBox, formField, formFrame, moreOptions } from "./form.js";
import { notice } from "./notices.js";
import { checkbox } from "./setting-widgets.js";
import { choiceCard, link } from "./widgets.js";

/** @import { App } from "../state/app.js" */
/** @import { Field, ProviderForm } from "../state/provider-form.js" */
/** @import { Exits } from "./form.js" */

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
    label: "Login",
    type: "password",
    hint: "As `user:password`, if the instance asks for basic authentication.",
  },
  caFile: { label: "CA file", hint: "The path of a private certificate authority to trust as well." },
};

/**
 * @param {App} app
 * @param {ProviderForm} form
 * @param {Exits} exits
 */
export function providerForm(app, form, exits) {
  const { vendor } = form;
  const choices = h(
    "div.choices.compact",
    { role: "radiogroup", "aria-label": "Search provider" },
    app.config.info.result?.vendors.map((choice) =>
      choiceCard(choice.label, KINDS[choice.kind] ?? "", {
        name: "vendor",
        checked: choice === vendor,
        onchange: () => form.choose(choice),
      }),
    ),
  );
  // The choices stand in the same place in both, so that the keyboard keeps its focus.
  if (vendor)
    return formFrame(
      app,
      form,
      { ...exits, label: "Provider", section: "providers" },
      choices,
      inputs(app, form),
    );
  const props = { id: form.id, tabindex: -1, "aria-label": "Provider" };
  return h("form.form", props, [choices], h("div.actions", {}, exits.otherWays));
}

/**
 * @param {App} app
 * @param {ProviderForm} form
 */
function inputs(app, form) {
  const { saved, keepsVendor } = form;
  const { needs = [], helpUrl, label, kind } = form.vendor ?? {};
  /** @param {Field} name */
  const input = (name) => {
    const { label, ...props } = FIELDS[name];
    const mayBeKept = props.type === "password" && form.keepsSecret;
    if (mayBeKept) props.placeholder = "Leave empty to keep what is stored";
    if (name === "baseUrl")
      props.placeholder = kind === "self_hosted" ? "https://searx.example.org" : "The vendor's own";
    if (name === "basicAuth" && form.dropsSecret) return undefined;
    return formField(form, name, label, { ...props, required: needs.includes(name) && !mayBeKept });
  };
  const name = !keepsVendor && formField(form, "name", "Name", { hint: "What receipts call it." });
  const list = app.config.providers.result;
  return [
    saved && !keepsVendor && [replacementWarning(app, form), name],
    form.fields.filter((name) => needs.includes(name)).map(input),
    helpUrl &&
      h(
        "p.hint.help",
        {},
        link(app, helpUrl, needs.includes("key") ? `Get a key from ${label}` : `About ${label}`),
      ),
    keepsVendor && saved?.hasLogin && dropSecretBox(form, "login"),
    moreOptions(!saved && name, form.fields.filter((name) => !needs.includes(name)).map(input)),
    !saved &&
      list?.default !== undefined &&
      list.strategy === "single" &&
      checkbox("Make it the default", form.makeDefault, (isChecked) => (form.makeDefault = isChecked)),
  ];
}

/**
 * @param {App} app
 * @param {ProviderForm} form
 */
function replacementWarning({ config }, { saved, vendor }) {
  if (!saved) return undefined;
  const secret = saved.hasLogin ? "login" : saved.kind === "api" && "key";
  return notice("warning", {
    message:
      `Saving replaces ${config.vendorOf(saved)?.label ?? saved.name} with ${vendor?.label}` +
      (secret ? `, and erases the ${secret} stored for ${saved.name}.` : "."),
    fix: "To have both, use “Add a provider” in Settings instead.",
  });
}
