/** From launch to readable text, beside other viewers, where they can reach nothing but loopback. */

import assert from "node:assert/strict";
import { figure, median } from "../figures.js";
import { SMALL, sizeName } from "../workbench.js";
import { installPeers } from "./install.js";
import { lackOfIsolation, runIsolated } from "./isolation.js";
import { plot } from "./plot.js";

/** @import { Figure, Plot } from "../figures.js" */
/** @import { Workbench } from "../workbench.js" */
/** @import { Result } from "./race.js" */

export const OPENS = {
  ringside: { name: "Ringside", colour: "#12a594" },
  agentsview: { name: "agentsview, first open", colour: "#d9730d" },
  agentsviewAgain: { name: "agentsview, second open", colour: "#d9730d", isDashed: true },
  claudeCodeLog: { name: "claude-code-log", colour: "#9470e0" },
};

const LEAD_AT_LARGE = 50;
const RACE = new URL("race.js", import.meta.url);

/**
 * @param {Workbench} bench
 * @returns {AsyncGenerator<Figure | Plot>}
 */
export async function* peers(bench) {
  const lack = lackOfIsolation();
  if (lack) {
    yield lack;
    return;
  }
  installPeers();
  const { raced } = bench.sizes;
  const runs = Math.ceil(bench.sizes.runs / 5);
  const heats = raced.map((megabytes) => ({ megabytes, runs, path: bench.log(megabytes) }));
  const results = medianResults(await runIsolated(RACE, heats, bench.home()));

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
