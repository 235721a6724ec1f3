import { h, redraw } from "../dom.js";
import { notice } from "./notices.js";
import { badge, button, onSubmit, select } from "./widgets.js";

/** @import { Grant, RuleInfo, SetPermissionParams } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */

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
  const { grants = [], rules = [] } = app.config.permissions.result ?? {};
  const origins = new Set(app.config.providers.result?.providers.flatMap(({ origin }) => origin ?? []));
  const isAbout = (/** @type {Grant} */ grant) =>
    grant.action === "web.search" && !grant.sessionId && origins.has(grant.origin);
  // Each provider has a row of its own that stays in place, granted or not.
  const rows = [
    ...[...origins].map(
      (origin) =>
        grants.find((grant) => isAbout(grant) && grant.origin === origin) ?? {
          action: /** @type {const} */ ("web.search"),
          origin,
          state: /** @type {const} */ ("ask"),
        },
    ),
    ...grants.filter((grant) => !isAbout(grant)),
  ];
  return [
    rows.length + rules.length > 0 &&
      h(
        "ul.rows",
        {},
        rows.map((row) =>
          grantRow(
            app,
            row,
            rules.some((rule) => rule.action === row.action),
          ),
        ),
        rules.map(ruleRow),
      ),
    grantForm(app),
    notice("error", app.settings.task("permissions").error),
  ];
}

/**
 * @param {App} app
 * @param {SetPermissionParams} grant
 * @param {boolean} mayBeRuled Whether a rule could decide instead, so that "Asks" might be untrue.
 */
function grantRow(app, grant, mayBeRuled) {
  const { action, origin, state, sessionId } = grant;
  const place = origin === "*" ? "Every site" : origin;
  const [label, next] =
    state === "ask" ? ["Allow", "granted"] : [state === "granted" ? "Revoke" : "Forget", "ask"];
  const change = () =>
    app.settings.save("permissions", "permission/set", {
      action,
      origin,
      sessionId,
      state: /** @type {typeof state} */ (next),
    });
  return h(
    "li",
    { key: `${action} ${origin} ${sessionId}` },
    h(
      "div",
      {},
      h("p", {}, place),
      h("p.hint", {}, ACTIONS[action] ?? action, sessionId && `, in “${app.titleOf(sessionId)}” only`),
    ),
    state === "ask" && mayBeRuled ? badge("No grant") : badge(...(VERDICTS[state] ?? [state])),
    button(label, change, { "aria-label": `${label} ${place}` }),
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
function grantForm({ settings }) {
  const { newGrant } = settings;
  /** @param {"granted" | "denied"} state */
  const set = async (state) => {
    const params = { action: newGrant.action, origin: newGrant.origin.trim(), state };
    if (await settings.save("permissions", "permission/set", params)) newGrant.origin = "";
    redraw();
  };
  return h(
    "form.inline",
    { "aria-label": "Add a permission", onsubmit: onSubmit(() => set("granted")) },
    select(newGrant.action, Object.entries(ACTIONS), (action) => (newGrant.action = action), {
      "aria-label": "Action",
    }),
    h("input", {
      type: "text",
      required: true,
      "aria-label": "Origin",
      placeholder: "https://docs.example.org",
      spellcheck: "false",
      value: newGrant.origin,
      oninput: (event) => (newGrant.origin = event.target.value),
    }),
    h("button.button", { type: "submit" }, "Allow"),
    button("Deny", () => set("denied")),
  );
}
