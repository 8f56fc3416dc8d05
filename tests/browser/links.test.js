/** Transcript text is untrusted: nothing in it reaches another site before a click. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines, png, reply } from "../support/log.js";
import { eventually } from "../support/viewer.js";
import { numbered, range } from "./harness/fixtures.js";
import { otherSite, stage } from "./harness/stage.js";

const MAGENTA = [255, 0, 255];
const CHART = png(400, 300, MAGENTA);

const site = await otherSite((request, response) => {
  const isChart = request.url.endsWith(".png");
  response.writeHead(200, {
    "content-type": isChart ? "image/png" : "text/html",
    "access-control-allow-origin": "*",
  });
  response.end(isChart ? CHART : "<title>Manual</title>");
});

const OPENED = {
  secure: "https://example.invalid/a?b=c#d",
  letter: "mailto:someone@example.invalid",
};
const REFUSED = ["javascript:alert(1)", "JaVaScRiPt:alert(1)", "file:///notes", "data:,x", "/api"];
const HTML = `<img src="${site.origin}/raw.png"> <script>alert(1)</script>`;
const underImage = (name) => [
  reply(`![chart](${site.origin}/${name}.png)\n\n${range(1, 12).join("\n\n")}`),
  ...numbered(30),
];

const app = stage(
  {
    "links.jsonl": logLines("Links", [
      reply(
        `[manual](${site.origin}/manual), [secure](${OPENED.secure}), [letter](${OPENED.letter})`,
      ),
      reply(REFUSED.map((url) => `[refused](${url})`).join(" ")),
      reply(`Raw: ${HTML}`),
      reply(`![chart](${site.origin}/chart.png)`),
    ]),
    "late.jsonl": logLines("Late", underImage("late")),
    "failing.jsonl": logLines("Failing", underImage("failing")),
  },
  { allowedOrigins: [site.origin] },
);

test("raw HTML stays text, and a remote image loads only after a click", async () => {
  const reader = await app.open("Links");
  assert.ok((await reader.shownText()).includes(HTML));
  assert.deepEqual(site.visits, []);

  await reader.clickTarget(/^Load image from 127\.0\.0\.1/);
  await reader.settled();
  assert.ok((await reader.picture()).countOf(MAGENTA) > 0.9 * 400 * 300);
  const asked = site.visits.map(({ url, headers }) => [url, headers.cookie, headers.referer]);
  assert.deepEqual(asked, [["/chart.png", undefined, undefined]]);
});

test("a link opens in a tab that knows nothing of this one", async () => {
  const reader = await app.open("Links");
  const [tab] = await Promise.all([
    reader.page.context().waitForEvent("page"),
    reader.clickTarget("manual", "link"),
  ]);
  await tab.waitForURL(`${site.origin}/manual`);
  assert.deepEqual(await tab.evaluate(() => [window.opener, document.referrer]), [null, ""]);
  await tab.close();
});

test("only http, https and mailto addresses are links", async () => {
  const reader = await app.open("Links");
  await reader.caughtUp();
  const links = reader.page.getByRole("link");
  const names = await links.evaluateAll((all) => all.map((link) => link.ariaLabel));
  assert.deepEqual(names.slice(0, 3), ["manual", "secure", "letter"]);
  assert.ok(!names.includes("refused"));

  // Really opening these would leave loopback, or start a mail program.
  const opened = await reader.page.evaluateHandle(() => {
    const opened = [];
    window.open = (url) => opened.push(url);
    return opened;
  });
  for (const name of Object.keys(OPENED)) await reader.clickTarget(name, "link");
  assert.deepEqual(await opened.jsonValue(), Object.values(OPENED));
});

for (const [title, fail] of [
  ["Late", false],
  ["Failing", true],
]) {
  test(`an image that ${fail ? "fails" : "loads"} late, above the text, moves nothing`, async () => {
    const reader = await app.open(title);
    await reader.press("Home");
    const images = await reader.hold(/\.png$/);
    await reader.clickTarget(/^Load image/);
    await eventually(images.count);
    await reader.wheel(200);
    await reader.page.mouse.move(0, 0);
    await reader.resting();

    const before = await reader.picture();
    const frames = await reader.film(() => images.release({ fail }).then(() => reader.settled()));
    assert.equal(new Set(frames.map(({ rows }) => rows[1].top)).size, 1);
    assert.equal((await reader.picture()).differences(before), 0);

    await reader.press("Home");
    assert.equal((await reader.picture()).countOf(MAGENTA) > 0, !fail);
  });
}
