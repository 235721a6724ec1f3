// What other programs need in order to use Sidecar: a token, an address, and leave to search.

import { focus, h } from "../dom.js";
import { standingGrant } from "./permissions.js";
import { troubleNotice } from "./setting-outcomes.js";
import { cardHead, removal, submitButton } from "./setting-widgets.js";
import { button, copyButton, field, onSubmit, withCode } from "./widgets.js";

/** @import { TokenInfo } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */

const ROUTES = [
  ["OpenAI-compatible API", "/v1"],
  ["SearXNG-compatible search", "/search"],
  ["MCP over HTTP", "/mcp"],
];

/** @param {App} app */
export function programsSection(app) {
  const { result, error } = app.config.tokens;
  return [
    standingGrant(app),
    addresses(app),
    h(
      "ul.cards",
      { "aria-label": "Tokens" },
      result?.tokens.map((token) => tokenCard(app, token)),
    ),
    error?.reason === "storage" ? troubleNotice(app, "error", error) : tokenForm(app),
  ];
}

/** @param {App} app */
function addresses(app) {
  const { apiOrigin } = app.host;
  if (!apiOrigin)
    return h(
      "p.hint",
      {},
      withCode("For the addresses to give a program, open these settings with `sidecar ui`."),
    );
  return h(
    "ul.rows",
    { "aria-label": "Addresses" },
    ROUTES.map(([label, path]) =>
      h(
        "li",
        {},
        h("div", {}, h("p", {}, apiOrigin + path), h("p.hint", {}, label)),
        copyButton(app, `Copy the address of ${path}`, apiOrigin + path),
      ),
    ),
  );
}

/**
 * @param {App} app
 * @param {TokenInfo} info
 */
function tokenCard(app, { name, created }) {
  const { settings } = app;
  const task = settings.task(`token ${name}`);
  const token = settings.newToken?.name === name && settings.newToken.token;
  const { opener, question } = removal(
    app,
    {
      verb: "Revoke",
      name,
      place: `token ${name}`,
      cost: "A program that uses it is cut off at once.",
      next: "token-name",
    },
    () => settings.save(task, "token/revoke", { name }),
  );
  const hide = () => {
    settings.newToken = undefined;
    focus("token-name");
  };
  const day = new Date(created).toLocaleDateString("en", { dateStyle: "medium" });
  return h(
    "li.card",
    { key: name, "aria-label": name },
    h("div.beside", {}, cardHead(name, undefined, [`Token, created ${day}`]), opener),
    token && [
      h(
        "div.beside.new-token",
        { id: "new-token", tabindex: -1, role: "group", "aria-label": "New token" },
        h("code", {}, token),
        copyButton(app, "Copy the token", token),
      ),
      h(
        "div.beside",
        {},
        h(
          "p.hint",
          {},
          "Copy it now: it is not shown again. Give it to the program as its API key or password, with an address above.",
        ),
        button("Done", hide),
      ),
    ],
    question,
    troubleNotice(app, "error", task.error),
  );
}

/** @param {App} app */
function tokenForm(app) {
  const { settings } = app;
  const task = settings.task("new token");
  const create = async () => {
    if (!task.busy && (await settings.createToken())) focus("new-token");
  };
  return [
    h(
      "form.inline",
      { "aria-label": "Create a token", onsubmit: onSubmit(create) },
      field("token-name", "New token for", {
        placeholder: "open-webui",
        value: settings.tokenName,
        oninput: (event) => {
          settings.tokenName = event.target.value;
          task.error = undefined;
        },
      }),
      submitButton("Create a token", task.busy),
    ),
    troubleNotice(app, "error", task.error),
  ];
}
