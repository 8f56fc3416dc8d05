/** Browsers, installations and files with something wrong. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines, prompt, reply, toolRun, writePieces } from "../support/log.js";
import { eventually } from "../support/viewer.js";
import { COPY_LISTING, numbered, numbersOn, range, textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const GIANT = "0123456789 giant output\n".repeat(550_000);
const [GIANT_CALL, { toolUseResult, ...GIANT_RESULT }] = toolRun("Bash", { command: "yes" }, GIANT);
const lines = (title, count) => [...logLines(title, numbered(count))];
const SAVED = lines("Saved", 4).map((line) => line.replace(/\n$/, "\r\n"));

const app = stage({
  "good.jsonl": lines("Good", 3),
  "giant.jsonl": logLines("Giant", numbered(16).toSpliced(8, 0, GIANT_CALL, GIANT_RESULT)),
  "cut.jsonl": [lines("Cut", 4).join("").slice(0, -60)],
  "saved.jsonl": ["\ufeff", ...SAVED.toSpliced(3, 0, '{"type":"user", oops\r\n', "\r\n")],
  "replaced.jsonl": logLines("Replaced", numbered(150, 60)),
  "empty.jsonl": [],
  "binary.jsonl": [Buffer.from(range(0, 4095).map((n) => (n * 37) % 256))],
  "notes.jsonl": ["Milk\nEggs\n"],
});

async function assertRefusal(reader, pattern) {
  await reader.page.goto(String(app.server.address));
  const alert = reader.page.getByRole("alert");
  await eventually(
    () => alert.textContent(),
    (text) => pattern.test(text),
  );
  assert.ok(await alert.isVisible());
  assert.ok(await reader.page.getByRole("progressbar").isHidden());
  assert.equal(await reader.page.evaluate(() => window.ringside), undefined);
}

test("a browser without WebGL2 is told so", async () => {
  const reader = await app.tab();
  await reader.page.addInitScript(() => {
    HTMLCanvasElement.prototype.getContext = () => null;
  });
  await assertRefusal(reader, /needs WebGL2/);
});

test("a missing Wasm file gets a plain message", async () => {
  const reader = await app.tab();
  await reader.page.route(/\.wasm$/, (route) => route.fulfill({ status: 404 }));
  await assertRefusal(reader, /could not be loaded.*404/);
});

test("a page and a viewer of different versions do not start", async () => {
  const reader = await app.tab();
  await reader.page.addInitScript(() =>
    document.addEventListener("readystatechange", () => {
      document.querySelector("[name=ringside-bridge]").content = "0";
    }),
  );
  await assertRefusal(reader, /different versions/);
});

test("without the token, the reader is told where to get it", async () => {
  const reader = await app.tab();
  const state = await reader.load(app.server.address.origin);
  assert.match(state.error, /address that Ringside printed/);
  assert.deepEqual(state.rows, []);
});

test("each bad file names itself and its fault, and the good one still opens", async () => {
  const reader = await app.open("Good");
  const sessions = await app.server.sessions();
  const faults = { empty: /is empty/, binary: /is .*binary/, notes: /Claude Code/ };
  for (const [name, fault] of Object.entries(faults)) {
    const { id } = sessions.find(({ problem }) => problem?.includes(`${name}.jsonl`));
    await reader.click(`session:${id}`);
    const state = await reader.until(({ sessionId, error }) => sessionId === id && error);
    assert.match(state.error, new RegExp(`${name}\\.jsonl`));
    assert.match(state.error, fault);
    assert.deepEqual(state.rows, []);
  }
  await reader.click(`session:${await app.server.idOf("Good")}`);
  const state = await reader.settled();
  assert.deepEqual([numbersOn(state), state.error], [[1, 2, 3], null]);
});

test("a half-written last line is left out without a fuss", async () => {
  const state = await (await app.open("Cut")).state();
  assert.deepEqual([textsOn(state), state.error], [["line 1", "line 2", "line 3"], null]);
});

test("a byte order mark, CRLF and a broken line hide no other row", async () => {
  const state = await (await app.open("Saved")).state();
  assert.deepEqual(numbersOn(state), [1, 2, 3, 4]);
  assert.deepEqual([state.rows.length, state.rows[2].role, state.error], [5, "system", null]);
});

test("a result of 13 million characters hides no line, and is copied whole", async () => {
  const reader = await app.open("Giant");
  const seen = new Set();
  const scroll = async () => {
    for (const number of numbersOn(await reader.settled())) seen.add(number);
    await reader.wheel(-400);
    return seen;
  };
  await eventually(scroll, () => seen.has(1));
  assert.deepEqual(
    [...seen].sort((a, b) => a - b),
    range(1, 16),
  );

  await reader.wheel(400);
  await reader.clickTarget(/yes/);
  await reader.clickTarget(COPY_LISTING);
  await reader.says(/^Copied/);
  const copy = await reader.page.evaluate(async () => {
    const text = await navigator.clipboard.readText();
    return { length: text.length, lines: [...new Set(text.split("\n"))] };
  });
  assert.deepEqual(copy, { length: GIANT.length, lines: ["0123456789 giant output", ""] });
});

test("a file that is replaced while it is read starts over", async () => {
  const reader = await app.open("Replaced");
  writePieces(app.path("replaced.jsonl"), logLines("Other", [prompt("Anew"), reply("Yes")]));
  const state = await reader.press("[");
  assert.deepEqual([textsOn(state), state.error], [["Anew", "Yes"], null]);

  writePieces(app.path("replaced.jsonl"), lines("Again", 2));
  assert.deepEqual(numbersOn(await reader.press("End")), [1, 2]);
});
