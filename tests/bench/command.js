/** Measuring one of Ringside's commands. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { ringside } from "../support/server.js";
import { time } from "./figures.js";
import { peakMemory } from "./workbench.js";

const SAMPLE_INTERVAL = 5;

/**
 * Runs it to its end. Of its output only the start is kept.
 * @param {string} home
 * @param {string[]} args
 */
export async function command(home, args) {
  const child = ringside(home, args);
  let [output, memory] = ["", 0];
  child.stdout.on("data", (chunk) => {
    output ||= String(chunk);
  });
  child.stderr.resume();
  const sampler = setInterval(() => {
    memory = peakMemory(child) || memory;
  }, SAMPLE_INTERVAL);
  child.on("exit", () => clearInterval(sampler));
  const elapsed = await time(() => once(child, "close"));
  assert.equal(child.exitCode, 0, `${args.join(" ")} failed`);
  return { output, elapsed, memory };
}
