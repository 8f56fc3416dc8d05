/** Whether the viewer's caches and memory stop growing, on a log made to fill them. */

import assert from "node:assert/strict";
import { attachment, logLines, png, reply, upTo, workingDay } from "../support/log.js";
import { Prose } from "../support/prose.js";
import { within } from "../support/state.js";
import { figure } from "./figures.js";

/** @import { State, ViewerWindow } from "../support/state.js" */

/** Han and Hangul, each as its first code point and its size: more than any cache holds. */
const SCRIPTS = [
  [0x4e00, 20_900],
  [0xac00, 11_100],
];
const NEIGHBOURHOOD = 300;
const RECORDS_PER_EXTRA = 20;
/** A little more than the log has, so that the scrolling never reaches its start. */
const MEGABYTES_PER_SCREEN = 0.05;

const GAUGES = [
  { name: "Fonts", stat: "fontBytes", unit: "MB", scale: 1e6 },
  { name: "Image textures", stat: "imageBytes", unit: "MB", scale: 1e6 },
  { name: "Cached glyphs", stat: "glyphsCached", unit: "", scale: 1 },
  { name: "Wasm memory", stat: "wasmBytes", unit: "MB", scale: 1e6 },
];

function* demandingDay() {
  const prose = new Prose(7);
  const foreign = () => {
    const [first, size] = prose.pick(SCRIPTS);
    const start = first + prose.below(size - NEIGHBOURHOOD);
    const word = () => String.fromCodePoint(start + prose.below(NEIGHBOURHOOD));
    return reply(
      `${prose.some(300, word).join("")} ${String.fromCodePoint(0x1f400 + prose.below(250))}`,
    );
  };
  const images = [0, 90, 180].map((red) => attachment(png(800, 600, [red, 120, 160])));
  let count = 0;
  for (const record of workingDay()) {
    yield record;
    if (++count % RECORDS_PER_EXTRA === 0) yield prose.below(4) ? foreign() : prose.pick(images);
  }
}

/**
 * Runs in the page: scrolls up a screen in each frame, and gives the counters after each.
 * @param {{ screens: number, at: { x: number, y: number } }} plan
 */
async function scroll({ screens, at }) {
  const { state } = /** @type {ViewerWindow} */ (window).ringside;
  const place = () => JSON.stringify(state().anchor);
  const wheel = { clientX: at.x, clientY: at.y, deltaY: -state().viewport.height, bubbles: true };
  const samples = [];
  // The frame in which an awaited page arrives moves nothing, but several such frames are the end.
  for (let stuck = 0; samples.length < screens && stuck < 5; ) {
    const before = place();
    document.querySelector("canvas")?.dispatchEvent(new WheelEvent("wheel", wheel));
    await new Promise(requestAnimationFrame);
    const hasMoved = place() !== before;
    if (hasMoved) samples.push(state().stats);
    stuck = hasMoved || state().loading ? 0 : stuck + 1;
  }
  return samples;
}

/** @param {import("./workbench.js").Workbench} bench */
export async function* endure(bench) {
  const { screens } = bench.sizes;
  const lines = upTo(screens * MEGABYTES_PER_SCREEN, logLines("Demanding day", demandingDay()));
  const samples = await bench.read(bench.file("demanding.jsonl", lines), async (viewer) =>
    viewer.page.evaluate(scroll, { screens, at: within((await viewer.state()).viewport) }),
  );
  assert.equal(samples.length, screens, "the scrolling stopped early");

  for (const { name, stat, unit, scale } of GAUGES) {
    const peak = (/** @type {State["stats"][]} */ part) =>
      Math.max(...part.map((stats) => stats[stat])) / scale;
    const [early, late] = [peak(samples.slice(0, screens / 2)), peak(samples.slice(screens / 2))];
    yield figure(`${name}, peak in ${screens.toLocaleString("en")} screens`, peak(samples), unit);
    yield figure(`${name}, second half over first`, late / early, "×", { atMost: 1.1 });
  }
}
