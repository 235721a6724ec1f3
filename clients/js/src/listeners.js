/** @template T */
export class Listeners {
  /** @type {Set<(value: T) => void>} */
  #listeners = new Set();

  /**
   * @param {(value: T) => void} listener
   * @param {AbortSignal} [signal] Removes the listener.
   */
  add(listener, signal) {
    if (signal?.aborted) return;
    // Wrapped, so that one function can be added twice, under two signals.
    const entry = (/** @type {T} */ value) => listener(value);
    this.#listeners.add(entry);
    signal?.addEventListener("abort", () => this.#listeners.delete(entry), { once: true });
  }

  /** @param {T} value */
  emit(value) {
    for (const listener of [...this.#listeners]) {
      if (this.#listeners.has(listener)) callSafely(listener, value);
    }
  }
}

/**
 * A listener's bug is reported as uncaught, but does not cost anyone else a message.
 *
 * @template T
 * @param {(value: T) => void} listener
 * @param {T} value
 */
export function callSafely(listener, value) {
  try {
    listener(value);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
