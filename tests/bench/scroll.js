/** The same gesture over the same rows, in Ringside and in the React page. */

import assert from "node:assert/strict";
import { keyOf, within } from "../support/state.js";
import { stopRecordingRequests } from "./browser.js";
import { showEmptyCanvas } from "./empty-canvas.js";
import { beside, figure, median, percentile, sum, takeTurns } from "./figures.js";
import { frameTimes } from "./main-thread.js";
import { allRows, showInReact } from "./react.js";

/** @import { Viewer } from "../support/viewer.js" */
/** @import { Workbench } from "./workbench.js" */

const SPEED = 8000;
const SECONDS = 2;
/** Enough that no gesture meets a row twice, or the start of the log. */
const LOG_MEGABYTES = 30;

/** @param {Workbench} bench */
export async function* scroll(bench) {
  const row = beside("React page", "Empty canvas");
  const logs = { plain: bench.log(LOG_MEGABYTES), heavy: bench.heavyLog(4 * LOG_MEGABYTES) };
  for (const [kind, log] of Object.entries(logs)) {
    const sides = await compare(bench, log);
    const of = (/** @type {keyof (typeof sides)[0]} */ key) => sides.map((side) => side[key]);
    yield row(`Main thread for a whole gesture, ${kind} log`, of("whole"), "ms", { atMost: 0.35 });
    yield row(`Main thread for a frame, mean, ${kind} log`, of("mean"), "ms", { atMost: 0.75 });
    yield row(`Main thread for a frame, 99th percentile, ${kind} log`, of("slowest"), "ms", {
      atMost: 1,
    });
    yield row(`Frames a second, ${kind} log`, of("rate"), "");
    yield figure(`Ringside's frames a second, ${kind} log`, of("rate")[0], "", { atLeast: 55 });
  }
}

/**
 * @param {Workbench} bench
 * @param {string} log
 */
function compare(bench, log) {
  return bench.read(log, async (viewer, server) => {
    await stopRecordingRequests(viewer);
    const [{ id }] = await server.sessions();
    const keys = (await allRows(server, id)).map(keyOf);
    const [react, empty] = [await bench.tabBeside(viewer), await bench.tabBeside(viewer)];
    await showInReact(react, server, id);
    await showEmptyCanvas(empty, server, id);

    const at = within((await viewer.state()).viewport);
    const sides = [
      () => scrollUp(viewer, at, async () => keys.indexOf(keyOf((await viewer.settled()).rows[0]))),
      () => scrollUp(react, at, () => react.page.evaluate(firstMountedRow)),
      () => gesture(empty, at),
    ];
    // The first gesture lets the browser optimise each side's code.
    await takeTurns(1, sides);
    return (await takeTurns(Math.min(bench.sizes.runs, 7), sides)).map(summarise);
  });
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
  const frames = await gesture(tab, at);
  const after = await topRow();
  assert.ok(0 < after && after < before, `the gesture went from row ${before} to row ${after}`);
  return frames;
}

/**
 * @param {Viewer} tab
 * @param {import("../support/state.js").Point} at
 */
function gesture(tab, at) {
  return frameTimes(tab, () =>
    tab.devtools.send("Input.synthesizeScrollGesture", {
      ...at,
      yDistance: SECONDS * SPEED,
      speed: SPEED,
      gestureSourceType: "mouse",
    }),
  );
}

/** @param {number[][]} gestures */
function summarise(gestures) {
  return {
    mean: median(gestures.map((frames) => sum(frames) / frames.length)),
    slowest: percentile(99, gestures.flat()),
    whole: median(gestures.map(sum)),
    rate: median(gestures.map((frames) => frames.length / SECONDS)),
  };
}
