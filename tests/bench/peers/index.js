/** From launch to readable text, beside other viewers, where they can reach nothing but loopback. */

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { figure, median } from "../figures.js";
import { SMALL, sizeName } from "../workbench.js";
import { installPeers } from "./install.js";
import { plot } from "./plot.js";

/** @import { Figure, Plot } from "../figures.js" */
/** @import { Workbench } from "../workbench.js" */
/** @import { Heat, Result } from "./race.js" */

export const OPENS = {
  ringside: { name: "Ringside", colour: "#12a594" },
  agentsview: { name: "agentsview, first open", colour: "#d9730d" },
  agentsviewAgain: { name: "agentsview, second open", colour: "#d9730d", isDashed: true },
  claudeCodeLog: { name: "claude-code-log", colour: "#9470e0" },
};

const LEAD_AT_LARGE = 50;
const RACE = fileURLToPath(new URL("race.js", import.meta.url));

/** With processes of its own as well, the namespace leaves nothing running when it ends. */
const ISOLATED = [
  ...["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"],
  ...["sh", "-c", 'ip link set lo up && "$@"', "sh"],
];

/**
 * @param {Workbench} bench
 * @returns {AsyncGenerator<Figure | Plot>}
 */
export async function* peers(bench) {
  const trial = spawnSync("unshare", [...ISOLATED, "true"], { encoding: "utf8" });
  if (trial.status !== 0) {
    const cause = trial.error?.message ?? trial.stderr.trim().replaceAll("\n", " ");
    yield { name: `Other viewers need a network namespace (${cause})`, value: "not run" };
    return;
  }
  installPeers();
  const { raced } = bench.sizes;
  const runs = Math.ceil(bench.sizes.runs / 5);
  const heats = raced.map((megabytes) => ({ megabytes, runs, path: bench.log(megabytes) }));
  const results = medianResults(await race(heats, bench.home()));

  for (const megabytes of raced) {
    const [ours, ...theirs] = results.filter((result) => result.megabytes === megabytes);
    const isShown = ours?.open === "ringside" && !ours.isCapped;
    assert.ok(isShown, `Ringside showed no text of ${sizeName(megabytes)} in time`);
    yield figure(`Launch to text, ${sizeName(megabytes)}`, ours.seconds, "s");
    for (const peer of theirs) yield* compared(peer, ours, leadNeeded(bench, peer));
  }
  const series = Object.entries(OPENS).map(([open, look]) => ({
    ...look,
    points: results.filter((result) => result.open === open),
  }));
  yield { file: "open-time.svg", title: "Time to readable text by log size", svg: plot(series) };
}

/**
 * @param {Heat[]} heats
 * @param {string} scratch
 * @returns {Promise<Result[]>}
 */
async function race(heats, scratch) {
  const child = spawn("unshare", [...ISOLATED, process.execPath, RACE, JSON.stringify(heats)], {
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

/** The middle try of each open at each size. @param {Result[]} tries */
function medianResults(tries) {
  return tries
    .filter((result) => {
      const alike = tries.filter(
        (it) => it.open === result.open && it.megabytes === result.megabytes,
      );
      return result.seconds === median(alike.map(({ seconds }) => seconds));
    })
    .sort((a, b) => rank(a) - rank(b));
}

const rank = (/** @type {Result} */ { open }) => Object.keys(OPENS).indexOf(open);

/**
 * @param {Workbench} bench
 * @param {Result} peer
 */
function leadNeeded({ sizes }, { open, megabytes }) {
  if (megabytes === SMALL) return 1;
  if (megabytes === sizes.large && open === "agentsview") return LEAD_AT_LARGE;
}

/**
 * @param {Result} peer
 * @param {Result} ours
 * @param {number} [atLeast]
 */
function compared({ open, seconds, isCapped }, ours, atLeast) {
  const figures = [
    figure(`The same, ${OPENS[open].name}${isCapped ? " (stopped)" : ""}`, seconds, "s"),
    figure("Its time over Ringside's", seconds / ours.seconds, "×", { atLeast }),
  ];
  return figures.map((it) => (isCapped ? { ...it, value: `> ${it.value}` } : it));
}
