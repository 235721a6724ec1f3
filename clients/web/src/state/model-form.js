import { redraw } from "../dom.js";
import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

/** A model being chosen or changed. */
export class ModelForm {
  #client;
  #config;
  /** @type {string[]} The models that the endpoint offered when it was last tested. */
  names = [];
  /** @type {Task<P.ModelProbeResult>} */
  probe = new Task();
  /** @type {Task<void>} */
  saving = new Task();

  /**
   * @param {Client} client
   * @param {Config} config
   */
  constructor(client, config) {
    this.#client = client;
    this.#config = config;
    const { path = "", baseUrl = "", name = "", context = "" } = config.model.result ?? {};
    this.source = path ? "file" : "endpoint";
    this.values = { path, baseUrl, name: baseUrl && name, key: "", context: String(context) };
  }

  edited() {
    this.probe.clear();
    this.saving.error = undefined;
  }

  async test() {
    this.saving.error = undefined;
    await this.probe.restart(() =>
      this.#client.request("model/test", { ...this.#params(), slot: "model-form" }),
    );
    const offered = this.probe.result?.names;
    this.names = offered ?? this.names;
    if (offered?.length && !this.values.name.trim()) {
      this.values.name = offered[0]; // What was tested was an empty name, which says little.
      await this.test();
    }
    redraw();
  }

  save() {
    this.probe.clear();
    return this.saving.restart(() => this.#config.save("model/save", this.#params()));
  }

  /** @returns {P.SaveModelParams} */
  #params() {
    const { path, baseUrl, name, key, context } = this.values;
    const fields = Object.entries(this.source === "file" ? { path } : { baseUrl, name, key });
    const filled = fields.map(([field, value]) => [field, value.trim()]).filter(([, value]) => value);
    return { ...Object.fromEntries(filled), context: context ? Number(context) : undefined };
  }
}
