import { DEFAULT_MODEL } from "./config.js";
import { Grants } from "./grants.js";
import { ModelForm } from "./model-form.js";
import { ProviderForm } from "./provider-form.js";
import { Setup } from "./setup.js";
import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config, Reading } from "./config.js" */

/** What the user is in the middle of on the settings and set-up screens. */
export class SettingsState {
  #client;
  #config;
  /** @type {Map<string, Task<any>>} */
  #tasks = new Map();
  /** @type {Map<string | undefined, ProviderForm>} The open forms by provider. A new one's has no name. */
  providerForms = new Map();
  /** @type {Map<string | undefined, ModelForm>} The same, by the model's id. */
  modelForms = new Map();
  /** @type {string | undefined} The place whose removal is waiting to be confirmed. */
  removing;
  /** @type {Map<string, string>} What was typed over the saved folder of the checker or the embedder. */
  typedFolders = new Map();
  tokenName = "";
  /** @type {{ name: string, token: string } | undefined} The daemon will not tell it again. */
  newToken;
  /** @type {Task<P.KeyStoreStatus>} Read only for the settings screen, since asking may wake a keyring. */
  keyStore = new Task();

  /**
   * @param {Client} client
   * @param {Config} config
   */
  constructor(client, config) {
    this.#client = client;
    this.#config = config;
    this.grants = new Grants(config);
    this.setup = new Setup(client, config);
  }

  /**
   * The task whose progress and outcome are shown at `place`.
   *
   * @param {string} place
   */
  task(place) {
    const task = this.#tasks.get(place) ?? new Task();
    this.#tasks.set(place, task);
    return task;
  }

  /** @param {P.ProviderInfo} provider */
  providerCard(provider) {
    const { name } = provider;
    const progress = { files: undefined, indexing: undefined, vectors: undefined, skipped: undefined };
    const test = () => this.#client.request("provider/test", { name });
    const card = this.#card(`provider ${name}`, { ...provider, ...progress }, test);
    // The folder was empty when it was tested, and is no longer.
    if (provider.available && provider.files && card.task.result?.reason === "invalid_config")
      card.task.result = undefined;
    return card;
  }

  /** @param {P.ModelStatus} model */
  modelCard(model) {
    const { id } = model;
    const news = {
      state: undefined,
      reason: undefined,
      message: undefined,
      fix: undefined,
      remedy: undefined,
    };
    const settings = { ...model, ...news };
    return this.#card(`model ${id}`, settings, () => this.#client.request("model/test", { id }));
  }

  /**
   * A card's task and its test. A result holds only for the settings and keys that were tried, so it goes
   * when they change, whoever changes them.
   *
   * @param {string} place
   * @param {object} settings
   * @param {() => Promise<object>} probe
   */
  #card(place, settings, probe) {
    const task = this.task(place);
    const tried = JSON.stringify([settings, this.#config.info.result?.keysRevision]);
    if (task.result?.tried !== tried) task.result = undefined;
    return { task, test: () => task.restart(async () => ({ ...(await probe()), tried })) };
  }

  /**
   * Makes a change, with `task` to show its progress and its failure.
   *
   * @template {keyof P.Requests} M
   * @param {Task<any>} task
   * @param {M} method
   * @param {P.Requests[M]["params"]} params
   */
  async save(task, method, params) {
    await task.restart(async () => void (await this.#config.save(method, params)));
    return !task.error;
  }

  /** @param {string} [name] */
  editProvider(name) {
    const form = new ProviderForm(this.#client, this.#config, name);
    this.providerForms.set(name, form);
    this.#tasks.delete(`provider ${name}`);
    return form;
  }

  /** @param {string} [id] Without one, a new model, which is the default if there is none yet. */
  editModel(id = this.#config.hasNoModel ? DEFAULT_MODEL : undefined) {
    const form = new ModelForm(this.#client, this.#config, id);
    this.modelForms.set(id, form);
    this.#tasks.delete(`model ${id}`);
    return form;
  }

  readKeyStore() {
    return this.keyStore.run(() => this.#client.request("key/status", {}));
  }

  /** @param {P.ConfigureKeysParams} params */
  async useKeyStore(params) {
    if (await this.save(this.task("keys"), "key/configure", params)) await this.readKeyStore();
  }

  /** @param {Reading} reading */
  useReading(reading) {
    return this.task("reading").restart(async () => {
      // The grant goes first, so that a failure in between never leaves pages opened unasked.
      const state = reading === "always" ? "granted" : "ask";
      await this.#client.request("permission/set", { action: "web.read", state });
      await this.#config.save("search/configure", { read: reading === "snippets" ? "auto" : "on" });
    });
  }

  /** @param {boolean} isAllowed */
  allowSearches(isAllowed) {
    return this.task("searches").restart(async () => {
      for (const { subject } of this.grants.searches)
        await this.grants.set(subject, isAllowed ? "granted" : "ask");
    });
  }

  createToken() {
    const name = this.tokenName.trim();
    return this.task("new token").restart(async () => {
      const { token } = await this.#client.request("token/create", { name });
      this.newToken = { name, token };
      this.tokenName = "";
      await this.#config.refresh();
    });
  }

  /** On leaving the screen: forgets secrets, and outcomes that would be stale. Open forms stay. */
  reset() {
    for (const form of [...this.providerForms.values(), ...this.modelForms.values()]) form.forgetSecrets();
    this.removing = this.newToken = undefined;
    this.#tasks.clear();
    this.grants = new Grants(this.#config);
    this.setup = new Setup(this.#client, this.#config);
  }
}
