/** Chains of snapshots, which may overlap, repeat, loop or break. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { writePieces } from "../support/log.js";
import { numbersOn, range, textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const BOUNDARY = "Earlier stored snapshot; some rows may repeat";

const snapshot = (id, [first, last], prev) => {
  const messages = range(first, last).map((n) => ({
    id: `m${n}`,
    role: "user",
    text: `line ${n}`,
  }));
  return [JSON.stringify({ id, title: id, messages, prev })];
};

const app = stage({
  "overlapping/a.json": snapshot("Overlapping", [1, 3]),
  "overlapping/b.json": snapshot("Overlapping", [2, 5], "a"),
  "duplicate/a.json": snapshot("Duplicate", [1, 3]),
  "duplicate/b.json": snapshot("Duplicate", [3, 4], "a"),
  "duplicate/c.json": snapshot("Duplicate", [3, 5], "b"),
  "looping/a.json": snapshot("Looping", [1, 1], "b"),
  "looping/b.json": snapshot("Looping", [2, 2], "a"),
  "looping/c.json": snapshot("Looping", [3, 3], "b"),
  "broken/b.json": snapshot("Broken", [3, 4], "a"),
  "escaping/b.json": snapshot("Escaping", [8, 9], "../overlapping/a"),
  "foreign/a.json": snapshot("Stranger", [1, 2]),
  "foreign/b.json": snapshot("Foreign", [3, 4], "a"),
  "long/a.json": snapshot("Long", [1, 1500]),
  "long/b.json": snapshot("Long", [1490, 3000], "a"),
});

/** Clicks a control, and gives the state and the number of pages that it cost. */
async function use(reader, control) {
  const before = await reader.state();
  await reader.click(control);
  const state = await reader.settled();
  return { ...state, pages: state.stats.pageRequests - before.stats.pageRequests };
}

test("an overlap is shown once, under a label, and only when asked for", async () => {
  const reader = await app.open("Overlapping");
  const opened = await reader.state();
  assert.deepEqual([numbersOn(opened), opened.controls.archive], [[2, 3, 4, 5], undefined]);
  const earlier = await use(reader, "earlier");
  assert.deepEqual(textsOn(earlier), ["line 1", BOUNDARY, ...textsOn(opened)]);
  assert.equal(earlier.pages, 1);
});

test("a page of nothing but repeats waits for the next action", async () => {
  const reader = await app.open("Duplicate");
  const repeats = await use(reader, "earlier");
  assert.deepEqual([numbersOn(repeats).slice(0, 2), repeats.pages], [[3, 4], 1]);
  await reader.wheel(-100);
  await reader.settled();
  assert.deepEqual(numbersOn(await reader.press("Home")), [1, 2, 3, 4, 5]);
});

test("a loop is refused, with the picture kept", async () => {
  const reader = await app.open("Looping");
  await use(reader, "earlier");
  const before = await use(reader, "earlier");
  assert.deepEqual(numbersOn(before), [1, 2, 3]);
  const refused = await use(reader, "earlier");
  assert.match(refused.error, /loops/);
  assert.deepEqual([refused.rows, refused.pages], [before.rows, 0]);
});

test("a missing link keeps the picture, and Retry finds it once it is back", async () => {
  const reader = await app.open("Broken");
  const failed = await use(reader, "earlier");
  assert.match(failed.error, /a\.json is missing/);
  assert.deepEqual(numbersOn(failed), [3, 4]);

  writePieces(app.path("broken/a.json"), snapshot("Broken", [1, 2]));
  const mended = await use(reader, "retry");
  assert.deepEqual([numbersOn(mended), mended.error], [[1, 2, 3, 4], null]);
});

test("a link out of the folder, or into another transcript, is refused", async () => {
  const reasons = { Escaping: /outside this folder/, Foreign: /another transcript/ };
  for (const [title, reason] of Object.entries(reasons)) {
    const reader = await app.open(title);
    const before = await reader.state();
    const refused = await use(reader, "earlier");
    assert.match(refused.error, reason);
    assert.deepEqual(refused.rows, before.rows);
  }
});

test("Newer finds the way back through the snapshots that were visited", async () => {
  const reader = await app.open("Long");
  const walk = async (control, hasArrived) => {
    for (let clicks = 0; clicks < 10; clicks++) {
      if (hasArrived(await use(reader, control))) return;
    }
    assert.fail(`${control} does not get there`);
  };
  await walk("earlier", (state) => numbersOn(state)[0] === 1);
  await walk("newer", (state) => numbersOn(state).some((n) => n > 1500 && n < 2900));
  await walk("newer", (state) => state.followLatest && numbersOn(state).at(-1) === 3000);
});
