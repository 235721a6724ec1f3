import { focus, h } from "../dom.js";
import { cardList } from "./cards.js";
import { providerForm } from "./provider-form.js";
import { toField } from "./remedies.js";
import { outcome } from "./setting-outcomes.js";
import { cardHead, removal } from "./setting-widgets.js";
import { badge, button, count } from "./widgets.js";

/** @import { ProviderInfo, ProviderList } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Card } from "./cards.js" */

/** @param {App} app */
export function providersSection(app) {
  const { settings } = app;
  const list = app.config.providers.result;
  return cardList("provider", list?.providers.map((provider) => providerCard(app, provider, list)) ?? [], {
    open: settings.providerForms,
    edit: (name) => settings.editProvider(name),
    view: (form, exits) => providerForm(app, form, exits),
  });
}

/**
 * @param {App} app
 * @param {ProviderInfo} provider
 * @param {ProviderList} list
 * @returns {Card}
 */
function providerCard(app, provider, list) {
  const { settings, config } = app;
  const { name, available, baseUrl, origin, path, hasLogin } = provider;
  const { task, test } = settings.providerCard(provider);
  const cost = provider.kind === "api" || hasLogin ? "The key or login stored for it is erased." : "";
  const { opener, question } = removal(
    app,
    { verb: "Remove", name, place: `provider ${name}`, cost, next: "provider-add" },
    () => settings.save(task, "provider/remove", { name }),
  );
  return {
    name,
    head: cardHead(
      name,
      [roleBadge(name, list), !available && badge("Unavailable", "warning")],
      [config.vendorOf(provider)?.label, path ?? baseUrl ?? origin, hasLogin && "with a login"],
      folderState(provider),
    ),
    body: (edit, editId) => {
      const makeDefault = async () => {
        if (await settings.save(task, "search/configure", { default: name })) focus(editId);
      };
      return [
        h(
          "div.actions",
          {},
          button("Change provider or key", edit, { id: editId }),
          button("Test connection", test, { off: task.busy }),
          opener,
          // Last, so that no button takes its place when it goes.
          list.strategy === "single" &&
            list.default !== name &&
            button("Make default", makeDefault, { class: "quiet", off: task.busy }),
        ),
        question,
        outcome(app, task, { standing: provider, control: toField("providers", edit) }),
      ];
    },
  };
}

/**
 * Only the strategy "Single" has a default. The others have an order.
 *
 * @param {string} name
 * @param {ProviderList} list
 */
function roleBadge(name, list) {
  if (list.strategy === "single") return list.default === name && badge("Default", "success");
  if (!list.order.includes(name)) return badge("Left out");
  return list.strategy === "fallback" && list.order[0] === name && badge("Tried first", "success");
}

/** @param {number | undefined} files */
function indexState(files) {
  if (files === undefined) return "Its index is brought up to date at the next search or test.";
  return files
    ? `Indexing is finished: ${count(files, "file")} checked`
    : "No document that Sidecar can read was found in it.";
}

/** How far a folder's index is, and which files are not in it. @param {ProviderInfo} provider */
function folderState({ kind, available, files, indexing, vectors, skipped = [] }) {
  return [
    kind === "folder" && available && !indexing && h("p.hint", {}, indexState(files)),
    indexing &&
      h(
        "label.hint",
        {},
        h("progress", { value: indexing.done, max: indexing.total }),
        ` Indexing: ${indexing.done} of ${count(indexing.total, "file")}`,
      ),
    !indexing &&
      vectors &&
      h(
        "label.hint",
        {},
        h("progress", vectors.total ? { value: vectors.done, max: vectors.total } : {}),
        " Preparing for search by meaning",
        vectors.total > 0 && `: ${vectors.done} of ${count(vectors.total, "passage")}`,
      ),
    skipped.map(({ cause, count: files, examples }) => {
      const more = files > examples.length ? ` and ${files - examples.length} more` : "";
      return h("p.hint", {}, `Skipped ${examples.join(", ")}${more}: ${cause}`);
    }),
  ];
}
