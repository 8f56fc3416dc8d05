/** Asking a server about its whole history, and telling how busy it is. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "../../support/server.js";

/** @typedef {Pick<Server, "child">} Running */

const SAMPLE_MS = 100;
/** Longer than the server's pauses between its looks for work. */
const QUIET_MS = 1500;

/**
 * Serves the logs of one home folder from another, which has no cache yet.
 * @template T
 * @param {import("../workbench.js").Workbench} bench
 * @param {string} logs
 * @param {(server: Server, home: string) => Promise<T>} use
 */
export async function serveAfresh(bench, logs, use) {
  const home = bench.home();
  const server = await Server.start(home, [], { CLAUDE_CONFIG_DIR: join(logs, ".claude") });
  return use(server, home).finally(() => server.stop());
}

/**
 * Every item of a route that answers in pages.
 * @param {Server} server
 * @param {"search" | "sessions"} route
 * @param {string} q
 * @returns {Promise<any[]>}
 */
export async function all(server, route, q) {
  const items = [];
  let cursor;
  do {
    const answer = await server.get(route, { q, ...(cursor && { cursor }) });
    items.push(...(answer.hits ?? answer.sessions));
    cursor = answer.cursor;
  } while (cursor);
  return items;
}

/** The processor time that a server has used, in Linux's ticks of 10 ms. */
export function processorMs(/** @type {Running} */ { child }) {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(" ");
  return 10 * (Number(fields[13]) + Number(fields[14]));
}

/** Waits until a server has come to rest, and gives the milliseconds until it did. */
export async function rest(/** @type {Running} */ server) {
  const start = performance.now();
  let [lastBusy, used] = [start, processorMs(server)];
  while (performance.now() - lastBusy < QUIET_MS) {
    await sleep(SAMPLE_MS);
    const before = used;
    used = processorMs(server);
    if (used - before > 10) lastBusy = performance.now();
  }
  return lastBusy - start;
}
