/** Home: from a remembered phrase to its line and back. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines, prompt, reply, toolRun, writePieces } from "../support/log.js";
import { textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const filler = Array.from({ length: 200 }, (_, number) => reply(`Step ${number}`));
const app = stage(
  {
    "orchard/long.jsonl": logLines("Long day", [
      ...filler,
      ...toolRun("Bash", { command: "cat notes" }, "we chose the medlar for its frost"),
      ...filler,
    ]),
    "orchard/short.jsonl": logLines("Short day", [prompt("Is it the medlar or the quince?")]),
  },
  { found: true },
);

const field = (reader) => reader.target("Search everything that was said", "textbox");

for (const width of [1280, 390]) {
  test(`the keyboard alone leads from a phrase to its line and back, at ${width} px`, async () => {
    const reader = await app.tab({ viewport: { width, height: 780 } });
    const { keyboard } = reader.page;
    assert.ok((await reader.load(app.server.address)).home);
    await keyboard.type("the MEDL");
    await reader.says(/^Found in 2 sessions/);
    await reader.press("Enter");
    assert.match(await reader.shownText(), /we chose the medlar/);
    const marked = await reader.picture();

    await reader.page.goBack();
    await reader.until((state) => state.home);
    assert.equal(await field(reader).inputValue(), "the MEDL");
    await keyboard.press("ArrowDown");
    await keyboard.press("ArrowDown");
    await reader.says(/^You: Is it the medlar/);
    assert.deepEqual(textsOn(await reader.press("Enter")), ["Is it the medlar or the quince?"]);

    await reader.press("ControlOrMeta+k");
    await keyboard.type("chose the medlar");
    await keyboard.press("Enter");
    await reader.until((state) => textsOn(state).includes("Step 199"));
    await reader.settled();
    assert.notDeepEqual(await reader.picture(), marked, "another part of the line is highlighted");
    assert.ok((await reader.press("Escape")).home);
  });
}

test("a search outlasts a reload, and Home hears of a new session", async () => {
  const reader = await app.tab();
  await reader.load(app.server.address);
  await field(reader).fill("quince");
  await reader.says(/^Found in 1 session/);
  await reader.reload();
  await reader.says(/^Found in 1 session/);

  await reader.press("Escape");
  assert.equal(await field(reader).inputValue(), "");
  writePieces(app.path("orchard/new.jsonl"), logLines("Just begun", [prompt("Hello")]));
  await reader.page.getByRole("button", { name: /^Just begun.*1 prompt$/ }).waitFor();
});

test("a chosen file is imported and opened", async () => {
  const reader = await app.tab();
  await reader.load(app.server.address);
  const choosing = reader.page.waitForEvent("filechooser");
  await reader.click("import");
  const log = logLines("From elsewhere", [prompt("Brought along")]);
  await (await choosing).setFiles(writePieces(app.path("../chosen.jsonl"), log));
  await reader.says(/^Imported chosen\.jsonl, with 1 transcript: “From elsewhere”/);
  await reader.endsWith("Brought along");
});
