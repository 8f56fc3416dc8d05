/** From starting the command to the end of a log, at the server and in the browser. */

import assert from "node:assert/strict";
import { launchChromiumIn } from "../support/chromium.js";
import { browserOf, untilQuiet } from "./browser.js";
import { emptyVisit } from "./empty-canvas.js";
import { figure, growth, median, medians, takeTurns, time } from "./figures.js";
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
  const row = growth(sizeName(SMALL), sizeName(large));
  yield row("Launch to the tail page", [atSmall, atLarge], "ms", { atMost: 1.5 });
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
  const row = growth(sizeName(SMALL), sizeName(large));
  yield row("Launch to text", [atSmall, atLarge], "ms", { atMost: 1.2 });
  yield figure("The first load, compressed, with fonts", downloaded / 1e6, "MB", { atMost: 1.4 });

  const [pairs] = await takeTurns(Math.min(runs, 7), [() => visitTwice(bench)]);
  const visits = [0, 1, 2].map((visit) => median(pairs.map((times) => times[visit])));
  yield growth("First visit", "Second visit", "Empty canvas")("Navigation to text", visits, "ms", {
    atMost: 0.5,
  });
}

/** A browser with a profile on disk, as a reader's has, opens a log in one tab and then in another. @param {Workbench} bench */
function visitTwice(bench) {
  return bench.serve([bench.log(SMALL)], async (server) => {
    const profile = await launchChromiumIn(bench.home());
    const visit = async (isEmpty = false) => {
      const page = await profile.newPage();
      const address = isEmpty ? await emptyVisit(page, server) : server.address;
      await untilQuiet(browserOf(page));
      const elapsed = await time(() => openToText(page, address));
      await untilQuiet(browserOf(page));
      await page.close();
      return elapsed;
    };
    const times = [await visit(), await visit(), await visit(true)];
    await profile.close();
    return times;
  });
}
