/** A window, driven by WebDriver. */

import { spawnSync } from "node:child_process";
import { PNG } from "pngjs";
import { Locator } from "./locator.js";

const CLIPBOARD = ["-selection", "clipboard"];

/** WebDriver's code points for the keys that type nothing. */
const KEYS = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE006",
  Shift: "\uE008",
  Control: "\uE009",
  ControlOrMeta: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  Space: " ",
  PageUp: "\uE00E",
  PageDown: "\uE00F",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  F3: "\uE033",
};

export class Page {
  #context;
  #command;
  #proxy;
  #pointer = { x: 0, y: 0 };
  #url = "about:blank";

  constructor(context, command, proxy) {
    [this.#context, this.#command, this.#proxy] = [context, command, proxy];
  }

  context = () => this.#context;
  on = (event, listener) => this.#proxy.on(event, listener);
  once = (event, listener) => this.#proxy.once(event, listener);
  route = async (pattern, handle) => this.#proxy.routes.unshift([pattern, handle]);
  unrouteAll = async () => this.#proxy.routes.splice(0);

  goto = (url) => this.#command("/url", { url });
  goBack = () => this.#command("/back", {});
  goForward = () => this.#command("/forward", {});
  reload = () => this.#command("/refresh", {});
  title = () => this.#command("/title");
  /** As it was at the last evaluation. */
  url = () => this.#url;

  locator = (selector) => new Locator(this, [{ selector }]);
  getByRole = (role, options) => new Locator(this, []).getByRole(role, options);

  /** Runs an expression in the page, which has `argument` as `it`. */
  async run(expression, argument) {
    const script = `const [it, done] = arguments;
      (async () => ${expression})().then(
        (value) => done({ json: JSON.stringify(value), url: location.href }),
        (error) => done({ failure: String(error) }),
      );`;
    const args = [argument ?? null];
    const { json, url, failure } = await this.#command("/execute/async", { script, args });
    if (failure) throw new Error(failure);
    this.#url = url;
    return json ? JSON.parse(json) : undefined;
  }

  evaluate = (action, argument) => this.run(`(${action})(it)`, argument);

  async evaluateHandle(action) {
    await this.run(`void (window.handle = await (${action})())`);
    const evaluate = (use) => this.run(`(${use})(window.handle)`);
    return { evaluate, jsonValue: () => evaluate((value) => value) };
  }

  async setViewportSize({ width, height }) {
    const outer = await this.#command("/window/rect");
    const [across, down] = await this.run("[innerWidth, innerHeight]");
    const size = { width: outer.width + width - across, height: outer.height + height - down };
    await this.#command("/window/rect", size);
  }

  async screenshot({ clip } = {}) {
    const file = Buffer.from(await this.#command("/screenshot"), "base64");
    if (!clip) return file;
    const [whole, ratio] = [PNG.sync.read(file), await this.run("devicePixelRatio")];
    const sides = [clip.x, clip.y, clip.width, clip.height];
    const [x, y, width, height] = sides.map((length) => Math.round(length * ratio));
    const part = new PNG({ width, height });
    PNG.bitblt(whole, part, x, y, width, height);
    return PNG.sync.write(part);
  }

  #act = (type, ...actions) =>
    this.#command("/actions", { actions: [{ type, id: type, actions }] });

  /** WebKit lets no script read the clipboard, so this is the X server's. */
  clipboard = {
    write: (input) => spawnSync("xclip", CLIPBOARD, { input, stdio: ["pipe", "ignore", "ignore"] }),
    read: () => spawnSync("xclip", [...CLIPBOARD, "-out"], { encoding: "utf8" }).stdout,
  };

  keyboard = {
    down: (key) => this.#act("key", stroke("keyDown")(key)),
    up: (key) => this.#act("key", stroke("keyUp")(key)),
    press: (chord) => {
      const keys = chord.split(/\+(?=.)/);
      const ups = keys.toReversed().map(stroke("keyUp"));
      return this.#act("key", ...keys.map(stroke("keyDown")), ...ups);
    },
    insertText: (text) => this.run(`document.execCommand("insertText", false, it)`, text),
    type: async (text) => {
      for (const character of text) await this.keyboard.press(character);
    },
  };

  mouse = {
    move: (x, y) => {
      this.#pointer = { x: Math.round(x), y: Math.round(y) };
      return this.#act("pointer", { type: "pointerMove", ...this.#pointer });
    },
    down: () => this.#act("pointer", { type: "pointerDown", button: 0 }),
    up: () => this.#act("pointer", { type: "pointerUp", button: 0 }),
    click: async (x, y, { clickCount = 1 } = {}) => {
      await this.mouse.move(x, y);
      const click = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
      await this.#act("pointer", ...Array(clickCount).fill(click).flat());
    },
    // Its own action measures from the last scroll, and is cut into steps.
    wheel: (deltaX, deltaY) =>
      this.evaluate(
        ({ x, y, ...deltas }) => {
          const init = { clientX: x, clientY: y, bubbles: true, cancelable: true, ...deltas };
          document.elementFromPoint(x, y).dispatchEvent(new WheelEvent("wheel", init));
        },
        { ...this.#pointer, deltaX, deltaY },
      ),
  };
}

const stroke = (type) => (key) => ({ type, value: KEYS[key] ?? key });
