/** Sharing a session, keeping copies, and the raw record of a row. */

import assert from "node:assert/strict";
import { readFileSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { attachment, logLines, png, prompt, reply } from "../support/log.js";
import { eventually } from "../support/viewer.js";
import { stage } from "./harness/stage.js";

const records = [
  prompt("Deploy Medlar with DB_PASSWORD=hunter22 and API_TOKEN=public-0123"),
  attachment(png(30, 20, [0, 0, 0])),
  reply("Done.\n\n```rust\nfn main() {}\n```\n\n![chart](https://charts.example/a.png)"),
];
const app = stage({ "p/talk.jsonl": logLines("Talk", records) }, { found: true });

test("the dialog previews removals, and its file needs nothing else", async () => {
  const reader = await app.open("Talk");
  const { page } = reader;
  await reader.clickTarget("Options");
  await reader.clickTarget("Share…");
  await page
    .getByRole("checkbox", { name: /public-0123$/ })
    .last()
    .uncheck();
  await page.getByRole("textbox", { name: /phrase/ }).pressSequentially("medlar\n");
  await page.getByRole("checkbox", { name: /^phrase/ }).waitFor();
  await page.getByRole("checkbox", { name: "Image 1" }).check();
  const downloaded = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download HTML" }).click();
  const html = readFileSync(await (await downloaded).path(), "utf8");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  const other = await app.tab({ viewport: { width: 390, height: 780 } });
  await other.page.setContent(html);
  const text = await other.page.locator("main").innerText();
  assert.match(
    text,
    /Deploy \[phrase removed] with DB_PASSWORD=\[password removed] and API_TOKEN=public-0123/,
  );
  assert.equal(await other.page.locator(".keyword").innerText(), "fn");
  const widths = () => [document.images[0].naturalWidth, document.documentElement.scrollWidth];
  assert.deepEqual(await other.page.evaluate(widths), [30, 390]);
  other.requests.splice(0, Infinity, ...other.requests.filter((url) => !url.startsWith("data:")));
});

test("a key shows the raw record of a row", async () => {
  const reader = await app.open("Talk");
  await reader.press("u");
  await reader.page.getByRole("note").getByText('"type": "user"').waitFor({ state: "attached" });
  assert.equal((await reader.press("Escape")).controls.copyRecords, undefined);
});

test("Home offers once to keep copies of what is about to be deleted", async () => {
  utimesSync(app.path("p/talk.jsonl"), 0, Date.now() / 1000 - 28 * 86_400);
  const reader = await app.tab();
  await reader.load(app.server.address);
  await reader.says(/^Claude Code deletes its sessions after 30 days/);
  await reader.clickTarget("Keep copies");
  await eventually(async () => !(await reader.settled()).controls.keepCopies);
});
