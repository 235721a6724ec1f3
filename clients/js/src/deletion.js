/** @import { Client } from "./client.js" */
/** @import { Session } from "./protocol.js" */

/**
 * A deleted session reads like a new one with default settings, so a message sent to it could be searched
 * for although the chat had search off. It is the only kind that has been written and is not listed.
 *
 * @param {Client} client
 * @param {Session} session
 */
export async function wasDeleted(client, { sessionId, revision, provisional, settings, title }) {
  if (!revision || !provisional || title || Object.keys(settings).length) return false;
  const { sessions } = await client.request("session/list", {});
  return !sessions.some((listed) => listed.sessionId === sessionId);
}
