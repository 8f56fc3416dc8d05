/** Who needs the user: on Home, in the tab's title and icon, and in notifications. */

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { logLines, prompt, reply, toolRun } from "../support/log.js";
import { eventually } from "../support/viewer.js";
import { chromiumTest } from "./harness/browser.js";
import { PHONE, stage } from "./harness/stage.js";

const app = stage({ "p/paint.jsonl": logLines("Paint", [prompt("Paint it.")]) }, { found: true });

function append(record, minutesAgo = 0) {
  const timestamp = new Date(Date.now() - minutesAgo * 60_000).toISOString();
  appendFileSync(app.path("p/paint.jsonl"), `${JSON.stringify({ ...record, timestamp })}\n`);
}

chromiumTest("a session moves through its states on a phone, and the tab counts it", async () => {
  const reader = await app.tab({ ...PHONE, permissions: ["notifications"] });
  const { page } = reader;
  await page.addInitScript(() => {
    window.shown = [];
    Object.defineProperty(Notification, "permission", { value: "granted" });
    Notification.requestPermission = async () => "granted";
    ServiceWorkerRegistration.prototype.showNotification = async (title, { body }) => {
      window.shown.push([title, body]);
    };
  });
  const listed = (words) => reader.target(words).waitFor({ state: "attached" });
  await reader.load(app.server.address);
  await reader.click("menu");
  await reader.click("notify");
  await reader.press("Escape");

  const [command, output] = toolRun("Bash", { command: "mix --well" }, "mixed");
  append(command, 4.1);
  await listed(/^Paint · working · Bash: mix --well · .*no output for 4 min/);

  await reader.setHidden(true);
  append(output);
  const [question, answer] = toolRun(
    "AskUserQuestion",
    { questions: [{ question: "Red?" }] },
    "Yes",
  );
  append(question);
  await eventually(async () => (await page.title()) === "(1) Ringside");
  assert.match(await page.locator("link[rel=icon]").getAttribute("href"), /^data:/);
  await page.waitForFunction(() => window.shown.length > 0);
  assert.deepEqual(await page.evaluate(() => window.shown), [["“Paint” needs you", "Red?"]]);
  await reader.setHidden(false);
  await listed(/^Paint · needs you · Red\?/);

  append(answer);
  append(reply("Painted."));
  await listed(/^Paint · unread · Painted\./);
  await eventually(async () => (await page.title()) === "Ringside");
  await reader.clickTarget(/^Paint · unread/);
  await reader.endsWith("Painted.");
  const urgent = async () => (await app.server.get("sessions", { attention: "only" })).sessions;
  await eventually(async () => (await urgent()).length === 0);
});
