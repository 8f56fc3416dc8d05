/** Searching a whole log that the system has cached, beside ripgrep. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { beside, growth, medians, time } from "./figures.js";
import { peakMemory, sizeName } from "./workbench.js";

/** Each reads all of the log. The last is made of words that most lines have. */
const QUERIES = [
  { name: "A rare word", q: "Segfault", regex: "false", hits: 0 },
  { name: "A regular expression", q: "^(deadlock|checkpoint) [1-3]$", regex: "true", hits: 3 },
  { name: "A phrase of common words", q: "cache the stale token", regex: "false", hits: 0 },
];

/** @param {import("./workbench.js").Workbench} bench */
export async function* search(bench) {
  const { large } = bench.sizes;
  const [tenth, whole] = [
    await measure(bench, bench.log(large / 10)),
    await measure(bench, bench.log(large)),
  ];
  const heavy = await measure(bench, bench.heavyLog(large));
  for (const [kind, { times }] of Object.entries({ plain: whole, heavy })) {
    for (const [index, { name, regex }] of QUERIES.entries()) {
      const target = regex === "false" ? { atMost: 3 } : {};
      yield beside("ripgrep")(
        `${name}, in a ${kind} log of ${sizeName(large)}`,
        times[index],
        "ms",
        target,
      );
    }
  }
  const row = growth(sizeName(large / 10), sizeName(large));
  yield row("The server's peak memory", [tenth.memory, whole.memory], "MB", { atMost: 1.5 });
}

/**
 * Each query has a server that has just started, and so has no cache.
 * @param {import("./workbench.js").Workbench} bench
 * @param {string} log
 */
async function measure(bench, log) {
  let memory = 0;
  const ours = (/** @type {(typeof QUERIES)[0]} */ { q, regex, hits }) =>
    bench.serve([log], async (server) => {
      const [{ id }] = await server.sessions();
      let [found, cursor] = [0, ""];
      const elapsed = await time(async () => {
        do {
          const query = { q, regex, ...(cursor && { cursor }) };
          const answer = await server.get(`sessions/${id}/search`, query);
          [found, cursor] = [found + answer.hits.length, answer.cursor];
        } while (cursor);
      });
      assert.equal(found, hits);
      memory = Math.max(memory, peakMemory(server.child));
      return elapsed;
    });
  // In a log's source, a row's text starts and ends at a quote.
  const ripgrep = (/** @type {(typeof QUERIES)[0]} */ { q, regex }) =>
    time(async () => {
      const pattern = regex === "true" ? [q.replace(/[$^]/g, '"')] : ["--fixed-strings", q];
      assert.ifError(spawnSync("rg", ["--ignore-case", "--count", ...pattern, log]).error);
    });

  const times = [];
  for (const query of QUERIES)
    times.push(await medians(3, [() => ours(query), () => ripgrep(query)]));
  return { times, memory };
}
