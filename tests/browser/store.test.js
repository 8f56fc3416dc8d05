/** Importing by dropping a file, then renaming and deleting the result. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { logLines, prompt, reply, writePieces } from "../support/log.js";
import { textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const app = stage({ "kept.jsonl": logLines("Kept", [prompt("Read in place")]) });

const titles = async () => (await app.server.sessions()).map(({ title }) => title).sort();
const messages = (text) => JSON.stringify([{ role: "user", content: text }]);

const drop = (reader, name, content) =>
  reader.page.locator("canvas").drop({ files: writePieces(app.path(name), [content]) });

async function openDropped(text) {
  const reader = await app.open("Kept");
  await drop(reader, "chat.json", messages(text));
  await reader.until((state) => textsOn(state).includes(text));
  await reader.settled();
  return reader;
}

test("a dropped file opens, and dropping it again makes no duplicate", async () => {
  const log = gzipSync([...logLines("Packed", [prompt("Unpack me"), reply("Done")])].join(""));
  const ids = new Set();
  for (const name of ["packed.jsonl.gz", "again.jsonl.gz"]) {
    const reader = await app.open("Kept");
    await drop(reader, name, log);
    await reader.says(new RegExp(`^Imported ${name}, with 1 transcript: “Packed”$`));
    const state = await reader.settled();
    assert.deepEqual(textsOn(state), ["Unpack me", "Done"]);
    assert.ok(state.controls[`session:${state.sessionId}`], "it is listed");
    ids.add(state.sessionId);
  }
  assert.equal(ids.size, 1);
});

test("a dropped file that cannot be read says why, and changes nothing", async () => {
  const reader = await app.open("Kept");
  const before = await titles();
  await drop(reader, "shopping.txt", "Milk\nEggs\n");
  await reader.says(/shopping\.txt.*Claude Code/s);
  await drop(reader, "cut.json", messages("A long question").slice(0, -9));
  await reader.says(/^cut\.json/);
  assert.deepEqual(textsOn(await reader.settled()), ["Read in place"]);
  assert.deepEqual(await titles(), before);
});

test("a stored transcript can be renamed", async () => {
  const reader = await openDropped("Rename me");
  await reader.click("menu");
  await reader.click("rename");
  await reader.page.keyboard.insertText("Größe <b>");
  await reader.press("Enter");
  assert.equal(await reader.page.title(), "Größe <b> · Ringside");
  assert.ok((await titles()).includes("Größe <b>"));
});

test("a stored transcript is deleted only after a confirmation", async () => {
  const reader = await openDropped("Delete me");
  for (const answer of ["cancel", "confirm"]) {
    assert.ok((await titles()).includes("Delete me"));
    await reader.click("menu");
    await reader.click("delete");
    await reader.says(/“Delete me” will be removed/);
    await reader.click(answer);
    await reader.settled();
  }
  assert.ok(!(await titles()).includes("Delete me"));
  const state = await reader.state();
  assert.ok(state.rows.length > 0 && !textsOn(state).includes("Delete me"), "another one opens");
});

test("a file that is read in place can be renamed, and not deleted", async () => {
  const reader = await app.open("Kept");
  await reader.click("menu");
  const { controls } = await reader.until((state) => state.controls.theme);
  assert.ok(controls.rename && !controls.delete);
});

test("a dropped export names the conversation that it skipped", async () => {
  const message = { author: { role: "user" }, content: { parts: ["Hello"] } };
  const chats = [
    { title: "Read", current_node: "a", mapping: { a: { message } } },
    { title: "Mute", mapping: {} },
  ];
  const reader = await app.open("Kept");
  await drop(reader, "export.json", JSON.stringify(chats));
  await reader.says(/“Mute”, holds no readable message/);
  await reader.until((state) => textsOn(state).includes("Hello"));
});
