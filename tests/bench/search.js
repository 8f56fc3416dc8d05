/** Searching a whole log that the system has cached. */

import assert from "node:assert/strict";
import { figure, medians, time } from "./figures.js";
import { peakMemory, sizeName } from "./workbench.js";

/** Each reads all of the log. The last is made of words that most lines have. */
const QUERIES = [
  { name: "a rare word", q: "Segfault", regex: "false", hits: 0 },
  { name: "a regular expression", q: "^(deadlock|checkpoint) [1-3]$", regex: "true", hits: 3 },
  { name: "a phrase of common words", q: "cache the stale token", regex: "false", hits: 0 },
];

/** @param {import("./workbench.js").Workbench} bench */
export async function* search(bench) {
  const { large } = bench.sizes;
  const measure = (/** @type {number} */ megabytes) =>
    bench.serve([bench.log(megabytes)], async (server) => {
      const [{ id }] = await server.sessions();
      const toTheEnd = async (/** @type {(typeof QUERIES)[0]} */ { q, regex, hits }) => {
        let [found, cursor] = [0, ""];
        do {
          const answer = await server.get(`sessions/${id}/search`, {
            q,
            regex,
            ...(cursor && { cursor }),
          });
          [found, cursor] = [found + answer.hits.length, answer.cursor];
        } while (cursor);
        assert.equal(found, hits);
      };
      const times = await medians(
        3,
        QUERIES.map((query) => () => time(() => toTheEnd(query))),
      );
      return {
        speeds: times.map((ms) => (1000 * megabytes) / ms),
        memory: peakMemory(server.child),
      };
    });

  const [tenth, whole] = [await measure(large / 10), await measure(large)];
  for (const [index, { name }] of QUERIES.entries()) {
    yield figure(`Search, ${name}`, whole.speeds[index], "MB/s", { atLeast: 500 });
  }
  yield figure(`Server's peak memory in search, ${sizeName(large)}`, whole.memory, "MB");
  yield figure(`The same, over that at ${sizeName(large / 10)}`, whole.memory / tenth.memory, "×", {
    atMost: 1.5,
  });
}
