import { ModelForm } from "./model-form.js";
import { ProviderForm } from "./provider-form.js";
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
  /** @type {ProviderForm | undefined} */
  providerForm;
  /** @type {ModelForm | undefined} */
  modelForm;
  /** @type {string | undefined} The provider whose removal is waiting to be confirmed. */
  removing;
  /** Whether set-up has come to its step about reading. */
  isAtReading = false;
  /** @type {{ action: P.Action, origin: string }} */
  newGrant = { action: "web.search", origin: "" };
  /** @type {Task<P.KeyStoreStatus>} Read only for the settings screen, since asking may wake a keyring. */
  keyStore = new Task();

  /**
   * @param {Client} client
   * @param {Config} config
   */
  constructor(client, config) {
    this.#client = client;
    this.#config = config;
  }

  /**
   * The task whose progress and failure are shown at `place`.
   *
   * @param {string} place
   */
  task(place) {
    const task = this.#tasks.get(place) ?? new Task();
    this.#tasks.set(place, task);
    return task;
  }

  /**
   * @template {keyof P.Requests} M
   * @param {string} place
   * @param {M} method
   * @param {P.Requests[M]["params"]} params
   */
  save(place, method, params) {
    return this.task(place).restart(() => this.#config.save(method, params));
  }

  readKeyStore() {
    return this.keyStore.run(() => this.#client.request("key/status", {}));
  }

  /** @param {P.KeyStore} store */
  async useKeyStore(store) {
    if (await this.save("keys", "key/configure", { store })) {
      this.providerForm?.edited();
      this.modelForm?.edited();
      await this.readKeyStore();
    }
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

  /** @param {P.ProviderInfo} [saved] */
  editProvider(saved) {
    if (saved) this.task(`test ${saved.name}`).clear();
    return (this.providerForm = new ProviderForm(this.#client, this.#config, saved));
  }

  editModel() {
    this.task("model").clear();
    return (this.modelForm = new ModelForm(this.#client, this.#config));
  }

  /** Forgets typed keys, and outcomes that would be stale on the next visit. */
  reset() {
    this.providerForm = this.modelForm = this.removing = undefined;
    this.isAtReading = false;
    this.#tasks.clear();
  }
}
