import { SidecarError } from "./errors.js";

/**
 * Opens one connection that carries one JSON-RPC message at a time, as a plain object. A client calls
 * it again for each reconnection. It rejects if the connection cannot be opened.
 *
 * @typedef {(receiver: Receiver) => Channel | Promise<Channel>} Transport
 */

/**
 * @typedef {object} Receiver
 * @property {(message: any) => void} message
 * @property {(error?: SidecarError) => void} closed The connection has ended; `error` may say why.
 */

/**
 * @typedef {object} Channel
 * @property {(message: object) => void} send
 * @property {() => void} close
 */

/**
 * @param {string | URL} url The `ws` address in `daemon/status`.
 * @returns {Transport}
 */
export function webSocketTransport(url) {
  return (receiver) =>
    new Promise((resolve, reject) => {
      const socket = new WebSocket(url);
      socket.onmessage = (event) => receiver.message(JSON.parse(event.data));
      socket.onerror = () => reject(new SidecarError("disconnected", "Sidecar cannot be reached."));
      socket.onopen = () => {
        socket.onclose = () => receiver.closed();
        resolve({ send: (message) => socket.send(JSON.stringify(message)), close: () => socket.close() });
      };
    });
}
