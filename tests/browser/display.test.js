/** Pixel ratios, themes, motion, and things that arrive late or get lost. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { attachment, logLines, png, prompt, reply } from "../support/log.js";
import { drift, moved, steps } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { chromiumTest, playwrightTest, slowTest, slowTestForWebKit } from "./harness/browser.js";
import { assertNear, boundsOfRow, day, numbered, range } from "./harness/fixtures.js";
import { DARK_GROUND, DARK_TEXT } from "./harness/picture.js";
import { stage } from "./harness/stage.js";

const MAGENTA = [255, 0, 255];
const SMALL = { width: 640, height: 480 };

const app = stage({
  "day.jsonl": day("Day", 0.3),
  "strokes.jsonl": logLines("Strokes", [...numbered(20), reply("████\n\nHIH IHI HIH")]),
  "chinese.jsonl": logLines("Chinese", [
    ...numbered(20),
    reply("我们先看一下这个问题"),
    reply("今天的工作已经完成了"),
    ...numbered(3),
  ]),
  "picture.jsonl": logLines("Picture", [
    prompt("Look."),
    ...range(1, 12).map((n) => reply(`Step ${n} of \`the plan\` costs $x^${n % 9}$.`)),
    attachment(png(300, 200, MAGENTA)),
  ]),
});

const groundOf = async (reader) =>
  (await reader.picture({ x: 2, y: 200, width: 1, height: 1 })).at(0, 0);
const isLight = (colour) => colour.every((part) => part > 230);

for (const [ratio, check] of [
  [1, slowTest],
  [1.25, playwrightTest],
  [2, slowTestForWebKit],
  [3, slowTest],
]) {
  check(`at pixel ratio ${ratio}, text is sharp and a notch goes as far as ever`, async () => {
    const reader = await app.tab({ viewport: SMALL, deviceScaleFactor: ratio });
    const end = await reader.load(await app.addressOf("Strokes"));
    const backing = await reader.page.locator("canvas").evaluate((it) => [it.width, it.height]);
    assert.deepEqual(backing, [SMALL.width * ratio, SMALL.height * ratio]);

    // Stretched text has edges that fade over several pixels, and so has no steep ones.
    const row = boundsOfRow(end, "█");
    const text = await reader.picture({ ...row, y: row.y + row.height - 32, height: 24 });
    const contrast = DARK_TEXT[1] - DARK_GROUND[1];
    const isSteep = ([, green], x, y) => x > 0 && green - text.at(x - 1, y)[1] > 0.6 * contrast;
    assert.ok(text.count(isSteep) > 40 * ratio, `${text.count(isSteep)} steep edges`);

    await reader.page.evaluate(() =>
      addEventListener("wheel", ({ deltaY }) => Object.assign(window, { notch: deltaY })),
    );
    await reader.wheel(-120);
    const distance = moved(end, await reader.settled());
    assertNear(distance, -(await reader.page.evaluate(() => window.notch)));
  });
}

test("a change of size keeps the same row in view", async () => {
  const reader = await app.open("Day");
  await reader.wheel(-1500);
  const before = await reader.settled();
  await reader.page.setViewportSize({ width: 480, height: 700 });
  await reader.until(({ viewport }) => viewport.width < 480);
  assert.equal((await reader.settled()).anchor.rawStart, before.anchor.rawStart);
  await reader.page.setViewportSize({ width: 1280, height: 800 });
  await reader.until(({ viewport }) => viewport.width > 480);
  assert.deepEqual((await reader.settled()).anchor, before.anchor);
});

test("a Chinese font that arrives late moves nothing and leaves no boxes", async () => {
  const reader = await app.tab();
  const fonts = await reader.hold(/\/fonts\//);
  await reader.page.goto(await app.addressOf("Chinese"));
  await eventually(fonts.count);
  await reader.wheel(-40);
  await reader.resting();
  const frames = await reader.film(() => fonts.release().then(() => reader.settled()));
  assert.ok(frames.at(-1).stats.fontBytes > frames[0].stats.fontBytes);
  assert.equal(drift(frames), 0);

  // Boxes look alike, and these two lines have no character in common.
  const lines = [];
  for (const start of ["我们", "今天"]) {
    const row = boundsOfRow(frames.at(-1), start);
    lines.push(await reader.picture({ ...row, y: row.y + row.height - 32, height: 24 }));
  }
  for (const glyph of range(0, 9)) {
    const differs = ([, green], x, y) =>
      Math.floor(x / 15) === glyph && Math.abs(green - lines[1].at(x, y)[1]) > 60;
    assert.ok(lines[0].count(differs) > 20, `character ${glyph} is a box or blank`);
  }
});

test("the setting of formulas is loaded only for a row that has one, and moves no text", async () => {
  const reader = await app.tab();
  const module = await reader.hold(/math_bg/);
  await reader.load(await app.addressOf("Strokes"));
  assert.equal(module.count(), 0);

  await reader.page.evaluate(
    (address) => location.assign(address),
    `#session=${await app.server.idOf("Picture")}`,
  );
  await eventually(module.count);
  await reader.wheel(-40);
  await reader.resting();
  const { stats } = await reader.state();
  const hasTexFonts = (state) => state.stats.fontBytes > stats.fontBytes;
  const frames = await reader.film(() => module.release().then(() => reader.until(hasTexFonts)));
  assert.equal(frames.at(-1).rows[0].top, frames[0].rows[0].top);
});

test("formulas are set by themselves after their module has failed to load", async () => {
  const reader = await app.tab();
  const module = await reader.hold(/math_bg/);
  await reader.page.goto(String(await app.addressOf("Picture")));
  await eventually(module.count);
  await module.release({ fail: true });
  await eventually(() => reader.requests.some((url) => url.includes("fonts/tex-")));
});

test("an embedded image is drawn, and opens at full size", async () => {
  const reader = await app.open("Picture");
  // The state can be ahead of what the browser has put on screen.
  const drawn = (clip) => eventually(async () => (await reader.picture(clip)).countOf(MAGENTA));
  assertNear(await drawn(), 300 * 200, 1500);
  await reader.clickTarget("Image");
  await reader.control("close");
  await reader.settled();
  assert.equal(await drawn({ x: 500, y: 310, width: 280, height: 180 }), 280 * 180);
  assert.equal((await reader.press("Escape")).controls.close, undefined);
});

test("after the loss of the WebGL context, the same picture and the same text are back", async () => {
  const reader = await app.open("Picture");
  await reader.wheel(-50);
  await reader.page.mouse.move(0, 0);
  await reader.press("l");
  await reader.page.keyboard.insertText("pic");
  const before = await reader.settled();
  const whole = { x: 0, y: 0, width: 1280, height: 800 };
  const picture = await reader.picture(whole);

  await reader.loseContext();
  assert.deepEqual((await reader.settled()).rows, before.rows);
  assert.equal((await reader.picture(whole)).differences(picture), 0);
  assert.equal(await reader.page.getByRole("textbox").inputValue(), "pic");
});

test("a theme that is chosen outlasts a reload", async () => {
  const reader = await app.tab({ viewport: SMALL });
  await reader.load(await app.addressOf("Strokes"));
  assert.deepEqual(await groundOf(reader), DARK_GROUND);

  await reader.click("menu");
  await reader.click("theme");
  await eventually(() => groundOf(reader), isLight);
  await reader.reload();
  assert.ok(isLight(await groundOf(reader)));
});

chromiumTest("the theme follows the system, and moves nothing", async () => {
  const reader = await app.open("Day");
  const before = await reader.state();
  await reader.page.emulateMedia({ colorScheme: "light" });
  await eventually(() => groundOf(reader), isLight);
  assert.deepEqual((await reader.settled()).rows, before.rows);

  await reader.page.emulateMedia({ colorScheme: "dark" });
  await eventually(async () => !isLight(await groundOf(reader)));
});

chromiumTest("a key glides, unless the system asks for reduced motion", async () => {
  const reader = await app.open("Day");
  const movingFrames = async () =>
    steps(await reader.film(() => reader.press("PageUp"))).filter(Boolean).length;
  assert.ok((await movingFrames()) > 1);

  const { frames } = (await reader.state()).stats;
  await reader.page.emulateMedia({ reducedMotion: "reduce" });
  await reader.until(({ stats }) => stats.frames > frames);
  assert.equal(await movingFrames(), 1);
});
