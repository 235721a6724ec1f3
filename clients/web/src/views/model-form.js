import { h } from "../dom.js";
import { formEnd } from "./form-end.js";
import { choiceCard, field, onSubmit } from "./widgets.js";

/** @import { Child, Props } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { ModelForm } from "../state/model-form.js" */

/**
 * @param {App} app
 * @param {ModelForm} form
 * @param {string} saveLabel
 * @param {() => void} onSaved
 * @param {Child} otherWay
 */
export function modelForm(app, form, saveLabel, onSaved, otherWay) {
  const save = async () => !form.saving.busy && (await form.save()) && onSaved();

  /** @type {(source: string, label: string, about: string) => Child} */
  const choice = (source, label, about) => {
    const onchange = () => {
      form.source = source;
      form.edited();
    };
    return choiceCard(label, about, { name: "model-source", checked: form.source === source, onchange });
  };

  /** @type {(name: keyof ModelForm["values"], label: string, props: Props) => Child} */
  const input = (name, label, props) => {
    /** @param {{ target: HTMLInputElement }} event */
    const oninput = ({ target }) => {
      form.values[name] = target.value;
      form.edited();
    };
    return field(`model-${name}`, label, { ...props, value: form.values[name], oninput });
  };

  return h(
    "form.form",
    { id: "model-form", tabindex: -1, "aria-label": "Model", onsubmit: onSubmit(save) },
    h(
      "div.choices",
      { role: "radiogroup", "aria-label": "Kind of model" },
      choice("endpoint", "Endpoint", "Ollama, or any OpenAI-compatible API"),
      choice("file", "Local file", "A GGUF model, run by Sidecar"),
    ),
    form.source === "file"
      ? input("path", "Model file", {
          required: true,
          placeholder: "~/models/small.gguf",
          hint: "`sidecar model pull` downloads one.",
        })
      : [
          input("baseUrl", "Endpoint address", { required: true, placeholder: "http://127.0.0.1:11434/v1" }),
          input("key", "API key", {
            type: "password",
            hint: "Only if the endpoint needs one. Empty keeps what is stored.",
          }),
          input("name", "Model name", {
            required: true,
            list: "model-names",
            hint: form.names.length
              ? `It offers ${form.names.slice(0, 8).join(", ")}.`
              : "Test the connection to see what it offers.",
          }),
          h(
            "datalist",
            { id: "model-names" },
            form.names.map((value) => h("option", { value })),
          ),
        ],
    h(
      "details",
      {},
      h("summary", {}, "More options"),
      h(
        "div.form",
        {},
        input("context", "Context window", { inputmode: "numeric", pattern: "[0-9]*", hint: "In tokens." }),
      ),
    ),
    formEnd(app, form, saveLabel, otherWay),
  );
}
