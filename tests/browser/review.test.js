/** The review of the demo, and the screen of usage. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/viewer.js";
import { stage } from "./harness/stage.js";

const app = stage({}, { flags: ["--demo"], found: true });

async function choose(reader, name) {
  await reader.clickTarget(name);
  await reader.settled();
}

for (const width of [1280, 390]) {
  test(`a changed file leads to its diff and to the call that made it, at ${width} px`, async () => {
    const reader = await app.tab({ viewport: { width, height: 780 } });
    await reader.load(app.server.address);
    await choose(reader, "Review");
    await choose(reader, /^Changes/);
    await choose(reader, /^src\/gateway\.rs, 1 edit, 3 added, 1 removed/);
    await reader.page
      .getByRole("note")
      .getByText(/^Removed 44: +return StatusCode/)
      .waitFor({ state: "attached" });
    await reader.page.goBack();
    await eventually(async () => !(await reader.settled()).controls.closeFile);
    if (width < 600) await choose(reader, "Review");
    await choose(reader, /^src\/gateway\.rs/);
    await choose(reader, /^Show the call of Edit 1/);
    assert.match(await reader.shownText(), /limiter\.retry_after\(\)/);
  });
}

test("usage is by the reader's days, and outlasts a reload", async () => {
  const reader = await app.tab({ timezoneId: "Pacific/Pago_Pago" });
  await reader.load(`${app.server.address}#usage=day`);
  await reader.control("group:2026-03-11");
  await reader.target("2026-03, or 2026-03-02 to 2026-03-09", "textbox").fill("2026-04");
  await reader.says(/^No usage is recorded for these dates/);
  await reader.caughtUp();
  await reader.reload();
  await reader.says(/^No usage is recorded for these dates/);
});
