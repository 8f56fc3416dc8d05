/** The processor time of a tab's main thread. Unlike the clock, it stops while other programs run. */

import assert from "node:assert/strict";
import { browserOf } from "./browser.js";

/** @import { Viewer } from "../support/viewer.js" */

/**
 * @typedef {object} TraceEvent
 * @property {string} name
 * @property {number} tid
 * @property {number} [tts] The microseconds of processor time that the thread had used by then.
 * @property {{ src_func?: string }} [args]
 */

/** Chromium posts the task that runs a frame's input, scripts, layout and paint from here. */
const FRAME_SOURCE = "ScheduledActionSendBeginMainFrame";
const MARK = "measured tab";

/**
 * The milliseconds used during `action`.
 * @param {Viewer} tab
 * @param {() => Promise<unknown>} action
 */
export async function mainThreadTime({ devtools }, action) {
  const seconds = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
  };
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const before = await seconds();
  await action();
  const after = await seconds();
  await devtools.send("Performance.disable");
  return 1000 * (after - before);
}

/**
 * The milliseconds used from the start of each frame to the start of the next, during `action`.
 * That counts the work between frames too: decoding, rendering by React, garbage collection.
 * @param {Viewer} tab
 * @param {() => Promise<unknown>} action
 */
export async function frameTimes({ page }, action) {
  const browser = browserOf(page);
  await browser.startTracing(page, { categories: ["toplevel", "blink.user_timing"] });
  await page.evaluate((name) => void performance.mark(name), MARK);
  await action();
  /** @type {TraceEvent[]} */
  const events = JSON.parse(String(await browser.stopTracing())).traceEvents;

  const thread = events.find(({ name }) => name === MARK)?.tid;
  const starts = events
    .filter(({ tid, args }) => tid === thread && args?.src_func === FRAME_SOURCE)
    .flatMap(({ tts }) => tts ?? [])
    .sort((a, b) => a - b);
  assert.ok(starts.length > 1, "the trace shows no frames");
  return starts.slice(1).map((start, index) => (start - starts[index]) / 1000);
}
