/** Whether the viewer's caches and memory stop growing, on a log made to fill them. */

import assert from "node:assert/strict";
import { attachment, logLines, png, reply, upTo, workingDay } from "../support/log.js";
import { Prose } from "../support/prose.js";
import { within } from "../support/state.js";
import { browserOf, processesOf, stopRecordingRequests } from "./browser.js";
import { figure, growth } from "./figures.js";
import { memoryOf } from "./workbench.js";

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
  { name: "Wasm memory", stat: "wasmBytes", unit: "MB", scale: 1e6, under: 96 },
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
  const { samples, memories } = await bench.read(
    bench.file("demanding.jsonl", lines),
    async (viewer) => {
      await stopRecordingRequests(viewer);
      const at = within((await viewer.state()).viewport);
      const [samples, memories] = [
        /** @type {State["stats"][]} */ ([]),
        /** @type {number[]} */ ([]),
      ];
      for (const goal of [screens / 10, screens]) {
        samples.push(
          ...(await viewer.page.evaluate(scroll, { screens: goal - samples.length, at })),
        );
        assert.equal(samples.length, goal, "the scrolling stopped early");
        memories.push(await tabMemory(viewer));
      }
      return { samples, memories };
    },
  );

  const [few, many] = [screens / 10, screens].map((count) => count.toLocaleString("en"));
  yield growth(`${few} screens`, `${many} screens`)("The tab's memory", memories, "MB", {
    atMost: 1.1,
  });
  for (const { name, stat, unit, scale, under } of GAUGES) {
    const peak = (/** @type {State["stats"][]} */ part) =>
      Math.max(...part.map((stats) => stats[stat])) / scale;
    const [early, late] = [peak(samples.slice(0, screens / 2)), peak(samples.slice(screens / 2))];
    yield growth("First half", "Second half")(`${name}, peak`, [early, late], unit, {
      atMost: 1.1,
    });
    if (under) yield figure(`${name}, peak`, peak(samples), unit, { under });
  }
}

/**
 * The megabytes of the tab's process that no other shares, once its garbage is collected.
 * @param {import("../support/viewer.js").Viewer} viewer
 */
async function tabMemory(viewer) {
  await viewer.settled();
  await viewer.devtools.send("HeapProfiler.collectGarbage");
  // The browser has other renderers, which have done far less.
  const [tab] = (await processesOf(browserOf(viewer.page)))
    .filter(({ type }) => type === "renderer")
    .sort((a, b) => b.cpuTime - a.cpuTime);
  return memoryOf(tab.id, "RssAnon");
}
