/** A touch screen 390 pixels wide. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines, prompt, reply, thought } from "../support/log.js";
import { drift, moved, steps, travel, within } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { assertNear, boundsOfRow, numbered, numbersOn, range } from "./harness/fixtures.js";
import { PHONE, stage } from "./harness/stage.js";

const THUMB = { x: 150, y: 200 };
const PAGES = /\/viewport/;

const app = stage(
  {
    "lines.jsonl": logLines("Lines", numbered(380, 100)),
    "folds.jsonl": logLines(
      "Folds",
      range(1, 300).map((n) => thought(`Thought ${n}`)),
    ),
    "word.jsonl": logLines("Word", [prompt("Name it."), reply("Supercalifragilistic indeed")]),
  },
  { browser: { ...PHONE, deviceScaleFactor: 1 } },
);

const tap = async (reader, control, ...shares) =>
  reader.finger.tap(within(await reader.control(control), ...shares));

/** Pulls until the viewer asks for the page before, which is kept back. */
async function pullTowardNextPage(reader) {
  const pages = await reader.hold(PAGES);
  const pull = async () => {
    await reader.finger.pull(THUMB, 400);
    await reader.finger.up();
    return reader.resting();
  };
  await eventually(pull, ({ loading }) => loading);
  await eventually(pages.count);
  return pages;
}

test("the text follows a finger, and stays where it is put down", async () => {
  const reader = await app.open("Lines");
  const before = await reader.state();
  await reader.finger.pull(THUMB, 240);
  assertNear(moved(before, await reader.settled()), 240);
  await reader.finger.up();
  assertNear(moved(before, await reader.settled()), 240);
});

test("a page that arrives under a resting finger moves nothing", async () => {
  const reader = await app.open("Lines");
  const pages = await pullTowardNextPage(reader);
  await reader.finger.pull(THUMB, 80);
  await reader.resting();
  const frames = await reader.film(() => pages.release().then(() => reader.settled()));
  await reader.finger.up();
  assert.ok(frames.at(-1).stats.residentRows > frames[0].stats.residentRows);
  assert.equal(drift(frames), 0);
});

test("a flick coasts, and just as far if a page arrives meanwhile", async () => {
  const reader = await app.open("Lines");
  const flick = (meanwhile) =>
    reader.film(async () => {
      await reader.finger.flick(THUMB, 160, 80);
      await meanwhile?.();
      await reader.settled();
    });
  const plain = await flick();
  assert.ok(travel(plain) > 3 * 160, `it went ${travel(plain)}`);

  const pages = await pullTowardNextPage(reader);
  const disturbed = await flick(pages.release);
  assert.ok(disturbed.at(-1).stats.residentRows > disturbed[0].stats.residentRows);
  assert.ok(steps(disturbed).every((step) => step >= 0));
  assertNear(travel(disturbed), travel(plain), 5);
});

test("a touch during a fling stops it there and opens nothing", async () => {
  const reader = await app.open("Folds");
  const isOpen = reader.page.getByRole("button", { expanded: true });
  const flung = await reader.film(async () => {
    await reader.finger.flick(THUMB, 160, 40);
    await reader.finger.tap(THUMB);
    await reader.caughtUp();
  });
  assert.ok(travel(flung) < 1700, `unstopped, it would go 1,750, and it went ${travel(flung)}`);
  assert.equal(await isOpen.count(), 0);

  await reader.finger.tap(THUMB);
  await isOpen.waitFor();
});

test("a long press selects a word, and a button copies it", async () => {
  const reader = await app.open("Word");
  const row = boundsOfRow(await reader.state(), "Supercali");
  const unselected = await reader.picture(row);
  await reader.finger.down({ x: row.x + 40, y: row.y + row.height - 22 });
  await eventually(async () => (await reader.picture(row)).differences(unselected) > 1000);
  await reader.finger.up(700);
  assert.equal(await reader.copied(() => tap(reader, "copy")), "Supercalifragilistic");
});

test("the list is a drawer, and a tap on the rail jumps", async () => {
  const reader = await app.open("Word");
  const entry = `session:${await app.server.idOf("Lines")}`;
  assert.equal((await reader.state()).controls[entry], undefined);
  await tap(reader, "list");
  await tap(reader, entry);
  const opened = await reader.until((state) => numbersOn(state).includes(380));
  assert.equal(opened.controls[entry], undefined);

  await tap(reader, "archive", 0.5, 0.3);
  assertNear(numbersOn(await reader.settled())[0], 0.3 * 380, 15);
});

test("every control is on screen and as large as a finger", async () => {
  const reader = await app.open("Folds");
  for (const opener of [undefined, "list", "menu", "find"]) {
    if (opener) await tap(reader, opener);
    await reader.caughtUp();
    const controls = await reader.page
      .locator("button, input")
      .evaluateAll((all) =>
        all.map((it) => ({ name: it.ariaLabel, ...it.getBoundingClientRect().toJSON() })),
      );
    assert.ok(controls.length >= 5);
    const misfits = controls.filter(
      ({ width, height, left, right }) => width < 44 || height < 44 || left < 0 || right > 390,
    );
    assert.deepEqual(misfits, [], `with ${opener ?? "nothing"} open`);
    if (opener === "find") assert.equal(await reader.focused(), "Find in transcript");
    await reader.press("Escape");
  }
  assert.equal(await reader.page.evaluate(() => document.documentElement.scrollWidth), 390);
});
