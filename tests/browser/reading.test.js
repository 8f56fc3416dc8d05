/** A log of several slices, read with wheel, keys and the chrome's controls. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines } from "../support/log.js";
import { keyOf, moved, travel, within } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { slowTest } from "./harness/browser.js";
import { assertNear, day, numbered, numbersOn, range } from "./harness/fixtures.js";
import { DARK_GROUND, DARK_TEXT } from "./harness/picture.js";
import { stage } from "./harness/stage.js";

const DAY = day("Day", 2.2);
const CHECKPOINTS = DAY.filter((line) => line.includes('"checkpoint ')).length;
const LINES = 600;
const PAGES = /\/viewport/;

const app = stage({ "day.jsonl": DAY, "lines.jsonl": logLines("Lines", numbered(LINES, 60)) });

test("a log opens at its end, after one page, and is drawn", async () => {
  const reader = await app.open("Lines");
  const state = await reader.state();
  assert.equal(numbersOn(state).at(-1), LINES);
  assert.deepEqual([state.followLatest, state.error, state.stats.pageRequests], [true, null, 1]);
  assert.equal(await reader.page.title(), "Lines · Ringside");
  assert.ok(!reader.page.url().includes("token"), "the token leaves the address");

  for (const { top, height } of state.rows.slice(1)) {
    const picture = await reader.picture({ ...state.viewport, y: top, height });
    assert.ok(picture.countOf(DARK_TEXT, 60) > 20, "each row has text where it is said to be");
  }
  const picture = await reader.picture();
  assert.ok(picture.countOf(DARK_GROUND) > 0.5 * picture.width * picture.height);
});

test("a settled viewer draws and asks for nothing, however often its state is read", async () => {
  const reader = await app.open("Day");
  await reader.wheel(-400);
  await reader.caughtUp();
  const [before, requests] = [await reader.state(), reader.requests.length];
  await reader.page.evaluate(async () => {
    for (let frame = 0; frame < 60; frame++) {
      window.ringside.state();
      await new Promise(requestAnimationFrame);
    }
  });
  assert.deepEqual(await reader.state(), before);
  assert.equal(reader.requests.length, requests);
});

test("the wheel moves the text by its distance, and ends and resumes following", async () => {
  const reader = await app.open("Lines");
  const end = await reader.state();
  await reader.wheel(-3);
  const raised = await reader.settled();
  assert.deepEqual([moved(end, raised), raised.followLatest], [3, false]);
  await reader.wheel(100);
  const back = await reader.settled();
  assert.deepEqual([moved(end, back), back.followLatest], [0, true]);
});

test("a notch of a real wheel goes as far as Firefox scrolls a page", async () => {
  const reader = await app.open("Lines");
  const end = await reader.state();
  // No driver makes this event. Its unit is lines if that is read first, and pixels otherwise.
  await reader.page.locator("canvas").evaluate((canvas, { x, y }) => {
    const notch = new WheelEvent("wheel", { clientX: x, clientY: y, bubbles: true });
    let inLines;
    const fixUnit = (asksForUnit) => (inLines ??= asksForUnit);
    Object.defineProperties(notch, {
      deltaMode: { get: () => Number(fixUnit(true)) },
      deltaY: { get: () => (fixUnit(false) ? -6 : -114) },
    });
    canvas.dispatchEvent(notch);
  }, within(end.viewport));
  assert.equal(moved(end, await reader.settled()), 114);
});

test("keys scroll by lines and by screens", async () => {
  const reader = await app.open("Lines");
  const distanceOf = async (key) => travel(await reader.film(() => reader.press(key)));
  const line = await distanceOf("ArrowUp");
  const screen = await distanceOf("PageUp");
  const { height } = (await reader.state()).viewport;
  assert.ok(line > 10 && line < 100, `a line of ${line}`);
  assert.ok(screen > 0.7 * height && screen < height, `a screen of ${screen}`);
  assertNear(await distanceOf("Shift+Space"), screen, 2);
  assertNear(await distanceOf("Space"), -screen, 2);
  assertNear(await distanceOf("ArrowDown"), -line, 2);
  assertNear(await distanceOf("PageDown"), -screen, 2);
});

test("Home asks for little and then stops, and End returns", async () => {
  const reader = await app.open("Lines");
  const before = await reader.state();
  for (let repeat = 0; repeat < 10; repeat++) await reader.page.keyboard.down("Home");
  await reader.page.keyboard.up("Home");
  const start = await reader.settled();
  assert.equal(numbersOn(start)[0], 1);
  assert.equal(start.stats.pageRequests - before.stats.pageRequests, 1);

  const end = await reader.press("End");
  assert.deepEqual([numbersOn(end).at(-1), end.followLatest], [LINES, true]);
});

test("keys step from prompt to prompt", async () => {
  const reader = await app.open("Lines");
  const firstPrompt = ({ rows, viewport }) =>
    rows.find(({ role, top }) => role === "user" && top >= viewport.y).text;
  await reader.press("Home");
  assert.equal(firstPrompt(await reader.press("n")), "line 6");
  assert.equal(firstPrompt(await reader.press("n")), "line 11");
  assert.equal(firstPrompt(await reader.press("p")), "line 6");
});

slowTest("reading back to the start shows every checkpoint once, in order", async () => {
  const reader = await app.open("Day");
  const { viewport } = await reader.state();
  const [seen, objects] = [new Map(), new Set()];
  for (let state = await reader.state(); ; state = await reader.settled()) {
    for (const row of state.rows.toReversed()) {
      objects.add(row.objectId);
      if (row.text.startsWith("checkpoint ")) seen.set(keyOf(row), Number(row.text.slice(11)));
    }
    if (state.rows[0].text === "checkpoint 1") break;
    await reader.wheel(-viewport.height, within(viewport));
  }
  assert.deepEqual([...seen.values()].reverse(), range(1, CHECKPOINTS));
  assert.equal(objects.size, 3);
});

test("a jump along the rail is one page read", async () => {
  const reader = await app.open("Lines");
  for (const share of [0.25, 0.73, 0.04]) {
    const before = reader.requests.filter((url) => PAGES.test(url)).length;
    await reader.click("archive", 0.5, share);
    assertNear(numbersOn(await reader.settled())[0], share * LINES, 0.03 * LINES);
    assert.equal(reader.requests.filter((url) => PAGES.test(url)).length - before, 1);
  }
});

test("dragging the rail moves the rows with it", async () => {
  const reader = await app.open("Lines");
  const track = await reader.control("archive");
  const { mouse } = reader.page;
  await mouse.move(within(track).x, within(track).y);
  await mouse.down();
  for (const share of [0.2, 0.23, 0.8]) {
    await mouse.move(within(track).x, within(track, 0.5, share).y);
    assertNear(numbersOn(await reader.settled())[0], share * LINES, 0.03 * LINES);
  }
  await mouse.up();
});

test("keys move between the parts, and Latest returns", async () => {
  const reader = await app.open("Lines");
  const use = async (key) => numbersOn(await reader.press(key));
  const places = [await use("["), await use("["), await use("[")];
  assertNear(places[1][0] - places[2][0], 60, 3);
  assertNear((await use("]"))[0], places[1][0], 8);
  await reader.click("latest");
  const state = await reader.settled();
  assert.deepEqual([numbersOn(state).at(-1), state.followLatest], [LINES, true]);
});

test("a failed page keeps the picture, waits, and comes with Retry", async () => {
  const reader = await app.open("Lines");
  const before = await reader.state();
  const pages = await reader.hold(PAGES);
  await reader.click("archive", 0.5, 0.5);
  await eventually(pages.count);
  await pages.release({ fail: true });

  const failed = await reader.settled();
  assert.match(failed.error, /cannot be reached/);
  assert.deepEqual(failed.rows, before.rows);
  assert.deepEqual(failed.controls.latest, before.controls.latest);
  assert.equal(failed.stats.pageRequests - before.stats.pageRequests, 1);

  await reader.click("retry");
  const retried = await reader.settled();
  assert.deepEqual([retried.error, retried.controls.retry], [null, undefined]);
  assertNear(numbersOn(retried)[0], LINES / 2, 0.03 * LINES);
});

test("a page that arrives during wheel input adds no movement of its own", async () => {
  const reader = await app.open("Lines");
  const pages = await reader.hold(PAGES);
  let notches = 0;
  const notch = async () => {
    notches++;
    await reader.wheel(-120);
    return reader.resting();
  };
  const frames = await reader.film(async () => {
    await eventually(notch, ({ loading }) => loading);
    await eventually(pages.count);
    await Promise.all([pages.release(), notch(), notch(), notch()]);
    await reader.settled();
  });
  assert.ok(frames.at(-1).stats.residentRows > frames[0].stats.residentRows);
  assert.equal(travel(frames), notches * 120);
});
