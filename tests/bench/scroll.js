/** The same gesture over the same rows, in Ringside and in the React page. */

import assert from "node:assert/strict";
import { keyOf, within } from "../support/state.js";
import { stopRecordingRequests } from "./browser.js";
import { figure, median, percentile, sum, takeTurns } from "./figures.js";
import { frameTimes } from "./main-thread.js";
import { allRows, showInReact } from "./react.js";

/** @import { Viewer } from "../support/viewer.js" */
/** @import { Figure } from "./figures.js" */
/** @import { Workbench } from "./workbench.js" */

const SPEED = 8000;
const SECONDS = 2;
/** Enough that no gesture meets a row twice, or the start of the log. */
const LOG_MEGABYTES = 30;

/** @param {Workbench} bench */
export async function* scroll(bench) {
  const [ours, theirs] = await bench.read(bench.log(LOG_MEGABYTES), async (viewer, server) => {
    await stopRecordingRequests(viewer);
    const [{ id }] = await server.sessions();
    const keys = (await allRows(server, id)).map(keyOf);
    const react = await bench.tabBeside(viewer);
    await showInReact(react, server, id);

    const at = within((await viewer.state()).viewport);
    const sides = [
      () => scrollUp(viewer, at, async () => keys.indexOf(keyOf((await viewer.settled()).rows[0]))),
      () => scrollUp(react, at, () => react.page.evaluate(firstMountedRow)),
    ];
    // The first gesture lets the browser optimise each side's code.
    await takeTurns(1, sides);
    return (await takeTurns(Math.min(bench.sizes.runs, 7), sides)).map(summarise);
  });

  /** @type {(name: string, key: keyof typeof ours, unit: string, atMost?: number) => Figure[]} */
  const compared = (name, key, unit, atMost) => [
    figure(name, ours[key], unit),
    figure("The same, React page", theirs[key], unit),
    figure("Ringside over the React page", ours[key] / theirs[key], "×", { atMost }),
  ];
  yield* compared("Main thread per scrolling frame, mean", "mean", "ms", 0.75);
  yield* compared("Main thread per scrolling frame, 99th percentile", "slowest", "ms", 1);
  yield* compared("Main thread for a whole gesture", "whole", "ms");
  yield* compared("Frames in a gesture", "frames", "");
}

/** Runs in the React page. */
function firstMountedRow() {
  return Number(document.querySelector("article")?.dataset.index);
}

/**
 * @param {Viewer} tab
 * @param {import("../support/state.js").Point} at
 * @param {() => Promise<number>} topRow Its place among all the rows.
 * @returns {Promise<number[]>} The time of each frame.
 */
async function scrollUp(tab, at, topRow) {
  const before = await topRow();
  const frames = await frameTimes(tab, () =>
    tab.devtools.send("Input.synthesizeScrollGesture", {
      ...at,
      yDistance: SECONDS * SPEED,
      speed: SPEED,
      gestureSourceType: "mouse",
    }),
  );
  const after = await topRow();
  assert.ok(0 < after && after < before, `the gesture went from row ${before} to row ${after}`);
  return frames;
}

/** @param {number[][]} gestures */
function summarise(gestures) {
  return {
    mean: median(gestures.map((frames) => sum(frames) / frames.length)),
    slowest: percentile(99, gestures.flat()),
    whole: median(gestures.map(sum)),
    frames: median(gestures.map((frames) => frames.length)),
  };
}
