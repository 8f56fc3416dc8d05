/** Listing and filtering very many sessions. */

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { prompt, reply } from "../../support/log.js";
import { figure, growth, medians, time } from "../figures.js";
import { peakMemory } from "../workbench.js";
import { rareTitle, writeSession } from "./home.js";
import { all, processorMs, rest, serveAfresh } from "./load.js";

/**
 * @param {import("../workbench.js").Workbench} bench
 * @param {number} count
 * @param {number} idleMs
 */
function measure(bench, count, idleMs) {
  const logs = bench.home();
  for (let number = 1; number <= count; number++) {
    writeSession(logs, number, [prompt("Make the tests pass"), reply("They pass.")]);
  }
  const start = performance.now();
  return serveAfresh(bench, logs, async (server) => {
    await server.sessions();
    const first = performance.now() - start;
    const learning = await rest(server);
    const [page, filter] = await medians(10 * bench.sizes.runs, [
      () => time(() => server.sessions()),
      (run) =>
        time(async () => assert.ok((await all(server, "sessions", rareTitle(run + 1))).length)),
    ]);
    const stream = await server.ask("stream");
    await rest(server);
    const before = processorMs(server);
    await sleep(idleMs);
    const idle = (100 * (processorMs(server) - before)) / idleMs;
    await stream.body?.cancel();
    return { first, learning, page, filter, idle, memory: peakMemory(server.child) };
  });
}

/** @param {import("../workbench.js").Workbench} bench */
export async function* listHistory(bench) {
  const { sessions, runs } = bench.sizes;
  const [tenth, whole] = [
    await measure(bench, sessions / 10, 1),
    await measure(bench, sessions, 4000 * runs),
  ];
  const [few, many] = [sessions / 10, sessions].map((count) => count.toLocaleString("en"));
  const row = growth(`${few} sessions`, `${many} sessions`);
  const both = (/** @type {keyof typeof whole} */ name) => [tenth[name], whole[name]];
  yield row("Launch to the first page, with no cache", both("first"), "ms");
  yield row("From then until all are counted and indexed", both("learning"), "ms");
  yield row("A page of the list", both("page"), "ms", { atMost: 2 });
  yield row("A filter that one title passes, to the list's end", both("filter"), "ms", {
    atMost: 2,
  });
  yield figure("Server's peak memory", whole.memory, "MB", { under: 150 });
  yield figure("Use of a core at rest, with the list followed", whole.idle, "%", { under: 0.5 });
}
