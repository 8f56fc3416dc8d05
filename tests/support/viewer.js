/** A tab that shows Ringside, driven as a reader would drive it. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { within } from "./state.js";

/** @import { Browser, BrowserContext, BrowserContextOptions, CDPSession, Page, Request } from "playwright-core" */
/** @import { Point, State, ViewerWindow } from "./state.js" */

/** Only a failure waits this long, so it allows for a very busy machine. */
const PATIENCE = 60_000;

/** Playwright adds this style before a screenshot in Firefox, where the page's policy refuses it. */
const SCREENSHOT_STYLE = createHash("sha256").update("body {}").digest("base64");

/** Firefox reports a WebSocket that fails as if the page had thrown. */
const FAILED_SOCKET = /connection to (the server at )?ws:/;

/**
 * Reads until `accepts` is content, and gives that reading.
 * @template T
 * @param {() => Promise<T> | T} read
 * @param {(reading: T) => unknown} [accepts]
 */
export async function eventually(read, accepts = Boolean) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    const reading = await read();
    if (accepts(reading)) return reading;
    if (Date.now() > deadline) {
      const last = inspect(reading, { depth: 3, maxStringLength: 200, breakLength: 200 });
      throw new Error(`waited in vain for ${accepts === Boolean ? read : accepts}\n${last}`);
    }
    await sleep(15);
  }
}

/** A live stream never finishes, and the end of the browser's own request for the icon may go unsaid. */
const isSureToEnd = (/** @type {Request} */ request) =>
  !/\/(stream|replay|icon\.svg)$/.test(new URL(request.url()).pathname);

/**
 * @param {BrowserContext} context
 * @returns {Promise<[Page, CDPSession?]>}
 */
async function openPage(context) {
  const isChromium = context.browser()?.browserType().name() === "chromium";
  const page = await context.newPage();
  return [page, isChromium ? await context.newCDPSession(page) : undefined];
}

export class Viewer {
  /** Every address that the tab has asked for. @type {string[]} */
  requests = [];
  /** Uncaught exceptions. @type {Error[]} */
  errors = [];
  /** @type {Set<Request>} */
  #underWay = new Set();
  #devtools;

  /**
   * A blank tab in a browser profile of its own.
   * @param {Browser} browser
   * @param {BrowserContextOptions} [options]
   */
  static async create(browser, options) {
    const isChromium = browser.browserType().name() === "chromium";
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      colorScheme: "dark",
      timezoneId: "UTC",
      permissions: isChromium ? ["clipboard-read", "clipboard-write"] : [],
      ...options,
    });
    context.setDefaultTimeout(PATIENCE);
    return new this(...(await openPage(context)));
  }

  /**
   * A blank window in a profile that may have others.
   * @param {BrowserContext} context
   */
  static async beside(context) {
    return new this(...(await openPage(context)));
  }

  /**
   * @param {Page} page
   * @param {CDPSession} [devtools]
   */
  constructor(page, devtools) {
    this.page = page;
    this.#devtools = devtools;
    page.on("pageerror", (error) => {
      const { message } = error;
      if (!message.includes(SCREENSHOT_STYLE) && !FAILED_SOCKET.test(message))
        this.errors.push(error);
    });
    page.on("request", (request) => {
      this.requests.push(request.url());
      // What the page asks for until it is replaced never ends.
      if (request.isNavigationRequest()) page.once("framenavigated", () => this.#underWay.clear());
      else if (isSureToEnd(request)) this.#underWay.add(request);
    });
    page.on("requestfinished", (request) => this.#underWay.delete(request));
    page.on("requestfailed", (request) => this.#underWay.delete(request));
  }

  get devtools() {
    assert.ok(this.#devtools, "only Chromium has the DevTools protocol");
    return this.#devtools;
  }

  close() {
    return this.page.context().close();
  }

  /** @param {URL | string} address */
  async load(address) {
    await this.page.goto(String(address));
    return this.started();
  }

  async started() {
    await this.page.locator("#splash").waitFor({ state: "hidden" });
    await this.until((state) => state.ready);
    return this.settled();
  }

  state() {
    return this.page.evaluate(() => /** @type {ViewerWindow} */ (window).ringside.state());
  }

  /** @param {(state: State) => unknown} accepts */
  until(accepts) {
    return eventually(() => this.state(), accepts);
  }

  /** Waits until the browser has offered two frames in a row and the viewer has used neither. */
  async resting() {
    const attempt = () =>
      this.page.evaluate(async () => {
        const { state } = /** @type {ViewerWindow} */ (window).ringside;
        const before = state().stats.frames;
        await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        const after = state();
        return { isResting: after.stats.frames === before, state: after };
      });
    return (await eventually(attempt, ({ isResting }) => isResting)).state;
  }

  /** Waits until nothing moves and nothing is on its way. */
  async settled() {
    const attempt = async () => {
      const [waiting, asked] = [[...this.#underWay].map((it) => it.url()), this.requests.length];
      const state = await this.resting();
      return { waiting, isQuiet: asked === this.requests.length && !state.loading, state };
    };
    return (await eventually(attempt, ({ waiting, isQuiet }) => isQuiet && !waiting.length)).state;
  }

  /**
   * The state before `action`, and in every frame until it is over.
   * @param {() => Promise<unknown>} action
   */
  async film(action) {
    const reel = await this.page.evaluateHandle(() => {
      const reel = { frames: /** @type {State[]} */ ([]), isRolling: true };
      const shoot = () => {
        const state = /** @type {ViewerWindow} */ (window).ringside.state();
        if (state.stats.frames !== reel.frames.at(-1)?.stats.frames) reel.frames.push(state);
        if (reel.isRolling) requestAnimationFrame(shoot);
      };
      shoot();
      return reel;
    });
    await action();
    const frames = await reel.evaluate((reel) => Object.assign(reel, { isRolling: false }).frames);
    return [...frames, await this.state()];
  }

  /**
   * Keeps back the requests that match, until they are released.
   * @param {RegExp} pattern
   */
  async hold(pattern) {
    /** @type {import("playwright-core").Route[]} */
    const held = [];
    let isHolding = true;
    await this.page.route(pattern, (route) => (isHolding ? held.push(route) : route.fallback()));
    return {
      count: () => held.length,
      /** Lets them go on to the server, or else fail. */
      async release({ fail = false } = {}) {
        isHolding = false;
        await Promise.all(held.map((route) => (fail ? route.abort() : route.continue())));
      },
    };
  }

  /**
   * Turns the wheel over the rows; negative is up.
   * @param {number} distance
   * @param {Point} [at]
   */
  async wheel(distance, at) {
    const { x, y } = at ?? within((await this.state()).viewport);
    await this.page.mouse.move(x, y);
    await this.page.mouse.wheel(0, distance);
  }

  /** Where a control of the chrome is, once it is shown. @param {string} name */
  async control(name) {
    return (await this.until((state) => state.controls[name])).controls[name];
  }

  /**
   * Clicks a control of the chrome, at these shares of its width and height.
   * @param {string} name
   * @param {number} [across]
   * @param {number} [down]
   */
  async click(name, across, down) {
    const { x, y } = within(await this.control(name), across, down);
    await this.page.mouse.click(x, y);
  }

  /** Presses a key, and gives the state that results. @param {string} key */
  async press(key) {
    await this.page.keyboard.press(key);
    return this.settled();
  }
}
