/** The list of transcripts, and the address that names one and a place in it. */

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { logLines, prompt } from "../support/log.js";
import { within } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { slowTest } from "./harness/browser.js";
import { assertNear, day, range, textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const NOTES = range(1, 130).map((n) => [
  `notes/${n}.jsonl`,
  logLines(`Note ${n}`, [prompt(`This is note ${n}.`)]),
]);

const app = stage({ ...Object.fromEntries(NOTES), "day.jsonl": day("Day", 2.5) });

const entriesOf = ({ controls }) => Object.keys(controls).filter((it) => it.startsWith("session:"));

async function somewhereInTheDay() {
  const reader = await app.open("Day");
  await reader.click("archive", 0.5, 0.3);
  await reader.settled();
  await reader.wheel(437);
  return [reader, await reader.settled()];
}

function assertSamePlace(state, { anchor, sessionId }) {
  const { offset, ...row } = state.anchor;
  assert.deepEqual({ ...row, offset: anchor.offset }, anchor);
  assertNear(offset, anchor.offset);
  assert.equal(state.sessionId, sessionId);
}

slowTest("the printed address opens the most recent transcript", async () => {
  const latest = { ...prompt("And this is news."), timestamp: new Date().toISOString() };
  appendFileSync(app.path("notes/7.jsonl"), `${JSON.stringify(latest)}\n`);
  await eventually(async () => (await app.server.sessions())[0].title === "Note 7");
  const reader = await app.tab();
  const texts = textsOn(await reader.load(app.server.address));
  assert.deepEqual(texts, ["This is note 7.", "And this is news."]);
});

test("a reload returns to the same line, even straight after a scroll", async () => {
  const [reader] = await somewhereInTheDay();
  await reader.caughtUp();
  // Without timers, the address stays behind however slow the machine is.
  await reader.page.evaluate(() => {
    window.setTimeout = () => 0;
  });
  await reader.wheel(437);
  const place = await reader.settled();
  assertSamePlace(await reader.reload(), place);
});

slowTest("a pasted link opens the same line, and holds no token", async () => {
  const [reader, place] = await somewhereInTheDay();
  await reader.caughtUp();
  const link = reader.page.url();
  assert.ok(!link.includes("token"));

  const other = await app.tab({ storageState: await reader.page.context().storageState() });
  assertSamePlace(await other.load(link), place);
});

test("Back undoes jumps and switches, and Forward redoes them", async () => {
  const [reader, place] = await somewhereInTheDay();
  const start = await reader.press("Home");
  const [entry] = entriesOf(start).filter((name) => !name.endsWith(start.sessionId));
  await reader.click(entry);
  await reader.caughtUp();
  const note = await reader.state();

  for (const [go, expected] of [
    ["goBack", start],
    ["goBack", place],
    ["goForward", start],
    ["goForward", note],
  ]) {
    await reader.page[go]();
    await reader.caughtUp();
    assertSamePlace(await reader.state(), expected);
  }
});

test("an address that names no place falls back to the end", async () => {
  const reader = await app.open("Day");
  const end = await reader.state();
  await reader.press("Home");
  await reader.page.evaluate((id) => location.assign(`#session=${id}&object=gone`), end.sessionId);
  await reader.says(/no longer in the transcript/);
  assert.deepEqual((await reader.settled()).rows, end.rows);
});

test("the list scrolls past its first page without moving the rows", async () => {
  const reader = await app.open("Day");
  const before = await reader.state();
  const over = within(before.controls[entriesOf(before)[0]]);
  const seen = new Set();
  const scroll = async () => {
    for (const entry of entriesOf(await reader.settled())) seen.add(entry);
    await reader.wheel(600, over);
    return seen.size;
  };
  await eventually(scroll, (count) => count === NOTES.length + 1);
  assert.deepEqual((await reader.settled()).rows, before.rows);
});

test("the filter narrows the list, and its letters are not commands", async () => {
  const reader = await app.open("Day");
  const before = await reader.press("l");
  await reader.page.keyboard.type("note 129");
  const filtered = await reader.settled();
  assert.deepEqual(entriesOf(filtered), [`session:${await app.server.idOf("Note 129")}`]);
  assert.deepEqual(filtered.rows, before.rows);

  await reader.click(entriesOf(filtered)[0]);
  assert.deepEqual(textsOn(await reader.settled()), ["This is note 129."]);
});
