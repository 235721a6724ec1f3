import { SidecarError } from "../../../js/src/index.js";
import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

/** @typedef {"baseUrl" | "path" | "exclude" | "caFile" | "key" | "basicAuth"} Field */

/** @type {Record<string, Field[]>} */
const FIELDS_BY_KIND = {
  self_hosted: ["baseUrl", "basicAuth", "caFile"],
  api: ["key", "baseUrl", "caFile"],
  scrape: ["baseUrl", "caFile"],
  folder: ["path", "exclude"],
};
const BLANK = { baseUrl: "", path: "", exclude: "", caFile: "", key: "", basicAuth: "" };

/** A provider being added or changed. */
export class ProviderForm {
  #client;
  #config;
  /** @type {Pick<P.VendorInfo, "kind" | "vendor"> | undefined} */
  #choice;
  name = "";
  values = { ...BLANK };
  makeDefault = false;
  /** @type {Task<P.ProbeResult>} */
  probe = new Task();
  /** @type {Task<void>} */
  saving = new Task();

  /**
   * @param {Client} client
   * @param {Config} config
   * @param {P.ProviderInfo} [saved] The provider to change.
   */
  constructor(client, config, saved) {
    this.#client = client;
    this.#config = config;
    this.saved = saved;
    if (saved) this.choose(saved);
  }

  get vendor() {
    return this.#choice && this.#config.vendorOf(this.#choice);
  }

  get fields() {
    return FIELDS_BY_KIND[this.#choice?.kind ?? ""] ?? [];
  }

  /** Whether the stored key still belongs to the chosen vendor. */
  get keepsVendor() {
    const { saved } = this;
    return saved !== undefined && saved.kind === this.#choice?.kind && saved.vendor === this.#choice.vendor;
  }

  /** @param {Pick<P.VendorInfo, "kind" | "vendor">} choice */
  choose({ kind, vendor }) {
    this.#choice = { kind, vendor };
    // A key typed for one vendor must never be sent to another.
    const { baseUrl = "", path = "", exclude = [], caFile = "" } = (this.keepsVendor && this.saved) || {};
    this.values = { ...BLANK, baseUrl, path, exclude: exclude.join(", "), caFile };
    this.name = this.saved?.name ?? this.#freeName(vendor ?? (kind === "folder" ? "folder" : "searxng"));
    this.edited();
  }

  edited() {
    this.probe.clear();
    this.saving.error = undefined;
  }

  test() {
    const params = {
      name: this.keepsVendor ? this.name : undefined,
      draft: this.#draft(),
      slot: "provider-form",
    };
    this.saving.error = undefined;
    return this.probe.restart(() => this.#client.request("provider/test", params));
  }

  save() {
    const name = this.name.trim();
    const draft = this.#draft();
    const cleared = /** @type {const} */ (["vendor", "baseUrl", "path", "exclude", "caFile"]);
    const unset = cleared.filter((field) => this.saved?.[field] && !draft[field]);
    this.probe.clear();
    return this.saving.restart(async () => {
      if (!this.saved && this.#isTaken(name)) {
        throw new SidecarError("conflict", `There is already a provider named ${name}.`, {
          fix: "Choose another name.",
        });
      }
      await this.#config.save("provider/save", { name, ...draft, unset, makeDefault: this.makeDefault });
      // A test starts the indexing. Its card shows the progress, and the first search any failure.
      if (draft.kind === "folder") this.#client.request("provider/test", { name }).catch(() => {});
    });
  }

  /** @returns {P.Draft} */
  #draft() {
    const filled = this.fields
      .map((field) => [field, this.values[field].trim()])
      .filter(([, value]) => value);
    const { exclude, ...others } = Object.fromEntries(filled);
    return { ...this.#choice, ...others, exclude: exclude?.split(/\s*,\s*/).filter(Boolean) };
  }

  /** @param {string} stem */
  #freeName(stem) {
    let name = stem;
    for (let n = 2; this.#isTaken(name); n++) name = `${stem}${n}`;
    return name;
  }

  /** @param {string} name */
  #isTaken(name) {
    return this.#config.providers.result?.providers.some((provider) => provider.name === name);
  }
}
