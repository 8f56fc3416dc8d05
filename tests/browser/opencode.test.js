/** Steering the real OpenCode. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { drift } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { message, Workspace } from "../support/workspace.js";
import { assertNear, range, textsOn } from "./harness/fixtures.js";
import { startOpenCode } from "./harness/opencode.js";
import { stage } from "./harness/stage.js";

const openCode = await startOpenCode();
const app = stage({}, { flags: ["--opencode", openCode.url] });

test("a turn goes on through reading back, queueing and a reload, until Stop", async () => {
  const workspace = await Workspace.create(app.server, "Steered");
  await workspace.feed(...range(1, 60).map((n) => message(`line ${n}`)));
  const reader = await app.open("Steered");
  await reader.send("Begin.");
  const reply = await openCode.nextCompletion();
  assert.match(reply.heard, /Begin\./);
  reply.say("One.");
  await reader.endsWith("Begin.", "One.");

  await reader.wheel(-900);
  await reader.until(({ followLatest }) => !followLatest);
  await reader.settled();
  const frames = await reader.film(async () => {
    reply.say("\n\nTwo.\n\nThree.");
    await reader.target(/^Latest.+new/i).waitFor({ state: "attached" });
  });
  assertNear(drift(frames), 0);

  await reader.send("Second.");
  await reader.send("Third.");
  await reader.says(/^2 queued$/);
  await reader.endsWith("Begin.", "One.\n\nTwo.\n\nThree.");

  await reader.wheel(-900);
  await reader.caughtUp();
  const before = await reader.state();
  const after = await reader.reload();
  assert.equal(after.followLatest, false);
  assertNear(drift([before, after]), 0);
  await reader.says(/^2 queued$/);
  await reader.says(/is working/);

  await reader.click("stop");
  await reader.says(/^2 queued, paused$/);
  await reader.says(/is ready/);
  await eventually(() => reply.isAbandoned);
  assertNear(drift([before, await reader.settled()]), 0);

  await reader.click("latest");
  await reader.endsWith("line 60", "Begin.", "One.\n\nTwo.\n\nThree.", "The turn was interrupted.");
  assert.deepEqual(openCode.waiting, []);

  await reader.click("queuePause");
  for (const answer of ["Yes.", "No."]) (await openCode.nextCompletion()).finish(answer);
  await reader.endsWith("The turn was interrupted.", "Second.", "Yes.", "Third.", "No.");
});

test("a command runs once it is allowed in the canvas", async () => {
  await Workspace.create(app.server, "Asking");
  const reader = await app.open("Asking");
  await reader.send("Multiply.");
  const input = { command: "echo $((6 * 7))", description: "Multiplies" };
  (await openCode.nextCompletion()).call("bash", input);
  await reader.says(/asks: Allow bash\? .*6 \* 7/);
  await reader.says(/waits for your answer/);
  assert.deepEqual(openCode.waiting, []);

  await reader.clickTarget("Allow once");
  const closing = await openCode.nextCompletion();
  assert.match(closing.heard, /^"42\b/);
  closing.finish("It is 42.");
  const state = await reader.endsWith("It is 42.");
  assert.deepEqual([textsOn(state)[0], state.controls.askCard], ["Multiply.", undefined]);
});
