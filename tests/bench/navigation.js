/** Jumping, scrolling and resting in a large log. */

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { drift, travel } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { figure, median } from "./figures.js";
import { peakMemory } from "./workbench.js";

/** @import { Viewer } from "../support/viewer.js" */
/** @import { Workbench } from "./workbench.js" */

const NOTCH = 120;
const IDLE_SECONDS = 5;

/** @param {Workbench} bench */
export async function* navigate(bench) {
  const { large, runs } = bench.sizes;
  const shares = Array.from({ length: 2 * runs + 1 }, (_, n) => 0.02 + ((n * 0.618) % 0.94));

  yield* await bench.read(bench.log(large), async (viewer, server) => {
    const jumps = [];
    for (const share of shares) jumps.push(await jump(viewer, share));
    const drifts = [];
    for (const share of shares.slice(0, 3)) {
      await jump(viewer, share);
      drifts.push(await driftAsPageArrives(viewer));
    }
    const [toShow, inAll] = [jumps.map((it) => it.toShow), jumps.map((it) => it.inAll)];
    return [
      figure("Page reads before a jump shows its place, most", Math.max(...toShow), "", {
        atMost: 1,
      }),
      figure("Page reads for a jump until all is at rest, median", median(inAll), ""),
      figure("Page reads for a jump until all is at rest, most", Math.max(...inAll), ""),
      figure("Anchor drift as pages arrive, most", Math.max(...drifts), "px", { under: 1 }),
      figure(`Frames in ${IDLE_SECONDS} s at rest`, await idleFrames(viewer), "", { atMost: 0 }),
      figure("Server's peak memory after all that", peakMemory(server.child), "MB", { under: 100 }),
    ];
  });
}

/**
 * Counts the pages that a click on the rail reads. Landing within a screen of an object's end
 * takes a further one to fill the screen.
 * @param {Viewer} viewer
 * @param {number} share
 */
async function jump(viewer, share) {
  const frames = await viewer.film(async () => {
    await viewer.click("archive", 0.5, share);
    await viewer.settled();
  });
  const reads = frames.map(({ stats }) => stats.pageRequests - frames[0].stats.pageRequests);
  const places = frames.map(({ anchor }) => `${anchor?.objectId}:${anchor?.rawStart}`);
  const landing = places.findIndex((place) => place !== places[0]);
  assert.ok(landing > 0, "the jump went nowhere");
  // A page is shown a frame after it was asked for, at the soonest.
  return { toShow: reads[landing - 1], inAll: Math.max(...reads) };
}

/**
 * Scrolls up to a page that is kept back, then lets it in. Gives the largest movement that the
 * wheel did not ask for.
 * @param {Viewer} viewer
 */
async function driftAsPageArrives(viewer) {
  // From well inside an object, the wheel cannot run into the edge before the page is asked for.
  await viewer.press("]");
  await viewer.wheel(20 * NOTCH);
  await viewer.settled();
  const pages = await viewer.hold(/\/viewport/);
  let notches = 0;
  const scrolling = await viewer.film(async () => {
    for (; !(await viewer.resting()).loading; notches++) await viewer.wheel(-NOTCH);
  });
  await eventually(pages.count);
  const arriving = await viewer.film(() => pages.release().then(() => viewer.settled()));
  await viewer.page.unrouteAll();
  return Math.max(drift(arriving), Math.abs(travel(scrolling) - notches * NOTCH));
}

/** @param {Viewer} viewer */
async function idleFrames(viewer) {
  const before = await viewer.settled();
  await sleep(IDLE_SECONDS * 1000);
  return (await viewer.state()).stats.frames - before.stats.frames;
}
