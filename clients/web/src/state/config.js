import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */

/** @typedef {"snippets" | "ask" | "always"} Reading */

/** The id of the config file's `[model]`, which is the default unless another was made so. */
export const DEFAULT_MODEL = "default";

/** What the daemon last said of its settings. Screens show only this, never what was merely asked for. */
export class Config {
  #client;
  /** @type {Task<P.ConfigInfo>} */
  info = new Task();
  /** @type {Task<P.ProviderList>} */
  providers = new Task();
  /** @type {Task<P.ModelList>} */
  models = new Task();
  /** @type {Task<P.PermissionList>} */
  permissions = new Task();
  /** @type {Task<P.CheckerStatus>} */
  checker = new Task();
  /** @type {Task<P.EmbedderStatus>} */
  embedder = new Task();
  /** @type {Task<P.TokenList>} */
  tokens = new Task();
  /** @type {Promise<unknown> | undefined} */
  #newestRead;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  get error() {
    return this.info.error ?? this.providers.error ?? this.models.error ?? this.permissions.error;
  }

  get hasNoProvider() {
    return this.providers.result?.providers.length === 0;
  }

  get hasNoModel() {
    return this.models.result?.models.length === 0;
  }

  /** The model of a chat that names none. */
  get defaultModel() {
    return this.model(this.models.result?.default ?? "");
  }

  /** What menus call a model. `default` would mislead once another is the default. @param {string} id */
  modelLabel(id) {
    const { name, baseUrl } = (id === DEFAULT_MODEL && this.model(id)) || {};
    return name ?? baseUrl ?? id;
  }

  /** @returns {Reading} */
  get reading() {
    const grant = this.permissions.result?.grants.find(
      ({ action, origin, sessionId }) => action === "web.read" && origin === "*" && !sessionId,
    );
    if (this.info.result?.read !== "on" || grant?.state === "denied") return "snippets";
    return grant ? "always" : "ask";
  }

  /** Resolves once the newest read has ended, since the replies to an older one are dropped. */
  async refresh() {
    this.#newestRead = Promise.all([
      this.info.run(() => this.#client.request("config/get", {})),
      this.providers.run(() => this.#client.request("provider/list", {})),
      this.models.run(() => this.#client.request("model/list", {})),
      this.permissions.run(() => this.#client.request("permission/list", {})),
      this.checker.run(() => this.#client.request("checker/status", {})),
      this.embedder.run(() => this.#client.request("embedder/status", {})),
      this.tokens.run(() => this.#client.request("token/list", {})),
    ]);
    let awaited;
    while (awaited !== this.#newestRead) await (awaited = this.#newestRead);
  }

  /**
   * Makes a change, then reads again: a reply could be older than a change made elsewhere.
   *
   * @template {keyof P.Requests} M
   * @param {M} method
   * @param {P.Requests[M]["params"]} params
   */
  async save(method, params) {
    const reply = await this.#client.request(method, params);
    await this.refresh();
    return reply;
  }

  async pullEmbedder() {
    return this.save("embedder/save", await this.#client.request("embedder/pull", {}));
  }

  /** @param {string} name */
  provider(name) {
    return this.providers.result?.providers.find((provider) => provider.name === name);
  }

  /**
   * The providers that a search would go to, by the daemon's rule: under "single", only a vendor that has no
   * key is passed over.
   *
   * @param {P.Settings} [settings] A chat's, which outrank the defaults.
   */
  recipients(settings = {}) {
    const { strategy, order = [], default: first } = this.providers.result ?? {};
    /** @param {(string | undefined)[]} names */
    const named = (names) => names.flatMap((name) => this.provider(name ?? "") ?? []);
    if (settings.provider) return named([settings.provider]);
    if ((settings.strategy ?? strategy) !== "single") return named(order);
    const next = named([first, ...order]).find(({ kind, reason }) => kind !== "api" || reason !== "no_key");
    return named([next?.name ?? first]);
  }

  /** @param {string} id */
  model(id) {
    return this.models.result?.models.find((model) => model.id === id);
  }

  /** @param {{ kind: string, vendor?: string }} provider */
  vendorOf({ kind, vendor }) {
    return this.info.result?.vendors.find((other) => other.kind === kind && other.vendor === vendor);
  }
}
