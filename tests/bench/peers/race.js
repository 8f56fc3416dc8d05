/**
 * The program that runs inside the namespace. It opens each log that its argument lists in every
 * viewer, and prints a line of JSON for each try.
 */

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { openToText } from "../on-screen.js";
import { SIZES, SMALL, Workbench } from "../workbench.js";
import { CONTESTANTS, furnish } from "./viewers.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { Contestant } from "./viewers.js" */

/**
 * @typedef {{ megabytes: number, path: string, runs: number }} Heat
 * @typedef {{ seconds: number, isCapped: boolean }} Time
 * @typedef {Time & { open: Contestant["opens"][0], megabytes: number }} Result
 */

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "the peers must not reach a network");

const bench = new Workbench(SIZES.full);
/** One that meets its cap leaves the race, as the logs only get larger. */
const running = new Set(CONTESTANTS);

for (const { megabytes, path, runs } of /** @type {Heat[]} */ (JSON.parse(process.argv[2]))) {
  for (let run = 0; run < runs; run++) {
    for (const contestant of running) {
      if (run > 0 && megabytes !== SMALL && contestant.isSlow) continue;
      const home = bench.home();
      furnish(home, path);
      for (const open of contestant.opens) {
        const time = await timeToText(contestant, home);
        console.log(JSON.stringify({ open, megabytes, ...time }));
        if (time.isCapped && running.delete(contestant)) break;
      }
      rmSync(home, { recursive: true });
    }
  }
}

/**
 * @param {Contestant} contestant
 * @param {string} home
 * @returns {Promise<Time>}
 */
async function timeToText({ launch, capSeconds }, home) {
  const { child, seconds } = await bench.browse(async ({ page }) => {
    const start = performance.now();
    const { child, address } = launch(home);
    const seconds = await Promise.race([
      address.then((it) => openToText(page, it)).then(() => (performance.now() - start) / 1000),
      sleep(1000 * capSeconds, capSeconds, { ref: false }),
    ]);
    return { child, seconds };
  });
  const isCapped = seconds >= capSeconds;
  await stop(child, isCapped ? "SIGKILL" : "SIGTERM");
  return { seconds, isCapped };
}

/**
 * @param {ChildProcess} child
 * @param {NodeJS.Signals} signal
 */
async function stop(child, signal) {
  if (child.kill(signal)) await once(child, "exit");
}
