import { DEFAULT_MODEL } from "./config.js";
import { ModelForm } from "./model-form.js";
import { ProviderForm } from "./provider-form.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { Config } from "./config.js" */

/** @typedef {"provider" | "consent" | "meaning" | "model"} Step */

/** The steps of first use. Where they begin follows from what is saved, so a reload skips none. */
export class Setup {
  #client;
  #config;
  /** @type {Step | undefined} */
  #chosen;
  /** @type {ProviderForm | undefined} */
  #providerForm;
  /** @type {ModelForm | undefined} */
  #modelForm;

  /**
   * @param {Client} client
   * @param {Config} config
   */
  constructor(client, config) {
    this.#client = client;
    this.#config = config;
  }

  /** @returns {Step[]} A folder needs no consent, and a model that is already set is not asked for. */
  get steps() {
    /** @type {Step[]} */
    const steps = ["provider"];
    if (this.#provider?.kind !== "folder") steps.push("consent");
    const { offer, ok } = this.#config.embedder.result ?? {};
    if ((offer && !ok) || this.#chosen === "meaning") steps.push("meaning");
    if (this.#config.hasNoModel || this.#chosen === "model") steps.push("model");
    return steps;
  }

  get step() {
    const { steps } = this;
    if (!this.#chosen || !steps.includes(this.#chosen))
      this.#chosen = this.#provider ? (steps[1] ?? "provider") : "provider";
    return this.#chosen;
  }

  /** After Back, this changes the provider that the first step saved. */
  get providerForm() {
    return (this.#providerForm ??= new ProviderForm(this.#client, this.#config, this.#provider?.name));
  }

  get modelForm() {
    return (this.#modelForm ??= new ModelForm(this.#client, this.#config, DEFAULT_MODEL));
  }

  get #provider() {
    return this.#config.provider(this.#config.providers.result?.default ?? "");
  }

  /**
   * Reading is offered as on, since answers are much better with it. Each search then asks before it opens
   * a page, so nothing more leaves unasked. A later pass through the first step keeps what the user chose.
   */
  async suggestReading() {
    const isFirst = this.providerForm.savedName === undefined && this.#provider?.kind !== "folder";
    if (isFirst && !this.#config.info.result?.read)
      await this.#config.save("search/configure", { read: "on" });
  }

  /**
   * False if there is no step in that direction.
   *
   * @param {1 | -1} direction
   */
  move(direction) {
    const next = this.steps[this.steps.indexOf(this.step) + direction];
    if (!next) return false;
    this.#chosen = next;
    this.#providerForm = undefined;
    return true;
  }
}
