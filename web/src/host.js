/** Runs the viewer in a page. Events queue input and ask for a frame; at rest nothing runs. */

import { AddressBar } from "./address.js";
import { copyText, copyWhole, listenForCopy } from "./clipboard.js";
import { listenForDrops } from "./drop.js";
import { Fields } from "./fields.js";
import { decodeImage } from "./image.js";
import { listenForInput } from "./input.js";
import { Mirror } from "./mirror.js";
import { Bridge } from "./ringside.js";
import { fitCanvas, watchScreen } from "./screen.js";
import { recall, remember } from "./storage.js";
import { listen } from "./stream.js";

/**
 * @typedef {object} Surface How the viewer wants the page around it.
 * @property {string | null} session
 * @property {string | null} title
 * @property {boolean} light
 * @property {string} cursor
 * @property {import("./fields.js").Placement[]} fields
 * @property {object} preferences
 * @property {number} jumps
 */

export class Host {
  #canvas;
  #fail;
  #address;
  #fields;
  #mirror;
  #animationFrame = 0;
  #timer = 0;
  #crashed = false;
  #savedPreferences = "";

  /**
   * @param {HTMLElement} root
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} context
   * @param {(message: string) => void} fail Shows a message in place of the viewer.
   */
  constructor(root, canvas, context, fail) {
    this.#canvas = canvas;
    this.#fail = fail;
    const largestSide = context.getParameter(context.MAX_TEXTURE_SIZE);
    const screen = () => fitCanvas(root, canvas, largestSide);
    this.bridge = new Bridge(this, screen(), recall("preferences"));
    this.bridge.useCachedTail(recall("tail"));
    this.bridge.attach(context);

    this.#address = new AddressBar(this);
    this.#fields = new Fields(this, root, canvas);
    this.#mirror = new Mirror(this, root, canvas);
    listenForInput(this, root, canvas);
    listenForCopy(this);
    listenForDrops(this);
    watchScreen(root, () => {
      this.bridge.resize(screen());
      // Resizing blanks the canvas, so it is drawn again before the browser shows it.
      this.frameNow();
    });

    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      this.bridge.detach();
    });
    canvas.addEventListener("webglcontextrestored", () => {
      this.bridge.attach(context);
      this.wake();
    });
    addEventListener("focus", () => {
      this.bridge.refreshList();
      this.wake();
    });
    // This is also the last event that a page gets before a reload.
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) remember("tail", this.bridge.tailToCache());
      this.bridge.setHidden(document.hidden);
      this.frameNow();
    });
    canvas.focus();
  }

  /** Asks for a frame. */
  wake() {
    this.#animationFrame ||= requestAnimationFrame((time) => this.#frame(time));
  }

  /** Runs a frame inside the current event, which may then focus, copy or open a tab. */
  frameNow() {
    this.#frame(performance.now());
  }

  /** @param {number} time */
  #frame(time) {
    cancelAnimationFrame(this.#animationFrame);
    clearTimeout(this.#timer);
    this.#animationFrame = 0;
    if (this.#crashed) return;

    const delay = this.bridge.frame(time);
    if (delay === 0) this.wake();
    else if (delay !== undefined) this.#timer = setTimeout(() => this.wake(), delay);
    this.#address.update();
    this.#mirror.update();
  }

  // The viewer calls the methods below from inside a frame, so they must not call back into it.

  /**
   * @param {Surface} surface
   * @param {string} [addressBefore] The place before this frame's input.
   */
  showSurface(surface, addressBefore) {
    this.#address.noteJumps(surface.jumps, addressBefore);
    document.title = surface.title ? `${surface.title} · Ringside` : "Ringside";
    document.documentElement.style.colorScheme = surface.light ? "light" : "dark";
    this.#canvas.style.cursor = surface.cursor;
    this.#fields.show(surface.fields, surface.session ?? "");

    const preferences = JSON.stringify(surface.preferences);
    if (this.#savedPreferences && preferences !== this.#savedPreferences) {
      remember("preferences", preferences);
    }
    this.#savedPreferences = preferences;
  }

  /** @param {string} field */
  focus(field) {
    this.#fields.focus(field);
  }

  /**
   * @param {string} session
   * @param {string} text
   */
  sent(session, text) {
    this.#fields.dropSent(session, text);
  }

  /** @param {Parameters<typeof listen>} stream */
  listen(...stream) {
    return listen(...stream);
  }

  /** @param {string} url */
  openLink(url) {
    open(url, "_blank", "noopener,noreferrer");
  }

  /** @param {string} text */
  copy(text) {
    copyText(text).catch(() => this.notify("The browser did not allow copying."));
  }

  /** @param {string} firstPieceUrl */
  copyWhole(firstPieceUrl) {
    copyWhole(firstPieceUrl, (share) => this.notify(`Copying… ${Math.floor(share * 100)}%`)).then(
      () => this.notify("Copied"),
      (error) => this.notify(`Not copied: ${error.message}`),
    );
  }

  /** @param {string} url */
  loadImage(url) {
    return decodeImage(url);
  }

  /** @param {string} place Where in the source the viewer panicked. */
  crash(place) {
    this.#crashed = true;
    this.#fail(`Ringside stopped because of a bug at ${place}. Reload to return to your place.`);
  }

  /** Shows a message for a moment. @param {string} message */
  notify(message) {
    this.bridge.notify(message);
    this.wake();
  }
}
