/** The packed npm package, in a fresh copy of the example app, against its Python backend. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createServer, preview } from "vite";
import { launchChromium } from "../support/chromium.js";
import { run, scratchFolder } from "../support/server.js";
import { moved } from "../support/state.js";
import { eventually } from "../support/viewer.js";
import { Finger } from "./harness/finger.js";
import { Picture } from "./harness/picture.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const app = scratchFolder();
const errors = [];
let backend, browser, site, page, onCall, deploys;

async function inApp(program, ...args) {
  const running = promisify(execFile)(program, args, { cwd: app });
  const { stdout } = await running.catch((error) => assert.fail(error.message + error.stdout));
  return stdout.trim();
}

/** Installs the tarball. The rest is linked from this checkout, so no registry is asked. */
async function install() {
  const isSource = (path) => !["node_modules", "dist"].includes(basename(path));
  cpSync(join(ROOT, "examples/embed"), app, { recursive: true, filter: isSource });
  const tarball = await inApp("node", join(ROOT, "web/package/pack.js"), app);
  const linked = ["eventsource", "typescript", "vite"].map((it) => join(ROOT, "node_modules", it));
  await inApp("npm", "install", "--offline", "--no-audit", "--ignore-scripts", tarball, ...linked);
}

/** One `<ringside-viewer>` of the example. */
class Embedded {
  static async in(page, section) {
    const element = await page.locator(`${section} ringside-viewer`).elementHandle();
    const embedded = Object.assign(new Embedded(), { element, section: page.locator(section) });
    await embedded.until((state) => state.rows.length > 0);
    return embedded;
  }

  run = (script, argument) => this.element.evaluate(script, argument);
  state = () => this.run((viewer) => viewer.state());
  composer = () => this.section.getByRole("textbox");
  press = (name) => this.section.locator(`footer [name=${name}]`).click();

  until(accepts) {
    return eventually(this.state, (state) => state && !state.loading && accepts(state));
  }

  endsWith(pattern) {
    return this.until(({ rows }) => pattern.test(rows.at(-1)?.text));
  }

  async wheel(distance) {
    await this.element.hover({ position: { x: 150, y: 150 } });
    await page.mouse.wheel(0, distance);
  }

  async isMostly(colour) {
    const picture = new Picture(await this.element.screenshot());
    return picture.countOf(colour, 1) > 0.4 * picture.width * picture.height;
  }
}

async function visit(server) {
  const tab = await browser.newPage({
    viewport: { width: 1000, height: 700 },
    colorScheme: "dark",
  });
  tab.on("pageerror", (error) => errors.push(error));
  tab.setDefaultTimeout(60_000);
  await tab.addInitScript(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    window.contexts = [];
    HTMLCanvasElement.prototype.getContext = function (...parameters) {
      window.contexts.push(getContext.apply(this, parameters));
      return window.contexts.at(-1);
    };
  });
  await tab.goto(server.resolvedUrls.local[0]);
  return tab;
}

/** Resolves when the viewer holds a font of TeX, which takes the module that sets formulas. */
async function showFormula(viewer) {
  const { stats } = await viewer.state();
  await viewer.run((viewer) => {
    const rows = [{ rawStart: 0, rawEnd: 1, role: "assistant", text: "$\\mathfrak{g}$" }];
    const sourceRange = { start: 0, end: 1, totalRows: 1 };
    viewer.source = { page: () => ({ objectId: "only", rows, sourceRange }) };
  });
  await viewer.until((state) => state.stats.fontBytes > stats.fontBytes);
}

const LOOPBACK = { host: "127.0.0.1", port: 0 };

before(async () => {
  await install();
  backend = run("python3", ["-B", "backend.py", "0"], { cwd: app });
  backend.stderr.resume();
  const [address] = await once(createInterface(backend.stdout), "line");
  writeFileSync(join(app, ".env"), `VITE_BACKEND=${address}\n`);
  await inApp("npm", "run", "build");
  site = await preview({ root: app, preview: LOOPBACK });
  browser = await launchChromium();
  page = await visit(site);
  [onCall, deploys] = [await Embedded.in(page, "#on-call"), await Embedded.in(page, "#deploys")];
});

afterEach(() => assert.deepEqual(errors.splice(0), []));

after(() => Promise.all([browser?.close(), site?.close(), backend?.kill()]));

test("the package has Ringside's version", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "web/package/package.json")));
  assert.ok(readFileSync(join(ROOT, "Cargo.toml"), "utf8").includes(`\nversion = "${version}"`));
});

test("two viewers open at their own ends, and leave the page as it was", async () => {
  const last = async (viewer) => {
    const { objectId, rawStart } = (await viewer.state()).rows.at(-1);
    return [objectId, rawStart];
  };
  assert.deepEqual(await last(onCall), ["499", 199]);
  assert.deepEqual(await last(deploys), ["all", 299]);
  assert.deepEqual(
    await page.evaluate(() => [
      document.activeElement.tagName,
      document.title,
      location.hash,
      localStorage.length,
    ]),
    ["BODY", "Embedding Ringside", "", 0],
  );
});

test("goTo and latest move the view, and position events say where it is", async () => {
  const says = (text) => onCall.section.locator("output", { hasText: text }).waitFor();
  await onCall.run((viewer) => viewer.goTo({ objectId: "250", rawStart: 40 }));
  await says("At 250:40");
  assert.match((await onCall.state()).rows[0].text, /^Alert 12511:/);

  await onCall.press("latest");
  await says("Following");
  await assert.rejects(
    onCall.run((viewer) => viewer.goTo({ objectId: "250" })),
    /needs a row's objectId and rawStart/,
  );
});

test("keys go only to the viewer that has the focus, and typing sets off no shortcut", async () => {
  await page.evaluate(() => {
    window.keys = [];
    addEventListener(
      "keydown",
      ({ key, defaultPrevented }) => defaultPrevented || window.keys.push(key),
    );
  });
  await page.keyboard.press("p");
  await onCall.composer().pressSequentially("k");
  await onCall.section.locator("canvas").press("Home");
  await page.keyboard.press("x");

  await onCall.until(({ rows }) => rows[0].text.startsWith("Alert 1:"));
  assert.ok((await deploys.state()).followLatest);
  assert.deepEqual(await page.evaluate(() => window.keys), ["p", "x"]);
});

test("a prompt stays a draft until the app has taken it, and the reply streams in", async () => {
  await page.route(/prompts$/, (route) => route.fulfill({ status: 500 }), { times: 1 });
  await onCall.composer().fill("Is it fixed?");
  await page.keyboard.press("Enter");
  await onCall.section.getByText("The prompt was not taken").waitFor({ state: "attached" });
  assert.equal(await onCall.composer().inputValue(), "Is it fixed?");

  await page.keyboard.press("Enter");
  const { rows } = await onCall.endsWith(/こんにちは, and .+ = 0\$\.$/);
  assert.deepEqual([rows.at(-2).text, rows.at(-2).objectId], ["Is it fixed?", "500"]);
  assert.equal(await onCall.composer().inputValue(), "");
});

test("a pushed status offers Stop, which reaches the page", async () => {
  await onCall.run((viewer) => {
    viewer.addEventListener("steer", ({ detail }) => Object.assign(window, { steered: detail }));
    viewer.push({ type: "status", agents: [{ name: "Pager", state: "working" }] });
  });
  await onCall.section.getByText("Pager is working").waitFor({ state: "attached" });
  await onCall.section.getByRole("button", { name: "Stop" }).press("Enter");
  const steered = await eventually(() => page.evaluate(() => window.steered));
  assert.deepEqual(steered, { sessionId: "on-call", command: "stop" });
});

test("the wheel scrolls the rows, and the page once they have ended", async () => {
  await page.addStyleTag({ content: "body { height: 200vh }" });
  await page.evaluate(() => scrollTo(0, 0));
  const before = await deploys.state();
  await deploys.wheel(-120);
  await deploys.until((state) => moved(before, state) === 120);
  await deploys.wheel(60);
  await deploys.until((state) => moved(before, state) === 60);
  assert.equal(await page.evaluate(() => scrollY), 0);

  await deploys.run((viewer) => viewer.latest());
  await deploys.wheel(60);
  await eventually(() => page.evaluate(() => scrollY > 0));
  assert.ok((await deploys.state()).followLatest);
});

test("a swipe scrolls the rows, and the page if they have ended", async () => {
  const finger = new Finger({ devtools: await page.context().newCDPSession(page) });
  const swipe = async (distance) => {
    const { x, y } = await deploys.element.boundingBox();
    await finger.pull({ x: x + 150, y: y + 200 }, distance);
    await finger.up();
  };
  await page.evaluate(() => scrollTo(0, 0));
  await swipe(160);
  await deploys.until((state) => !state.followLatest);
  const before = await deploys.state();
  await swipe(-80);
  await deploys.until((state) => moved(before, state) < 0);
  assert.equal(await page.evaluate(() => scrollY), 0);

  await deploys.run((viewer) => viewer.latest());
  await deploys.until((state) => state.followLatest);
  await swipe(-80);
  await eventually(() => page.evaluate(() => scrollY > 0));
});

test("pushed rows and deltas appear", async () => {
  await deploys.press("add");
  await deploys.endsWith(/^Deploy v2\.150$/);
  await deploys.run((viewer) =>
    viewer.push({ type: "delta", objectId: "all", rawStart: 300, offset: 13, text: " now" }),
  );
  await deploys.endsWith(/^Deploy v2\.150 now$/);
});

test("the theme and the page's custom properties colour the canvas", async () => {
  await eventually(() => deploys.isMostly([0x0e, 0x0b, 0x16]));
  await page.getByLabel("Theme").selectOption("light");
  await eventually(() => onCall.isMostly([0xfc, 0xfe, 0xfe]));
  await eventually(() => deploys.isMostly([0xfd, 0xfc, 0xff]));
  await page.addStyleTag({ content: "main { --ringside-ground: hsl(60 100% 90%) }" });
  await eventually(() => onCall.isMostly([255, 255, 204]));
});

test("a removed viewer frees its context, and comes back to its place and what it missed", async () => {
  const liveContexts = () => window.contexts.filter((it) => !it.isContextLost()).length;
  await deploys.wheel(-900);
  const { anchor } = await deploys.until((state) => state.anchor.rawStart < 292);
  const sizes = [];
  for (let round = 0; round < 3; round++) {
    await deploys.press("toggle");
    assert.deepEqual([await deploys.state(), await page.evaluate(liveContexts)], [null, 1]);
    await deploys.press("add");
    await deploys.press("toggle");
    const state = await deploys.until((state) => state.anchor?.rawStart === anchor.rawStart);
    sizes.push(state.stats.wasmBytes);
  }
  assert.equal(sizes[2], sizes[1]);
  await deploys.run((viewer) => viewer.latest());
  await deploys.endsWith(/v2\.151\*\* is live/);
});

test("a backend's workspace gets the prompts that the page does not cancel", async () => {
  const prompts = [];
  const summary = { id: "on-call", title: "Workspace", updatedAt: 0, workspace: true };
  await page.route(/on-call$/, (route) => route.fulfill({ json: summary }), { times: 1 });
  await page.route(/prompts$/, (route) => route.fulfill());
  await page.route(/steer$/, (route) => {
    prompts.push(route.request().postDataJSON().text);
    return route.fulfill({ json: {} });
  });
  await onCall.run((viewer) => {
    viewer.find = true;
    viewer.addEventListener("send", (event) => event.preventDefault(), { once: true });
  });
  await onCall.until(({ controls }) => controls.composer && controls.find);
  await onCall.run((viewer) =>
    viewer.push({ type: "status", agents: [{ name: "Own", state: "idle" }] }),
  );
  await onCall.section.getByText("Own is ready").waitFor({ state: "attached" });
  for (const text of ["Cancelled", "Passed on"]) {
    await onCall.composer().fill(text);
    await page.keyboard.press("Enter");
    await eventually(async () => (await onCall.composer().inputValue()) === "");
  }
  assert.deepEqual(prompts, ["Passed on"]);
});

test("a backend without a stream takes pushes, and one that refuses says why", async () => {
  await page.route(/\/stream/, (route) => route.fulfill({ status: 204 }));
  const asked = page.waitForRequest(/\/stream/);
  await onCall.run((viewer) => viewer.toggleAttribute("composer"));
  await asked;
  await onCall.run((viewer) => {
    const rows = [{ rawStart: 2, rawEnd: 3, role: "system", text: "Pushed" }];
    const sourceRange = { start: 2, end: 3, totalRows: 3 };
    viewer.push({
      type: "rows",
      page: { objectId: "500", prevObjectId: "499", rows, sourceRange },
    });
  });
  assert.ok(!(await onCall.endsWith(/^Pushed$/)).controls.composer);

  await onCall.run((viewer) => Object.assign(viewer, { fetch: undefined, session: "other" }));
  await onCall.until(({ error }) => error === "Sign in to read this transcript.");
});

test("a source's other functions get their routes' parameters, with their types", async () => {
  await deploys.run((viewer) => {
    window.asked = {};
    const noting = (name, answer) => (query) => {
      window.asked[name] = query;
      return answer;
    };
    const picture = new OffscreenCanvas(8, 8).getContext("2d").canvas.convertToBlob();
    const images = [{ row: 0, index: 0, size: [8, 8] }];
    const rows = [{ rawStart: 0, rawEnd: 1, role: "assistant", text: "```js\nnull\n```", images }];
    viewer.find = true;
    viewer.source = {
      page: () => ({ objectId: "only", rows, sourceRange: { start: 0, end: 1, totalRows: 1 } }),
      image: noting("image", picture),
      search: noting("search", { hits: [] }),
      highlight: noting("highlight", { spans: [[0, 4, "constant"]] }),
    };
  });
  await deploys.until(({ stats }) => stats.imageBytes > 0);
  await deploys.section.locator("canvas").press("/");
  await deploys.section.getByRole("textbox").fill("7");
  const read = () => page.evaluate(() => window.asked);
  const { image, search, highlight } = await eventually(read, (it) => it.search && it.highlight);
  assert.deepEqual(image, { objectId: "only", row: 0, index: 0 });
  assert.deepEqual(search, { q: "7", regex: false, matchCase: false });
  assert.equal(highlight.language, "js");
});

test("a source's failure is shown in its own words", async () => {
  await deploys.run((viewer) => {
    viewer.source = { page: () => Promise.reject(new Error("The archive is asleep.")) };
  });
  await deploys.until(({ error }) => error === "The archive is asleep.");
});

test("the Wasm and the lazy fonts load from the package, built and under Vite's dev server", async (t) => {
  await showFormula(deploys);
  await page.close();

  const server = await createServer({ root: app, logLevel: "error", server: LOOPBACK });
  t.after(() => server.close());
  await showFormula(await Embedded.in(await visit(await server.listen()), "#deploys"));
});
