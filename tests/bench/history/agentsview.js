/** Times agentsview on a home folder, and prints the result as JSON. It is run without a network. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { median, time } from "../figures.js";
import { startAgentsview } from "../peers/viewers.js";
import { megabytesIn, peakMemory } from "../workbench.js";
import { rest } from "./load.js";

/** @type {{ home: string, logs: string, words: string[] }} */
const { home, logs, words } = JSON.parse(process.argv[2]);
const start = performance.now();
const { child, origin } = startAgentsview(home, `${logs}/.claude/projects`);

/** @type {(route: string) => Promise<any>} */
const get = async (route) => (await fetch(`${await origin}/api/v1/${route}`)).json();

while ((await get("sync/status")).startup_pending) await sleep(100);
const buildMs = performance.now() - start;
const [memory, times] = [peakMemory(child), /** @type {number[]} */ ([])];
// It goes on with other work for a while, which would slow its answers.
await rest({ child });
for (const word of words) {
  times.push(await time(async () => assert.equal((await get(`search?q=${word}`)).count, 1)));
}
child.kill();
await once(child, "exit");
console.log(JSON.stringify({ buildMs, memory, searchMs: median(times), size: megabytesIn(home) }));
