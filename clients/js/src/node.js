import { spawn } from "node:child_process";
import { once } from "node:events";

import { SidecarError } from "./errors.js";

/** @import { Transport } from "./transport.js" */

const HEADER_END = "\r\n\r\n";
const KEPT_STDERR_CHARS = 2000;

/**
 * Runs a process for each connection, and speaks to it on stdio.
 *
 * @param {string} [command]
 * @param {string[]} [args] `["connect"]` joins the shared daemon; `["serve", "--stdio"]` runs a private one.
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 * @returns {Transport}
 */
export function processTransport(command = "sidecar", args = ["connect"], options = {}) {
  return async (receiver) => {
    const child = spawn(command, args, { ...options, windowsHide: true });
    await once(child, "spawn").catch((cause) => {
      const fix = "Install Sidecar, or give the full path of its command.";
      throw new SidecarError("disconnected", `Could not run ${command} (${cause.code}).`, { fix, cause });
    });

    let stderr = "";
    child.stderr
      .setEncoding("utf8")
      .on("data", (text) => (stderr = (stderr + text).slice(-KEPT_STDERR_CHARS)));
    child.stdout.on(
      "data",
      frameReader(receiver.message, () => child.kill()),
    );
    child.stdin.on("error", () => {}); // A broken pipe is followed by `close`, which says more.
    child.on("close", (status, signal) => {
      const message = `Sidecar stopped (${signal ?? `exit status ${status}`}). ${stderr}`.trim();
      receiver.closed(new SidecarError("disconnected", message));
    });

    return {
      send(message) {
        const body = JSON.stringify(message);
        child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}${HEADER_END}${body}`);
      },
      close: () => child.stdin.end(),
    };
  };
}

/**
 * @param {(message: unknown) => void} onMessage
 * @param {() => void} onGarbage The process is not speaking the protocol.
 * @returns {(chunk: Buffer) => void}
 */
function frameReader(onMessage, onGarbage) {
  let unread = Buffer.alloc(0);
  return (chunk) => {
    unread = Buffer.concat([unread, chunk]);
    for (let header; (header = unread.indexOf(HEADER_END)) >= 0;) {
      const length = /content-length: *(\d+)/i.exec(unread.toString("latin1", 0, header));
      if (!length) return onGarbage();
      const start = header + HEADER_END.length;
      const end = start + Number(length[1]);
      if (unread.length < end) return;
      let message;
      try {
        message = JSON.parse(unread.toString("utf8", start, end));
      } catch {
        return onGarbage();
      }
      unread = unread.subarray(end);
      onMessage(message);
    }
  };
}
