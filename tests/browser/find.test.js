/** Finding text anywhere in a transcript. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines, reply, toolRun } from "../support/log.js";
import { eventually } from "../support/viewer.js";
import { chromiumTest, playwrightTest } from "./harness/browser.js";
import { boundsOfRow, numbered, range, textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const OUTPUT = range(1, 3000).map((n) => (n === 2500 ? "warning: pangolin" : `output ${n}`));
const RECORDS = numbered(200, 60)
  .toSpliced(190, 0, reply("A third Quokka, number 333."))
  .toSpliced(130, 0, ...toolRun("Bash", { command: "make" }, OUTPUT.join("\n")))
  .toSpliced(100, 0, reply("A second quokka, number 22. 袋鼠"))
  .toSpliced(10, 0, reply("A first quokka, number 1."));

const app = stage({ "zoo.jsonl": logLines("Zoo", RECORDS) });

async function find(query) {
  const reader = await app.open("Zoo");
  await reader.page.keyboard.press("ControlOrMeta+f");
  assert.equal(await reader.focused(), "Find in transcript");
  await reader.page.keyboard.insertText(query);
  return reader;
}

const showing = async (reader, start) => {
  await reader.until((state) => textsOn(state).some((text) => text.startsWith(start)));
  return reader.settled();
};

const highlighted = async (reader, bounds) =>
  (await reader.picture(bounds)).count(([red, , blue]) => red > blue + 40);

/** Runs `action` with one of the find bar's switches on. */
async function withOption(reader, control, action) {
  await reader.click(control);
  await action().finally(() => reader.click(control));
}

test("find steps through pages that were never loaded, and marks each hit", async () => {
  const reader = await find("quokka");
  await reader.says(/^1 of 3/);
  const hits = [
    ["Enter", "A second", /^2 of 3/],
    ["Enter", "A first", /^3 of 3/],
    ["Enter", "A third", /^1 of 3/],
    ["Shift+Enter", "A first", /^3 of 3/],
  ];
  for (const [key, start, status] of hits) {
    await reader.page.keyboard.press(key);
    const row = boundsOfRow(await showing(reader, start), start);
    await reader.says(status);
    assert.ok((await highlighted(reader, row)) > 300, `"${start}" is marked`);
  }

  const closed = await reader.press("Escape");
  assert.equal(closed.controls.findClose, undefined);
  assert.equal(await highlighted(reader, boundsOfRow(closed, "A first")), 0);
});

test("a slash opens find, in place of Firefox's quick find, and is not typed", async () => {
  const reader = await app.open("Zoo");
  await reader.page.keyboard.type("/first quokka");
  await showing(reader, "A first");
  const field = reader.page.getByRole("textbox", { name: "Find in transcript" });
  assert.equal(await field.inputValue(), "first quokka");
});

test("a hit deep in a folded tool result opens it", async () => {
  const reader = await find("PANGOLIN");
  await reader.says(/^1 of 1/);
  await eventually(async () =>
    /output 2499\nwarning: pangolin\noutput 2501/.test(await reader.shownText()),
  );
  assert.ok((await highlighted(reader)) > 300);
});

chromiumTest("text from an input method is found, and its Enter takes no step", async () => {
  const reader = await find("quokka");
  await reader.says(/^1 of 3/);
  const field = reader.page.getByRole("textbox", { name: "Find in transcript" });
  await field.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await reader.caughtUp();
  await reader.says(/^1 of 3/);

  await field.selectText();
  const composition = { text: "dai", selectionStart: 3, selectionEnd: 3 };
  await reader.devtools.send("Input.imeSetComposition", composition);
  await reader.page.keyboard.insertText("袋鼠");
  await reader.says(/^1 of 1/);
  await showing(reader, "A second");
});

test("case and regular expressions are options", async () => {
  const reader = await find("Quokka");
  await reader.says(/^1 of 3/);
  await withOption(reader, "findCase", () => reader.says(/^1 of 1/));

  await reader.page.getByRole("textbox", { name: "Find" }).fill("number \\d{1,2}\\.");
  await reader.says(/^No matches/);
  await withOption(reader, "findRegex", async () => {
    await reader.says(/^1 of 2/);
    await showing(reader, "A second");
  });
});

test("a bad or explosive pattern is refused with its reason", async () => {
  const reader = await find("(quokka");
  const before = await reader.state();
  await withOption(reader, "findRegex", async () => {
    await reader.says(/unclosed group/);
    await reader.page.getByRole("textbox", { name: "Find" }).fill("((a{100}){100}){100}");
    await reader.says(/too (large|complex|costly|long|much)/);
  });
  assert.deepEqual((await reader.state()).rows, before.rows);
});

playwrightTest("a search can be stopped, and taken up again", async () => {
  const reader = await find("");
  const searches = await reader.hold(/\/search/);
  await reader.page.keyboard.insertText("first quokka");
  await eventually(searches.count);
  await reader.says(/^Searching/);
  const aborted = reader.page.waitForEvent("requestfailed");
  await reader.click("findCancel");
  await reader.says(/^Stopped/);
  assert.ok((await reader.state()).followLatest);

  // Firefox tells that a request was aborted only once it is let go.
  await Promise.all([aborted, searches.release()]);
  await reader.click("findEarlier");
  await showing(reader, "A first");
});
