/** Talking to a voice agent beside the real OpenCode, with Chromium's fake microphone. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { PLAIN_HOST } from "../support/chromium.js";
import { scratchFolder } from "../support/server.js";
import { eventually } from "../support/viewer.js";
import { VoiceService } from "../support/voice-service.js";
import { Workspace } from "../support/workspace.js";
import { chromiumTest } from "./harness/browser.js";
import { startOpenCode } from "./harness/opencode.js";
import { stage } from "./harness/stage.js";

const [service, openCode] = [await VoiceService.start(), await startOpenCode()];
after(() => service.close());
const allowedOrigins = [];
const app = stage(
  {},
  {
    flags: ["--opencode", openCode.url, "--realtime", service.url, "--allow-host", PLAIN_HOST],
    allowedOrigins,
  },
);

/** Takes the first event of a type that the service has heard, once there is one. */
const heard = (type) =>
  eventually(() => {
    const index = service.heard.findIndex((event) => event.type === type);
    return index >= 0 && service.heard.splice(index, 1)[0];
  });

/** The next thing that is added to the conversation, and that a response is then asked for. */
async function told() {
  const { item } = await heard("conversation.item.create");
  await heard("response.create");
  return item.output ?? item.content[0].text;
}

const hears = (accepts) =>
  new Promise((resolve) => {
    service.onSound = (samples) => accepts(samples) && resolve(samples);
  });

async function talk(workspace) {
  const reader = await app.tab({ permissions: ["microphone"] });
  await reader.load(`${app.server.address}#session=${workspace.id}`);
  await reader.click("talk");
  await reader.says(/^The microphone is on$/);
  return reader;
}

chromiumTest("a conversation is heard, cut off, muted, and goes on in later sessions", async () => {
  const workspace = await Workspace.create(app.server, "Talk");
  const reader = await talk(workspace);
  assert.equal((await hears((samples) => samples.some(Boolean))).length, 960);

  const transcribe = service.hearSpeech();
  const reply = service.beginReply();
  reply.sound(Buffer.alloc(60 * 48_000, "sound"));
  reply.finish("A good name.");
  transcribe("My cat is Pim.");
  await reader.endsWith("My cat is Pim.", "A good name.");
  service.hearSpeech()("Wait.");
  const cut = await heard("conversation.item.truncate");
  assert.ok(cut.item_id === reply.id && cut.audio_end_ms < 60_000, JSON.stringify(cut));
  service.beginReply().finish("Yes?");

  await reader.click("mute");
  await reader.says(/^Muted$/);
  let silent = 0;
  // The fake microphone beeps twice a second.
  await hears((samples) => {
    silent = samples.some(Boolean) ? 0 : silent + 1;
    return silent > 60;
  });

  const conversation = ["My cat is Pim.", "A good name.", "Wait.", "Yes?"];
  const retold = () => service.heard.flatMap(({ item }) => item?.content[0].text ?? []);
  service.expire();
  await reader.endsWith("Yes?", "The session reached its time limit.");
  await eventually(() => retold().length === conversation.length);
  assert.deepEqual(retold(), conversation);
  await hears(() => true);
  const capture = await (await app.server.ask(`sessions/${workspace.id}/events`)).text();
  assert.ok(!capture.includes(Buffer.alloc(15, "sound").toString("base64")));

  const connections = service.connections;
  await app.restart();
  await reader.says(/so the microphone is off/);
  const again = await talk(workspace);
  await again.endsWith("This is a new session, which was told the recent conversation.");
  assert.ok(service.connections > connections);
  assert.deepEqual(retold(), conversation);
  await again.click("hangUp");
  await heard("input_audio_buffer.clear");
  reader.errors.length = 0;
});

chromiumTest("the voice agent gives tasks and stops them, and cannot allow anything", async () => {
  const reader = await talk(await Workspace.create(app.server, "Tasks"));
  const { tools } = (await heard("session.update")).session;
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["give_task", "get_status", "stop_work"],
  );
  const call = (name, input) => {
    service.call(name, input);
    return told();
  };
  assert.match(await call("give_task", { task: " /init" }), /cannot be a slash command/);
  assert.match(await call("give_task", { task: "Multiply." }), /is queued for opencode/);
  (await openCode.nextCompletion()).call("bash", { command: "echo 42", description: "Says" });
  await reader.says(/asks: Allow bash/);
  assert.match(await call("get_status"), /waits for the user to answer on the screen/);
  assert.match(await call("answer", { choice: "once" }), /no such function/);
  await call("give_task", { task: "Then add." });
  await reader.says(/^1 queued$/);
  service.beginReply().finish("It asks you.");

  await reader.clickTarget("Allow once");
  (await openCode.nextCompletion()).finish("It is 42.");
  assert.match(await told(), /has finished the task.*It is 42\./s);
  const adding = await openCode.nextCompletion();
  assert.match(await call("stop_work"), /was told to stop/);
  await eventually(() => adding.isAbandoned);
  service.beginReply().finish("Stopping.");
  assert.match(await told(), /was stopped/);
});

chromiumTest("a microphone that cannot be had gets a reason", async () => {
  const { address } = await Workspace.create(app.server, "Silent");
  const plain = address.replace("127.0.0.1", PLAIN_HOST);
  allowedOrigins.push(new URL(plain).origin);
  for (const [where, reason] of [
    [address, /microphone was refused/],
    [plain, /only to a page on HTTPS/],
  ]) {
    const reader = await app.tab({ permissions: [] });
    await reader.load(where);
    await reader.click("talk");
    await reader.says(reason);
    await reader.until(({ controls }) => !controls.hangUp);
  }
});

chromiumTest("every event that Ringside sent fits the types that OpenAI publishes", () => {
  const modules = fileURLToPath(new URL("../../node_modules", import.meta.url));
  const kinds = new Set(service.everHeard.map(({ type }) => type));
  assert.equal(kinds.size, 6, [...kinds].join());
  const folder = scratchFolder();
  const source = `import type { RealtimeClientEvent } from "${modules}/openai/resources/realtime/realtime.js";
    export const events: RealtimeClientEvent[] = ${JSON.stringify(service.everHeard, null, 1)};`;
  writeFileSync(join(folder, "events.ts"), source);
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "events.ts"];
  const checked = spawnSync(join(modules, ".bin/tsc"), flags, { cwd: folder, encoding: "utf8" });
  assert.equal(checked.status, 0, checked.stdout);
});
