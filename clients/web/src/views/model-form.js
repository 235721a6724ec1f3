import { h } from "../dom.js";
import { dropSecretBox, formField, formFrame, moreOptions } from "./form.js";
import { notice } from "./notices.js";
import { checkbox } from "./setting-widgets.js";
import { choiceCard, select } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { ModelForm } from "../state/model-form.js" */
/** @import { Exits } from "./form.js" */

/**
 * @param {App} app
 * @param {ModelForm} form
 * @param {Exits} exits
 */
export function modelForm(app, form, exits) {
  /** @type {(source: string, label: string, about: string) => Child} */
  const choice = (source, label, about) =>
    choiceCard(label, about, {
      name: "model-source",
      checked: form.value("source") === source,
      onchange: () => form.set("source", source),
    });
  return formFrame(
    app,
    form,
    { ...exits, label: "Model", section: "models" },
    h(
      "div.choices",
      { role: "radiogroup", "aria-label": "Kind of model" },
      choice("server", "Endpoint", "Ollama, or any OpenAI-compatible API"),
      choice("file", "Local file", "A GGUF model, run by Sidecar"),
    ),
    form.isFile
      ? formField(form, "path", "Model file", {
          required: true,
          placeholder: "~/models/small.gguf",
          hint: "`sidecar model pull` downloads one.",
        })
      : serverFields(form),
    form.modelId === undefined &&
      formField(form, "id", "Name in chats", { hint: "What a chat's Model menu calls it." }),
    moreOptions(
      formField(form, "context", "Context window", {
        inputmode: "numeric",
        hint: "In tokens. Empty means what its server reports, or else 4,096.",
      }),
      formField(form, "maxTokens", "Longest answer", {
        inputmode: "numeric",
        hint: "In tokens, with any thinking. Empty means up to 4,096 on a server.",
      }),
      formField(form, "temperature", "Temperature", {
        inputmode: "decimal",
        hint: "From 0 to 2. Empty means 0 for an answer from sources.",
      }),
    ),
    form.saved &&
      !form.isSamePlace &&
      notice("info", {
        message:
          "The limits under “More options” start afresh for another server or file." +
          (form.saved.hasKey ? " Saving erases the old server's key." : ""),
      }),
  );
}

/** @param {ModelForm} form */
function serverFields(form) {
  const hasKey = form.isSamePlace && form.saved?.hasKey;
  return [
    formField(form, "baseUrl", "Endpoint address", {
      required: true,
      placeholder: "http://127.0.0.1:11434/v1",
      hint: "It usually ends in `/v1`. Ollama's is `http://127.0.0.1:11434/v1`.",
    }),
    form.isUnencrypted &&
      checkbox(
        "Allow unencrypted http",
        form.value("allowHttp") === "true",
        (isChecked) => form.set("allowHttp", String(isChecked)),
        { hint: "For a private network only. Anyone on it can read your chats and this server's key." },
      ),
    !(hasKey && form.dropsSecret) &&
      formField(form, "key", "API key", {
        type: "password",
        placeholder: hasKey ? "Leave empty to keep what is stored" : undefined,
        hint: "Only if the server needs one.",
      }),
    hasKey && dropSecretBox(form, "key"),
    formField(form, "name", "Model name", {
      hint: form.names.length ? undefined : "Test the connection to choose from what the server offers.",
    }),
    form.names.length > 0 && offered(form),
  ];
}

/** @param {ModelForm} form */
function offered(form) {
  const id = `${form.id}-offered`;
  const names = [...new Set(form.names)];
  const chosen = names.find((name) => name === form.value("name").trim());
  const options = [...(chosen ? [] : [["", "Choose one"]]), ...names.map((name) => [name, name])];
  return h(
    "div.field",
    {},
    h("label", { for: id }, "Offered by the server"),
    select(chosen ?? "", options, (name) => form.set("name", name), { id }),
  );
}
