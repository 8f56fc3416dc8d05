/** Being let in, staying in, and leaving. */

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { logLines, prompt } from "../support/log.js";
import { eventually } from "../support/viewer.js";
import { slowTest } from "./harness/browser.js";
import { textsOn } from "./harness/fixtures.js";
import { otherSite, stage } from "./harness/stage.js";

const neighbour = await otherSite((_, response) => response.end("Another program"));
const app = stage(
  { "log.jsonl": logLines("Log", [prompt("Private words")]) },
  { allowedOrigins: [neighbour.origin] },
);

const kept = (reader) => reader.page.evaluate(() => JSON.stringify({ ...localStorage }));
const keyOf = async (reader) => (await kept(reader)).match(/browser~[^\\]*/)[0];

async function statusFor(key, route = "sessions", method = "GET") {
  const init = { method, headers: { authorization: `Bearer ${key}` } };
  return (await fetch(new URL(`/api/${route}`, app.server.address), init)).status;
}

async function signedIn() {
  const reader = await app.tab();
  await reader.load(await app.addressOf("Log"));
  return reader;
}

/** Opens a new workspace, and leaves its draft and its rows in the browser's storage. */
async function leaveTraces(reader) {
  const { id } = await (await app.server.ask("sessions", "{}")).json();
  const event = { timestamp: 1, type: "plain", data: { type: "message", text: "Cached words" } };
  await app.server.ask(`sessions/${id}/events`, JSON.stringify(event));
  await reader.reopen(id);
  await reader.composer.fill("Draft words");
  await reader.reload();
  assert.match(await kept(reader), /Draft words/);
  assert.match(await kept(reader), /Cached words/);
  return id;
}

async function assertTurnedAway(reader, pattern) {
  const state = await reader.until(({ error }) => pattern.test(error));
  assert.deepEqual([state.rows, state.sessionId], [[], null]);
  assert.ok(!Object.keys(state.controls).some((name) => name.startsWith("session:")));
}

test("a server on another port of the host is sent nothing of Ringside's", async () => {
  const reader = await signedIn();
  assert.ok(!(await kept(reader)).includes(app.server.token));
  await reader.page.goto(neighbour.origin);
  const { cookie, authorization, referer } = neighbour.visits[0].headers;
  assert.deepEqual([cookie, authorization, referer], [undefined, undefined, undefined]);
  assert.equal(await kept(reader), "{}");
});

test("an open page and a bookmark both outlive a restart", async () => {
  const reader = await signedIn();
  await reader.says(/^Signed in as the server's owner$/);
  await app.restart();
  appendFileSync(app.path("log.jsonl"), `${JSON.stringify(prompt("After the restart"))}\n`);
  await reader.endsWith("After the restart");
  assert.equal(textsOn(await reader.reload()).at(-1), "After the restart");
});

slowTest("a browser whose storage is blocked stays in across a reload", async () => {
  const reader = await app.tab();
  await reader.page.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, { get: () => null });
    }
  });
  await reader.load(await app.addressOf("Log"));
  assert.equal(textsOn(await reader.reload())[0], "Private words");
});

test("signing out ends the key, empties the storage and closes the other windows", async () => {
  const reader = await signedIn();
  await leaveTraces(reader);
  const [key, other] = [await keyOf(reader), await app.beside(reader)];
  await other.load(reader.page.url());
  await reader.page.bringToFront();
  await reader.click("signOut");
  await reader.says(/drafts will be removed/);
  await reader.click("confirm");
  await assertTurnedAway(reader, /You have signed out.*address that Ringside printed/);
  await assertTurnedAway(other, /has been signed out/);
  await eventually(async () => (await statusFor(key)) === 401);
  await reader.reload();
  await assertTurnedAway(reader, /is not signed in/);
  assert.equal(await kept(reader), "{}");
});

slowTest(
  "the command turns an open page away, and the printed address brings it back",
  async () => {
    const reader = await signedIn();
    const id = await leaveTraces(reader);
    await app.command("sign-out");
    await assertTurnedAway(reader, /has been signed out.*address that Ringside printed/);
    assert.equal(await kept(reader), "{}");
    const reloaded = reader.page.waitForEvent("load");
    await (await app.beside(reader)).load(app.server.address);
    await reloaded;
    assert.equal((await reader.started()).sessionId, id);
  },
);

test("a wrong token is an error, also after a reload, and signs nobody out", async () => {
  const reader = await signedIn();
  await reader.load(`${app.server.address.origin}/?token=wrong`);
  await assertTurnedAway(reader, /token in this address is wrong/);
  await reader.reload();
  await assertTurnedAway(reader, /token in this address is wrong/);
  assert.equal((await reader.load(app.server.address.origin)).error, null);
});

slowTest("another user is named, and finds nothing of the one before", async () => {
  const reader = await signedIn();
  await leaveTraces(reader);
  const [key, guest] = [await keyOf(reader), await app.beside(reader)];
  await guest.load(
    `${app.server.address.origin}/?token=${await app.command("user", "add", "guest")}`,
  );
  await guest.says(/^Signed in as guest$/);
  await assertTurnedAway(reader, /signed/);
  assert.doesNotMatch(await kept(guest), /words/);
  assert.equal(await statusFor(key), 401);

  await app.command("user", "remove", "guest");
  await guest.reload();
  await assertTurnedAway(guest, /has been signed out/);
});

slowTest("a window that is turned away first does not become the next user", async () => {
  const reader = await signedIn();
  assert.equal(await statusFor(await keyOf(reader), "browser", "DELETE"), 204);
  await reader.page.keyboard.press("End");
  await assertTurnedAway(reader, /signed out/);
  const guest = await app.beside(reader);
  await guest.load(
    `${app.server.address.origin}/?token=${await app.command("user", "add", "next")}`,
  );
  await assertTurnedAway(reader, /now signed in as next/);
});

slowTest("a draft and cached rows go with their transcript, wherever it is deleted", async () => {
  const reader = await signedIn();
  const remove = async (id) => statusFor(await keyOf(reader), `sessions/${id}`, "DELETE");
  const isForgotten = async () => !/(Draft|Cached) words/.test(await kept(reader));

  await leaveTraces(reader);
  for (const control of ["menu", "delete", "confirm"]) {
    await reader.click(control);
    await reader.caughtUp();
  }
  await eventually(isForgotten);

  await remove(await leaveTraces(reader));
  await reader.until(({ error }) => error === "This transcript has been deleted.");
  assert.ok(await isForgotten());

  const id = await leaveTraces(reader);
  await reader.reopen(await app.server.idOf("Log"));
  await reader.caughtUp();
  await remove(id);
  await reader.reload();
  await eventually(isForgotten);
});
