/** Timing the server's read of one page. */

import { time } from "./figures.js";

/**
 * The milliseconds that a page takes. Successive runs are spread evenly over the transcript.
 * @param {import("../support/server.js").Server} server
 * @param {string} id
 * @param {number} run
 */
export async function timePage(server, id, run) {
  const fraction = String((run * 0.618) % 1);
  const { objectId } = await server.get(`sessions/${id}/locate`, { fraction });
  return time(() => server.get(`sessions/${id}/viewport`, { objectId }));
}
