/** Many windows on one server, and logs that are replaced or deleted while they are followed. */

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { PLAIN_HOST } from "../support/chromium.js";
import { logLines, prompt } from "../support/log.js";
import { slowTest } from "./harness/browser.js";
import { numbered, numbersOn, textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const allowedOrigins = [];
const app = stage(
  {
    "watched.jsonl": logLines("Watched", numbered(700)),
    "edited.jsonl": logLines("Edited", numbered(700)),
    "deleted.jsonl": logLines("Deleted", numbered(3)),
  },
  { allowedOrigins, flags: ["--allow-host", PLAIN_HOST] },
);

const line = (text) => `${JSON.stringify(prompt(text))}\n`;

slowTest("twenty windows load, follow and jump, over plain HTTP to another machine", async () => {
  const address = new URL(await app.addressOf("Watched"));
  address.hostname = PLAIN_HOST;
  allowedOrigins.push(address.origin);
  const windows = [await app.tab({ viewport: { width: 390, height: 400 } })];
  await windows[0].load(address);
  assert.equal(await windows[0].page.evaluate(() => isSecureContext), false);
  while (windows.length < 20) {
    windows.push(await app.beside(windows[0]));
    await windows.at(-1).load(address);
  }

  appendFileSync(app.path("watched.jsonl"), line("To all"));
  for (const reader of windows) {
    assert.equal(await reader.page.evaluate(() => document.hidden), false);
    await reader.endsWith("To all");
  }
  assert.equal(numbersOn(await windows.at(-1).press("Home"))[0], 1);
});

test("a log that is edited by replacing it shows its new text, at the reader's place", async () => {
  const reader = await app.open("Edited");
  const path = app.path("edited.jsonl");
  const before = await reader.press("Home");
  writeFileSync(
    `${path}~`,
    readFileSync(path, "utf8").replace('"line 2"', '"redacted"') + line("More"),
  );
  renameSync(`${path}~`, path);
  const after = await reader.until((state) => textsOn(state).includes("redacted"));
  assert.deepEqual(after.anchor, before.anchor);
  assert.equal(textsOn(await reader.press("End")).at(-1), "More");
});

test("a log that is deleted says so, and is followed again when it is back", async () => {
  const reader = await app.open("Deleted");
  const path = app.path("deleted.jsonl");
  const content = readFileSync(path, "utf8");
  rmSync(path);
  const state = await reader.until(({ error }) => /has been deleted/.test(error));
  assert.deepEqual(numbersOn(state), [1, 2, 3]);
  writeFileSync(path, content + line("Back"));
  assert.equal((await reader.endsWith("Back")).error, null);
});
