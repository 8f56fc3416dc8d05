/** From starting the command to the end of a log, at the server and in the browser. */

import assert from "node:assert/strict";
import { figure, medians } from "./figures.js";
import { peakMemory, SMALL, sizeName } from "./workbench.js";

/** @import { ViewerWindow } from "../support/state.js" */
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
  const log = bench.log(large);
  let downloaded = 0;
  const toText = () =>
    bench.browse(({ page }) => {
      const start = performance.now();
      return bench.serve([log], async (server) => {
        await page.goto(String(server.address));
        await page.evaluate(async () => {
          const hasText = () => /** @type {ViewerWindow} */ (window).ringside?.state().rows.length;
          while (!hasText()) await new Promise(requestAnimationFrame);
          await new Promise(requestAnimationFrame);
        });
        const elapsed = performance.now() - start;
        downloaded = await page.evaluate(() =>
          /** @type {PerformanceResourceTiming[]} */ (performance.getEntries())
            .filter(({ name, transferSize }) => transferSize && !name.includes("/api/"))
            .reduce((sum, { transferSize }) => sum + transferSize, 0),
        );
        return elapsed;
      });
    });
  const [elapsed] = await medians(Math.min(runs, 5), [toText]);
  yield figure(`Launch to text in the browser, ${sizeName(large)}`, elapsed, "ms");
  yield figure("First load, compressed", downloaded / 1e6, "MB");
}
