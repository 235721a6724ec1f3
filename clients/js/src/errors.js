/** @import { ErrorData, Reason } from "./protocol.js" */

/** A failure with a `reason` and maybe a `remedy` for programs, and a `message` and a `fix` for people. */
export class SidecarError extends Error {
  /**
   * @param {Reason | "disconnected"} reason `disconnected` is the client's own; the rest are the daemon's.
   * @param {string} message
   * @param {Omit<ErrorData, "reason"> & { cause?: unknown }} [details]
   */
  constructor(reason, message, { fix, remedy, outcomes, session, cause } = {}) {
    super(message, cause === undefined ? {} : { cause });
    this.name = "SidecarError";
    this.reason = reason;
    this.fix = fix;
    this.remedy = remedy;
    this.outcomes = outcomes;
    this.session = session;
  }

  /** @param {unknown} error Anything caught. A foreign error becomes `internal`. */
  static from(error) {
    if (error instanceof SidecarError) return error;
    const message = error instanceof Error ? error.message : String(error);
    return new SidecarError("internal", message, { cause: error });
  }
}

export function connectionLost() {
  return new SidecarError("disconnected", "The connection to Sidecar was lost.");
}

export function cancelled() {
  return new SidecarError("cancelled", "The request was cancelled.");
}
