/** Opening the outline of a log that the server has not seen, and what the viewer then holds. */

import { figure, growth, median, takeTurns, time } from "./figures.js";
import { openToText } from "./on-screen.js";
import { peakMemory, SMALL, sizeName } from "./workbench.js";

/** @import { ViewerWindow } from "../support/state.js" */

/** Runs in the page, until the frame that has the outline's items is over. */
async function untilOutlined() {
  const { state } = /** @type {ViewerWindow} */ (window).ringside;
  while (!Object.keys(state().controls).some((name) => name.startsWith("item:"))) {
    await new Promise(requestAnimationFrame);
  }
}

/** @param {import("./workbench.js").Workbench} bench */
export async function* review(bench) {
  const { large, runs } = bench.sizes;
  const measure = (/** @type {string} */ log) =>
    bench.serve([log], (server) =>
      bench.browse(async (viewer) => {
        await openToText(viewer.page, server.address);
        const start = performance.now();
        const shown = await time(async () => {
          await viewer.page.keyboard.press("v");
          await viewer.page.evaluate(untilOutlined);
        });
        await viewer.page
          .getByRole("note")
          .filter({ hasText: "Unpriced" })
          .first()
          .waitFor({ state: "attached" });
        const summed = performance.now() - start;
        await viewer.press("Home");
        const { stats } = await viewer.settled();
        return { shown, summed, wasm: stats.wasmBytes / 1e6, server: peakMemory(server.child) };
      }),
    );
  const logs = [SMALL, large].map((megabytes) => bench.log(megabytes));
  const samples = await takeTurns(
    Math.min(runs, 5),
    logs.map((log) => () => measure(log)),
  );
  const of = (/** @type {keyof (typeof samples)[0][0]} */ name) =>
    samples.map((turns) => median(turns.map((it) => it[name])));
  const row = growth(sizeName(SMALL), sizeName(large));
  yield row("From the key to the outline's last screenful", of("shown"), "ms", { atMost: 1.5 });
  yield row("Wasm memory once all is added up", of("wasm"), "MB", { atMost: 1.1 });
  yield figure(`Until all of ${sizeName(large)} is added up`, of("summed")[1] / 1000, "s");
  yield figure("The server's peak memory", of("server")[1], "MB", { under: 100 });
}
