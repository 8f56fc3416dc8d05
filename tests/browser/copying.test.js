/** Selecting text, and everything that fills the clipboard. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines, prompt, reply } from "../support/log.js";
import { within } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { boundsOfRow, COPY_LISTING, numbered, numbersOn, range } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const CODE = 'fn main() {\n\tprintln!("<b>naïve</b>");\n}';
const MARKDOWN = `Run **this**:\n\n\`\`\`rust\n${CODE}\n\`\`\``;
const LONG = range(1, 9000)
  .map((n) => `Paragraph ${n} of a very long answer, déjà vu.`)
  .join("\n\n");

const app = stage({
  "short.jsonl": logLines("Short", [
    prompt("What does it cost?"),
    reply("Unquestionably it costs $5 and then $10, or **echo $A $B**."),
    reply(MARKDOWN),
  ]),
  "lines.jsonl": logLines("Lines", numbered(240, 60)),
  "long.jsonl": logLines("Long", [prompt("Go on."), reply(LONG)]),
});

/** A point on the one line of text that a reply has. */
const lineOf = (state, start, x) => {
  const row = boundsOfRow(state, start);
  return { x: row.x + x, y: row.y + row.height - 22 };
};

test("a double click takes a word, and a triple click a paragraph with its dollars", async () => {
  const reader = await app.open("Short");
  const point = lineOf(await reader.state(), "Unquestionably", 40);
  const before = await reader.picture();
  await reader.clickAt(point, 2);
  assert.equal(await reader.copied(), "Unquestionably");
  assert.ok((await reader.picture()).differences(before) > 1000, "the selection is drawn");
  await reader.clickAt(point, 3);
  assert.equal(await reader.copied(), "Unquestionably it costs $5 and then $10, or echo $A $B.");
});

test("buttons copy a listing as it is, and a row as Markdown", async () => {
  const reader = await app.open("Short");
  assert.equal(await reader.copied(() => reader.clickTarget(COPY_LISTING)), CODE);
  await reader.says(/^Copied/);
  assert.equal(await reader.copied(() => reader.clickTarget("Copy as Markdown")), MARKDOWN);
});

test("a field's own text is copied from it, whatever else is selected", async () => {
  const reader = await app.open("Short");
  await reader.clickAt(lineOf(await reader.state(), "Unquestionably", 40), 2);
  const filter = reader.page.getByRole("textbox");
  await filter.fill("short");
  await filter.selectText();
  assert.equal(await reader.copied(), "short");
  await filter.clear();
});

test("a selection dragged across 200 rows and several pages is copied whole", async () => {
  const reader = await app.open("Lines");
  const { mouse } = reader.page;
  const state = await reader.state();
  const [from, middle] = [lineOf(state, "line 240", 300), within(state.viewport)];
  await mouse.move(from.x, from.y);
  await mouse.down();
  await mouse.move(middle.x, middle.y);
  const scroll = () => reader.wheel(-1200, middle).then(() => reader.settled());
  const far = await eventually(scroll, (state) => numbersOn(state)[0] < 35);
  const first = numbersOn(far)
    .slice(2)
    .find((n) => n % 5 !== 1);
  const to = lineOf(far, `line ${first}`, 1);
  await mouse.move(to.x, to.y);
  await mouse.up();

  const expected = range(first, 240).map((n) => `${n % 5 === 1 ? "You" : "Assistant"}:\nline ${n}`);
  assert.deepEqual((await reader.copied()).split("\n\n"), expected);
  await reader.press("End");
  assert.deepEqual((await reader.copied()).split("\n\n"), expected);
});

test("an excerpt is read on in pieces, and copied whole", async () => {
  const reader = await app.open("Long");
  const [row] = (await reader.state()).rows;
  assert.ok(row.text.length < LONG.length && LONG.startsWith(row.text));
  assert.equal(await reader.copied(() => reader.clickTarget("Copy all")), LONG);

  const furthest = async () =>
    Math.max(...[...(await reader.shownText()).matchAll(/Paragraph (\d+) /g)].map((it) => it[1]));
  const before = await furthest();
  await reader.clickTarget("More");
  assert.ok((await furthest()) > before);
});
