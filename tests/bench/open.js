/** From starting the command to the end of a log, at the server and in the browser. */

import assert from "node:assert/strict";
import { figure, medians } from "./figures.js";
import { openToText } from "./on-screen.js";
import { peakMemory, SMALL, sizeName } from "./workbench.js";

/** @import { Workbench } from "./workbench.js" */

/** @param {Workbench} bench */
export async function* launch(bench) {
  const { large, runs } = bench.sizes;
  let memory = 0;
  const toTailPage = (/** @type {string} */ log) => {
    const start = performance.now();
    return bench.serve([log], async (server) => {
      const [{ id }] = await server.sessions();
      const { rows } = await server.get(`sessions/${id}/viewport`);
      const elapsed = performance.now() - start;
      assert.ok(rows.length > 0);
      memory = Math.max(memory, peakMemory(server.child));
      return elapsed;
    });
  };
  const logs = [SMALL, large].map((megabytes) => bench.log(megabytes));
  const [atSmall, atLarge] = await medians(
    2 * runs + 1,
    logs.map((log) => () => toTailPage(log)),
  );
  yield figure(`Launch to tail page, ${sizeName(SMALL)}`, atSmall, "ms");
  yield figure(`Launch to tail page, ${sizeName(large)}`, atLarge, "ms");
  yield figure("Launch to tail page, large over small", atLarge / atSmall, "×", { atMost: 1.5 });
  yield figure("Server's peak memory at launch", memory, "MB", { under: 100 });
}

/** @param {Workbench} bench */
export async function* firstText(bench) {
  const { large, runs } = bench.sizes;
  let downloaded = 0;
  const toText = (/** @type {string} */ log) =>
    bench.browse(({ page }) => {
      const start = performance.now();
      return bench.serve([log], async (server) => {
        await openToText(page, server.address);
        const elapsed = performance.now() - start;
        downloaded = await page.evaluate(() =>
          /** @type {PerformanceResourceTiming[]} */ (performance.getEntries())
            .filter(({ name, transferSize }) => transferSize && !name.includes("/api/"))
            .reduce((sum, { transferSize }) => sum + transferSize, 0),
        );
        return elapsed;
      });
    });
  const logs = [SMALL, large].map((megabytes) => bench.log(megabytes));
  const [atSmall, atLarge] = await medians(
    Math.min(runs, 5),
    logs.map((log) => () => toText(log)),
  );
  yield figure(`Launch to text, ${sizeName(SMALL)}`, atSmall, "ms");
  yield figure(`Launch to text, ${sizeName(large)}`, atLarge, "ms");
  yield figure("Launch to text, large over small", atLarge / atSmall, "×", { atMost: 1.2 });
  yield figure("First load, compressed, with fonts", downloaded / 1e6, "MB", { atMost: 2 });
}
