/** From launch to readable text, beside other viewers, where they can reach nothing but loopback. */

import assert from "node:assert/strict";
import { aheadOf, median } from "../figures.js";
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

/** The lead is over the first, which is the fastest. @type {Result["open"][]} */
const PEERS = ["agentsviewAgain", "agentsview", "claudeCodeLog"];
const LEAD_AT_SMALL = 6;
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
    yield besidePeers(megabytes, ours, theirs);
    const first = theirs.find(({ open }) => open === "agentsview");
    if (first && megabytes === bench.sizes.large) {
      const row = aheadOf(OPENS.agentsview.name + (first.isCapped ? ", stopped" : ""));
      const times = [ours.seconds, first.seconds];
      yield row(`Launch to text, ${sizeName(megabytes)}`, times, "s", { atLeast: LEAD_AT_LARGE });
    }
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
 * @param {number} megabytes
 * @param {Result} ours
 * @param {Result[]} theirs
 */
function besidePeers(megabytes, ours, theirs) {
  const peers = PEERS.map((open) => theirs.find((result) => result.open === open));
  const seconds = [ours, ...peers].map((result) => result?.seconds ?? Number.NaN);
  const target = megabytes === SMALL ? { atLeast: LEAD_AT_SMALL } : {};
  const names = PEERS.map((open) => OPENS[open].name);
  const row = aheadOf(...names)(`Launch to text, ${sizeName(megabytes)}`, seconds, "s", target);
  for (const [at, name] of names.entries()) {
    if (peers[at]?.isCapped) row.cells[name] = `stopped at ${row.cells[name]}`;
  }
  return row;
}
