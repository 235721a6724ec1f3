import { SidecarError } from "../../../js/src/index.js";
import { redraw } from "../dom.js";

/**
 * Work that the user sees run, succeed or fail. Only the newest run counts.
 *
 * @template T
 */
export class Task {
  busy = false;
  /** @type {T | undefined} */
  result;
  /** @type {SidecarError | undefined} */
  error;
  #runs = 0;

  /**
   * Resolves to true if the work succeeded and is still the newest. The last result stays until then.
   *
   * @param {() => Promise<T>} work
   */
  async run(work) {
    const run = ++this.#runs;
    this.busy = true;
    redraw();
    let result, error;
    try {
      result = await work();
    } catch (caught) {
      error = SidecarError.from(caught);
    }
    if (run !== this.#runs) return false;
    Object.assign(this, { busy: false, error }, error ? {} : { result });
    redraw();
    return !error;
  }

  /** Forgets the outcome, and any run under way. */
  clear() {
    this.#runs++;
    this.busy = false;
    this.result = this.error = undefined;
  }

  /** As `run`, but the last outcome goes at once. @param {() => Promise<T>} work */
  restart(work) {
    this.clear();
    return this.run(work);
  }
}
