import { h } from "../dom.js";
import { notice, outcomeRegion } from "./notices.js";
import { troubleNotice } from "./setting-outcomes.js";
import { checkbox } from "./setting-widgets.js";
import { badge, button, onSubmit, select } from "./widgets.js";

/** @import { RuleInfo } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Row, State, Subject } from "../state/grants.js" */

/** @type {Record<string, string>} */
const ACTIONS = { "web.search": "Search", "net.fetch": "Read pages", "web.read": "Read search results" };
/** @type {Record<string, string>} */
const FILES = { user: "your config file", project: "the project's file", org: "your organisation" };
/** @type {Record<string, [label: string, tone?: string]>} */
const VERDICTS = {
  granted: ["Allowed", "success"],
  allow: ["Allowed", "success"],
  denied: ["Denied", "error"],
  deny: ["Denied", "error"],
  ask: ["Asks"],
};

/** @param {App} app */
export function permissionsSection(app) {
  const { rows, saving } = app.settings.grants;
  const rules = app.config.permissions.result?.rules ?? [];
  const isRuled = (/** @type {Row} */ row) => rules.some((rule) => rule.action === row.subject.action);
  // The form comes first and new rows last, so that adding one moves no button.
  return [
    grantForm(app),
    rows.length + rules.length > 0 &&
      h(
        "ul.rows.grants",
        {},
        rules.map(ruleRow),
        rows.map((row) => grantRow(app, row, isRuled(row))),
      ),
    outcomeRegion(
      troubleNotice(app, "error", saving.error),
      saving.result && notice("success", { message: saving.result }),
    ),
  ];
}

/** The grant that a program needs, since it cannot show a permission prompt. @param {App} app */
export function standingGrant(app) {
  const { settings } = app;
  const rows = settings.grants.searches;
  if (!rows.length) return undefined;
  const names = rows.map(({ subject }) => titleOf(app, subject)).join(", ");
  return [
    checkbox(
      `Let models search ${names} without asking`,
      rows.every(({ state }) => state === "granted"),
      (isChecked) => settings.allowSearches(isChecked),
      {
        hint:
          "API callers and many MCP hosts cannot ask you, so their searches are refused without this. " +
          "It covers your chats too.",
      },
    ),
    troubleNotice(app, "error", settings.task("searches").error),
  ];
}

/**
 * A provider's origin goes by the provider's name.
 *
 * @param {App} app
 * @param {Subject} subject
 */
function titleOf({ config }, { action, origin }) {
  if (origin === "*") return "Every site";
  const there = config.providers.result?.providers.filter((provider) => provider.origin === origin);
  return (action === "web.search" && there?.map(({ name }) => name).join(", ")) || origin;
}

/**
 * Both buttons are always there, and each does one thing, so a second press changes nothing.
 *
 * @param {App} app
 * @param {Row} row
 * @param {boolean} mayBeRuled Whether a rule could decide instead, so that "Asks" might be untrue.
 */
function grantRow(app, { key, subject, state, wasDenied }, mayBeRuled) {
  const { grants } = app.settings;
  const { action, origin, sessionId } = subject;
  const title = titleOf(app, subject);
  /** @type {(label: string, next: State) => ReturnType<typeof h>} */
  const setter = (label, next) =>
    button(label, () => grants.saving.restart(async () => void (await grants.set(subject, next))), {
      "aria-label": `${label} ${title}`,
      off: state === next,
    });
  return h(
    "li",
    { key },
    h(
      "div",
      {},
      h(
        "p.name",
        {},
        title,
        state === "ask" && mayBeRuled ? badge("No grant") : badge(...(VERDICTS[state] ?? [state])),
      ),
      h(
        "p.hint",
        {},
        ACTIONS[action] ?? action,
        title !== origin && origin !== "*" && ` at ${origin}`,
        sessionId && `, in “${app.titleOf(sessionId)}” only`,
      ),
    ),
    h("div.actions", {}, setter("Allow", "granted"), setter(wasDenied ? "Forget" : "Revoke", "ask")),
  );
}

/** @param {RuleInfo} rule */
function ruleRow({ action, host, decision, file, ignored }) {
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("p", {}, host ?? "Any address"),
      h("p.hint", {}, `${ACTIONS[action] ?? action}: a rule from ${FILES[file] ?? file}`),
    ),
    ignored ? badge("Ignored: not trusted", "warning") : badge(...(VERDICTS[decision] ?? [decision])),
  );
}

/** @param {App} app */
function grantForm({ settings: { grants } }) {
  const { wholeSite, saving } = grants;
  /** @param {"granted" | "denied"} [state] */
  const add = (state) => saving.busy || grants.add(state);
  return h(
    "form.inline",
    { "aria-label": "Add a permission", onsubmit: onSubmit(() => add()) },
    select(grants.action, Object.entries(ACTIONS), (action) => (grants.action = action), {
      "aria-label": "Action",
    }),
    h("input", {
      type: "text",
      "aria-label": "Site",
      "aria-describedby": "grant-scope",
      placeholder: "https://docs.example.org",
      spellcheck: "false",
      value: grants.site,
      oninput: (event) => {
        grants.site = event.target.value;
        if (!saving.busy) saving.clear();
      },
    }),
    // Neither submits, since Enter in the field would count as a press of the first.
    button("Allow", () => add("granted")),
    button("Deny", () => add("denied")),
    h(
      "p.hint.scope",
      { id: "grant-scope", "aria-live": "polite", class: wholeSite && "warning" },
      wholeSite
        ? `This would cover all of ${wholeSite}, not only that page.`
        : "A permission covers a whole site.",
    ),
  );
}
