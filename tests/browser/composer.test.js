/** Writing and sending prompts, to a Realtime service. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Workspace } from "../support/workspace.js";
import { chromiumTest } from "./harness/browser.js";
import { textsOn } from "./harness/fixtures.js";
import { REFUSED, startRealtime } from "./harness/realtime.js";
import { stage } from "./harness/stage.js";

const KEY = "sk-test-0123456789";
const service = await startRealtime(KEY);
const app = stage({}, { flags: ["--realtime", service.url], env: { OPENAI_API_KEY: KEY } });

async function openNew(title) {
  await Workspace.create(app.server, title);
  const reader = await app.open(title);
  await reader.says(/is ready/);
  service.prompts.length = 0;
  return reader;
}

chromiumTest("Enter that confirms a composition sends nothing, in either order", async () => {
  const reader = await openNew("Composed");
  const input = (method, parameters) => reader.devtools.send(`Input.${method}`, parameters);
  const compose = (text) =>
    input("imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
  const enter = (windowsVirtualKeyCode) =>
    input("dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode });
  await reader.composer.focus();

  // Chromium and Firefox send the key while the composition is open.
  await compose("に");
  await enter(13);
  await input("insertText", { text: "日" });
  // Safari sends it afterwards.
  await compose("ほ");
  await input("insertText", { text: "本" });
  await enter(229);
  await reader.settled();
  assert.equal(await reader.composer.inputValue(), "日本");

  await reader.page.keyboard.press("Shift+Enter");
  await reader.page.keyboard.type("ok\n");
  await reader.endsWith("日本\nok", "Heard: 日本\nok");
  assert.deepEqual(service.prompts, ["日本\nok"]);
});

test("a draft survives a switch, a lost context and a reload", async () => {
  const draft = "Half a thought\nand 🙂 more";
  await (await openNew("Drafted")).composer.fill(draft);
  const reader = await openNew("Other");
  assert.equal(await reader.composer.inputValue(), "");

  await app.open("Drafted");
  assert.equal(await reader.composer.inputValue(), draft);
  await reader.loseContext();
  await reader.caughtUp();
  assert.equal(await reader.composer.inputValue(), draft);
  await reader.reload();
  assert.equal(await reader.composer.inputValue(), draft);

  await reader.says(/is ready/);
  await reader.click("send");
  await reader.endsWith(draft, `Heard: ${draft}`);
  await reader.drafts("");
});

chromiumTest("sending again after a lost reply prompts once", async () => {
  const reader = await openNew("Resent");
  const loseReply = (route) => route.fetch().then(() => route.abort());
  await reader.page.route(/\/steer$/, loseReply, { times: 1 });
  await reader.composer.fill("Once.");
  await reader.page.keyboard.press("Enter");
  await reader.endsWith("Once.", "Heard: Once.");
  await reader.settled();
  assert.equal(await reader.composer.inputValue(), "Once.");

  await reader.click("send");
  await reader.drafts("");
  await reader.send("Next.");
  const state = await reader.endsWith("Heard: Next.");
  assert.deepEqual(textsOn(state), ["Once.", "Heard: Once.", "Next.", "Heard: Next."]);
  assert.deepEqual(service.prompts, ["Once.", "Next."]);
});

chromiumTest("the key never reaches the browser, even when the service quotes it", async () => {
  const workspace = await Workspace.create(app.server, "Secret");
  const reader = await app.tab();
  const received = [];
  await reader.devtools.send("Network.enable");
  reader.devtools.on("Network.webSocketFrameReceived", ({ response }) => {
    received.push(response.payloadData);
  });
  reader.page.on("requestfinished", async (request) => {
    const response = await request.response();
    received.push(response.text(), response.allHeaders().then(JSON.stringify));
  });
  await reader.load(workspace.address);
  await reader.send("Hello.");
  await reader.endsWith("Hello.", "Heard: Hello.");
  await reader.send(REFUSED);
  await reader.endsWith(REFUSED, "No quota for [key].");
  await reader.settled();

  const capture = (await app.server.ask(`sessions/${workspace.id}/events`)).text();
  const texts = await Promise.all([...received, capture]);
  assert.ok(texts.filter((text) => text.includes("No quota for")).length >= 2);
  assert.ok(!texts.some((text) => text.includes(KEY)));
});
