/** Runs other viewers where they can reach nothing but loopback. */

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

/** With processes of its own as well, the namespace leaves nothing running when it ends. */
const ISOLATED = [
  ...["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"],
  ...["sh", "-c", 'ip link set lo up && "$@"', "sh"],
];

/**
 * The line that says why nothing can be run so, if that is the case.
 * @returns {import("../figures.js").Figure | undefined}
 */
export function lackOfIsolation() {
  const trial = spawnSync("unshare", [...ISOLATED, "true"], { encoding: "utf8" });
  if (trial.status === 0) return;
  const cause = trial.error?.message ?? trial.stderr.trim().replaceAll("\n", " ");
  return {
    name: `Other viewers need a network namespace (${cause})`,
    cells: { Result: "not run" },
  };
}

/**
 * Runs a script with one argument of JSON, and gives the lines of JSON that it prints.
 * @param {URL} script
 * @param {unknown} argument
 * @param {string} scratch
 * @returns {Promise<any[]>}
 */
export async function runIsolated(script, argument, scratch) {
  const command = [process.execPath, fileURLToPath(script), JSON.stringify(argument)];
  const child = spawn("unshare", [...ISOLATED, ...command], {
    env: { ...process.env, TMPDIR: scratch },
    stdio: ["ignore", "pipe", "inherit"],
  });
  // `unshare` ignores gentler signals.
  process.prependListener("exit", () => child.kill("SIGKILL"));
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  assert.equal(status, 0, "the viewers could not be timed");
  return output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
