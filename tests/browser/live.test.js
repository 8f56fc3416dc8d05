/** Transcripts that grow while they are read, over a link that may fail. */

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { logLines, reply, writePieces } from "../support/log.js";
import { drift } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { delta, message, Workspace } from "../support/workspace.js";
import { playwrightTest, slowTest } from "./harness/browser.js";
import { assertNear, numbered, numbersOn, range, textsOn } from "./harness/fixtures.js";
import { Link } from "./harness/link.js";
import { stage } from "./harness/stage.js";

const link = await Link.create();
const app = stage(
  { "project/followed.jsonl": logLines("Followed", numbered(2)) },
  { allowedOrigins: [link.origin] },
);

const lines = (first, last) => range(first, last).map((n) => message(`line ${n}`));

async function openByLink(workspace, prepare) {
  await eventually(() => link.streams.size === 0);
  const reader = await app.tab();
  await prepare?.(reader.page);
  await reader.load(link.to(workspace.address));
  await reader.says(/^No agent/);
  return reader;
}

test("a followed log shows its new lines, and a new log joins the list", async () => {
  const reader = await app.open("Followed");
  const append = (text) => appendFileSync(app.path("project/followed.jsonl"), text);
  const [third, fourth] = ["line 3", "line 4"].map((text) => `${JSON.stringify(reply(text))}\n`);
  append(third + fourth.slice(0, 40));
  await reader.endsWith("line 3");
  append(fourth.slice(40));
  const state = await reader.endsWith("line 4");
  assert.deepEqual(textsOn(state), ["line 1", "line 2", "line 3", "line 4"]);

  writePieces(app.path("project/new.jsonl"), logLines("Newcomer", [reply("Hello.")]));
  await reader.clickTarget(/^Newcomer/);
  await reader.endsWith("Hello.");
});

slowTest("a reload in mid-reply reads only the end, and ends like a tab that stayed", async () => {
  const workspace = await Workspace.create(app.server, "Reloaded");
  const history = range(1, 500).map((n) => message(`${n}: ${"earlier words ".repeat(300)}`));
  for (const _ of range(1, 3)) await workspace.feed(...history);
  const words = range(1, 2000).map((n) => `${n} `);
  await workspace.feed(...words.slice(0, -20).map(delta));
  const [stayed, reloaded] = [await app.open("Reloaded"), await openByLink(workspace)];

  link.bytes = 0;
  const reloading = reloaded.reload();
  for (const word of words.slice(-20, -10)) await workspace.feed(delta(word));
  await reloading;
  await workspace.feed(...words.slice(-10).map(delta), message("Done."));
  for (const reader of [stayed, reloaded]) await reader.endsWith(words.join(""), "Done.");
  assert.deepEqual(textsOn(await reloaded.settled()), textsOn(await stayed.settled()));
  assert.equal((await reloaded.picture()).differences(await stayed.picture()), 0);
  assert.ok(link.bytes < 1e6, `${link.bytes} bytes were read of a transcript of 6 MB`);
});

playwrightTest(
  "a link that drops or falls silent loses nothing, and the place is kept",
  async () => {
    const workspace = await Workspace.create(app.server);
    await workspace.feed(...lines(1, 60), delta("Before"));
    const reader = await openByLink(workspace, (page) => page.clock.install());
    const outages = [
      { begin: () => link.drop(), end: () => link.restore() },
      { begin: () => link.silence(), end: () => reader.page.clock.fastForward("00:13") },
    ];
    let [text, rows] = ["Before", []];
    for (const { begin, end } of outages) {
      await reader.wheel(-900);
      await reader.until(({ followLatest }) => !followLatest);
      const before = await reader.settled();
      const frames = await reader.film(async () => {
        begin();
        await workspace.feed(delta(", during"), message("Missed."));
        await end();
        await reader.target(/^Latest.+new/i).waitFor({ state: "attached" });
      });
      assertNear(drift([before, ...frames]), 0);

      await workspace.feed(delta(", after"));
      await reader.click("latest");
      [text, rows] = [`${text}, during, after`, [...rows, "Missed."]];
      await reader.endsWith("line 59", "line 60", text, ...rows);
      await reader.caughtUp();
    }
  },
);

test("a hidden tab stops listening, and catches up when it is shown", async () => {
  const workspace = await Workspace.create(app.server);
  await workspace.feed(...lines(1, 3));
  const reader = await openByLink(workspace);

  await reader.setHidden(true);
  await eventually(() => link.streams.size === 0);
  await workspace.feed(...lines(4, 3000));
  assert.deepEqual(numbersOn(await reader.settled()), [1, 2, 3]);

  await reader.setHidden(false);
  const state = await reader.endsWith("line 3000");
  assert.deepEqual(numbersOn(state), range(3001 - state.rows.length, 3000));
  await workspace.feed(...lines(3001, 3001));
  await reader.endsWith("line 3000", "line 3001");
});
