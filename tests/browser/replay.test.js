/** The replay bar, on the demo's capture. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { textsOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const app = stage({}, { flags: ["--demo"] });

test("the demo's replay plays, steps and seeks", async () => {
  const reader = await app.open("Demo: replay a voice agent and a coding agent");
  const whole = textsOn(await reader.state());
  await reader.click("menu");
  await reader.click("replay");
  await reader.until(({ rows }) => rows.length < 3 && rows[0]?.text.startsWith("The nightly"));
  await reader.until(({ rows }) => rows[1]?.text.startsWith("An hour"));
  await reader.click("play");
  await reader.target("Play").waitFor({ state: "attached" });

  await reader.click("seek", 0.001);
  await reader.until(({ rows }) => rows.length === 0);
  await reader.click("events");
  await reader.click("step");
  await reader.says(/speech_started/);
  await reader.click("events");
  for (const text of ["The nightly ", "The nightly report is "]) {
    await reader.click("step");
    await reader.endsWith(text);
  }

  await reader.click("seek", 0.6);
  const middle = textsOn(await reader.until(({ rows }) => rows.length > 2));
  assert.notDeepEqual(middle, whole);
  await reader.click("instant");
  await reader.endsWith(...whole.slice(-3));
  await reader.click("seek", 0.6);
  await reader.endsWith(...middle);

  await reader.click("replayClose");
  await reader.until(({ controls, ready }) => ready && !controls.play);
  assert.deepEqual(textsOn(await reader.settled()), whole);
});
