import { SidecarError } from "./errors.js";

/** @import { Session } from "./protocol.js" */

/**
 * Makes a request that names the revision it expects. A session's revision also rises with each turn and each
 * new title, so the request is made again at the newer one, unless that was deleted or `stillHolds` refuses it.
 *
 * @template T
 * @param {Session | undefined} seen The session as the user last saw it.
 * @param {(ifRevision: number) => Promise<T>} request
 * @param {(newer: Session) => boolean} [stillHolds]
 * @returns {Promise<T>}
 */
export async function atRevision(seen, request, stillHolds = () => true) {
  // No stored session is at revision 0, so the daemon refuses a request for one that is known to be deleted.
  let revision = !seen || seen.deleted ? 0 : seen.revision;
  for (;;) {
    try {
      return await request(revision);
    } catch (error) {
      const { session: newer } = SidecarError.from(error);
      if (!newer || newer.deleted || !stillHolds(newer)) throw error;
      revision = newer.revision;
    }
  }
}
