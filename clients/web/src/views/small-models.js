import { focus, h } from "../dom.js";
import { FieldError } from "../state/form.js";
import { notice, outcomeRegion, progress } from "./notices.js";
import { troubleNotice } from "./setting-outcomes.js";
import { cardHead, submitButton } from "./setting-widgets.js";
import { badge, button, field, onSubmit } from "./widgets.js";

/** @import { CheckerStatus } from "../../../js/src/protocol.js" */
/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Task } from "../state/task.js" */

/** @typedef {"checker" | "embedder"} Role */

export const ABOUT_MEANING =
  "People rarely ask in a manual's own words. A small model can find the passage all the same.";

const WORDS = {
  checker: {
    title: "Inference model",
    on: "Words are compared, and then the model is asked.",
    label: "Its folder",
    placeholder: "~/models/nli",
    hint: "With `model.onnx`, `tokenizer.json` and `config.json`. `sidecar model pull --checker` downloads one.",
    missing: "Enter the folder of an inference model.",
    proof: "It works. It judged a test sentence.",
  },
  embedder: {
    title: "Embedding model",
    on: "Words and meaning are compared. Each folder's card shows its progress.",
    label: "The model's files",
    placeholder: "~/models/minilm",
    hint: "A folder with `model.onnx` and `tokenizer.json`.",
    missing: "Enter the folder of an embedding model.",
    proof: "It works. It read a test sentence.",
  },
};

/** The inference model that checks citations. @param {App} app */
export function checkerSection(app) {
  return folderCard(app, "checker");
}

/** The embedding model that ranks by meaning. @param {App} app */
export function embedderSection(app) {
  const { ok, offer } = app.config.embedder.result ?? {};
  const pull = () => button("Download and turn on", () => pullEmbedder(app), { class: "primary" });
  return folderCard(app, "embedder", !ok && offer && [h("p", {}, offer), h("div.actions", {}, pull())]);
}

/**
 * The step of set-up that offers the embedding model.
 *
 * @param {App} app
 * @param {() => void} next
 * @param {Child} back
 */
export function embedderOffer(app, next, back) {
  const task = app.settings.task("embedder");
  const accept = async () => (await pullEmbedder(app)) && next();
  return [
    h("p", {}, app.config.embedder.result?.offer),
    h(
      "div.actions",
      {},
      button("Download and continue", accept, { class: "primary", off: task.busy }),
      button("Not now", next, { class: "quiet" }),
      back,
    ),
    outcomeRegion(
      task.busy
        ? progress("Downloading…")
        : (troubleNotice(app, "error", task.error) ?? troubleNotice(app, "warning", task.result)),
    ),
  ];
}

/** Resolves to true once it works. @param {App} app */
async function pullEmbedder({ settings, config }) {
  const task = settings.task("embedder");
  if (task.busy) return false;
  settings.typedFolders.delete("embedder");
  return (await task.restart(() => config.pullEmbedder())) && task.result.ok;
}

/**
 * @param {App} app
 * @param {Role} role
 * @param {Child} [offer]
 */
function folderCard(app, role, offer) {
  const { settings, config } = app;
  const words = WORDS[role];
  const saved = config[role].result;
  /** @type {Task<CheckerStatus | undefined>} */
  const task = settings.task(role);
  // Saving runs the model, which proves more than that its files are there.
  const tried = task.result?.path === saved?.path ? task.result : undefined;
  const status = saved?.ok ? (tried ?? saved) : saved;
  const path = settings.typedFolders.get(role) ?? saved?.path ?? "";
  const save = () =>
    task.busy ||
    task.restart(async () => {
      if (!path.trim()) throw new FieldError("path", words.missing);
      const outcome = await config.save(`${role}/save`, { path: path.trim() });
      settings.typedFolders.delete(role);
      return outcome;
    });
  const turnOff = async () => {
    if (!(await settings.save(task, `${role}/remove`, {}))) return;
    settings.typedFolders.set(role, path); // So that it is easy to turn on again.
    focus(`${role}-path`);
  };
  const state = status?.ok
    ? badge("On", "success")
    : status?.path
      ? badge("Not working", "warning")
      : badge("Off");
  return h(
    "form.card",
    { "aria-label": words.title, onsubmit: onSubmit(save) },
    cardHead(words.title, state, [status?.ok ? words.on : "Only words are compared."]),
    offer,
    field(`${role}-path`, words.label, {
      placeholder: words.placeholder,
      hint: words.hint,
      value: path,
      oninput: (event) => settings.typedFolders.set(role, event.target.value),
    }),
    h(
      "div.actions",
      {},
      submitButton("Save and test", task.busy),
      saved?.path && button("Turn off", turnOff, { class: "quiet", off: task.busy }),
    ),
    outcomeRegion(
      task.busy
        ? progress("Working…")
        : (troubleNotice(app, "error", task.error) ??
            troubleNotice(app, "warning", status) ??
            (tried?.ok && notice("success", { message: words.proof }))),
    ),
  );
}
