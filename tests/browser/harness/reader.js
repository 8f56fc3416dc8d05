/** What the tests do in a tab, beyond what the benchmarks need too. */

import { isDeepStrictEqual } from "node:util";
import { within } from "../../support/state.js";
import { eventually, Viewer } from "../../support/viewer.js";
import { Finger } from "./finger.js";
import { textsOn } from "./fixtures.js";
import { Picture } from "./picture.js";

/** Longer than the page's own delays before it updates the mirror and the address. */
const LONGEST_THROTTLE = 160;

export class Reader extends Viewer {
  finger = new Finger(this);
  composer = this.target("Write a prompt", "textbox");
  #clicks = 0;

  /** Closes whatever is open, forgets what was read, and goes to the end of a transcript. */
  async reopen(id) {
    await this.page.mouse.move(0, 0);
    await this.page.locator("canvas").focus();
    await this.page.keyboard.press("Escape");
    for (const session of ["none", id]) {
      await this.page.evaluate((hash) => location.assign(hash), `#session=${session}`);
      await this.until((state) => state.sessionId === session && state.ready);
    }
    await this.settled();
  }

  /** Waits for the mirror and the address. Timers fire in order, so this holds under any load. */
  async caughtUp() {
    const wait = (delay) => new Promise((resolve) => setTimeout(resolve, delay));
    await eventually(async () => {
      const { stats } = await this.settled();
      await this.page.evaluate(wait, LONGEST_THROTTLE);
      return (await this.state()).stats.frames === stats.frames;
    });
  }

  /** A button or link as a screen reader finds it. */
  target(name, role = "button") {
    return this.page.getByRole(role, { name, exact: true });
  }

  /** Where a button or link inside a row is drawn. */
  async boundsOf(name, role) {
    await this.caughtUp();
    return this.target(name, role).last().boundingBox();
  }

  async clickTarget(name, role) {
    await this.clickAt(within(await this.boundsOf(name, role)));
  }

  /** Clicks long after any earlier click, and with no time between the presses on any machine. */
  async clickAt({ x, y }, clickCount = 1) {
    await this.page.evaluate(
      (seconds) => {
        const value = performance.now() + 1000 * seconds;
        Object.defineProperty(PointerEvent.prototype, "timeStamp", { value, configurable: true });
      },
      ++this.#clicks,
    );
    await this.page.mouse.click(x, y, { clickCount });
    await this.page.evaluate(() => delete PointerEvent.prototype.timeStamp);
  }

  /** The name of the control or field that has the keyboard. */
  focused() {
    return this.page.evaluate(() => document.activeElement.ariaLabel);
  }

  /** Waits until a status, such as a toast or the count of matches, says this. */
  says(pattern) {
    const statuses = () => this.page.getByRole("status").locator("p").allTextContents();
    return eventually(statuses, (all) => all.some((status) => pattern.test(status)));
  }

  /** Waits until the last rows on screen have these texts. */
  endsWith(...texts) {
    return this.until((state) => isDeepStrictEqual(textsOn(state).slice(-texts.length), texts));
  }

  /** Writes a prompt, presses Enter, and waits until the server has taken it. */
  async send(text) {
    await this.composer.fill(text);
    await this.page.keyboard.press("Enter");
    await this.drafts("");
  }

  /** Waits until the composer holds this. */
  drafts(text) {
    return eventually(
      () => this.composer.inputValue(),
      (draft) => draft === text,
    );
  }

  async reload() {
    await this.page.reload();
    return this.started();
  }

  /** Tells the page that its tab is hidden or shown, since a headless tab is always visible. */
  setHidden(isHidden) {
    return this.page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, isHidden);
  }

  /** Takes the canvas's WebGL context away, and gives it back. */
  loseContext() {
    return this.page.locator("canvas").evaluate(async (canvas) => {
      const next = (type) => new Promise((resolve) => canvas.addEventListener(type, resolve));
      const loser = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
      loser.loseContext();
      await next("webglcontextlost");
      await new Promise((resolve) => setTimeout(resolve));
      loser.restoreContext();
      await next("webglcontextrestored");
    });
  }

  /** The visible rows' text as it is shown, without its Markdown. */
  async shownText() {
    await this.caughtUp();
    return (await this.page.locator("article > p").allTextContents()).join("\n");
  }

  /** What `action` puts on the clipboard. */
  async copied(action = () => this.page.keyboard.press("ControlOrMeta+c")) {
    const stale = "nothing was copied";
    const { read, write } = this.page.clipboard ?? {
      read: () => this.page.evaluate(() => navigator.clipboard.readText()),
      write: (text) => this.page.evaluate((text) => navigator.clipboard.writeText(text), text),
    };
    await write(stale);
    await action();
    return eventually(read, (text) => text !== stale);
  }

  /** The pixels of a part of the screen, or else of the column of rows. */
  async picture(clip) {
    clip ??= (await this.state()).viewport;
    return new Picture(await this.page.screenshot({ clip }));
  }
}
