/** Counting the tokens of a whole history, beside ccusage. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { ringside, run } from "../../support/server.js";
import { aheadOf, figure, medians, time } from "../figures.js";
import { installCcusage } from "../peers/install.js";
import { sizeName } from "../workbench.js";
import { writeHome } from "./home.js";

/** Ringside's name for each count, and ccusage's. */
const COUNTS = {
  inputTokens: "inputTokens",
  outputTokens: "outputTokens",
  cacheReadTokens: "cacheReadTokens",
  cacheWriteTokens: "cacheCreationTokens",
};

/** @param {import("../workbench.js").Workbench} bench */
export async function* countUsage(bench) {
  const [{ large, runs }, logs, cached] = [bench.sizes, bench.home(), bench.home()];
  const [program, env] = [installCcusage(), { CLAUDE_CONFIG_DIR: join(logs, ".claude") }];
  writeHome(logs, large);

  /** @type {(home: string) => Promise<any>} */
  const ours = (home) => json(ringside(home, ["usage", "--json"], env).stdout);
  /** @type {() => Promise<any>} */
  const theirs = () =>
    json(
      run(program, ["claude", "daily", "--json", "--offline"], { env: { ...env, HOME: logs } })
        .stdout,
    );

  const [{ total }, { totals }] = [await ours(cached), await theirs()];
  assert.ok(total.outputTokens > 0);
  const differences = Object.entries(COUNTS).map(
    ([own, other]) => Math.abs(total[own] - totals[other]) / Math.max(totals[other], 1),
  );
  const [ccusage, cold, warm] = await medians(Math.min(runs, 7), [
    () => time(theirs),
    () => time(() => ours(bench.home())),
    () => time(() => ours(cached)),
  ]);
  const [row, name] = [aheadOf("ccusage"), `The usage of ${sizeName(large)} of sessions`];
  yield row(`${name}, with no cache`, [cold, ccusage], "ms", { atLeast: 1 });
  yield row(`${name}, with the cache`, [warm, ccusage], "ms", { atLeast: 10 });
  yield figure("The largest difference in a total", 100 * Math.max(...differences), "%", {
    atMost: 1,
  });
}
