/**
 * Runs a viewer in an element, for Ringside's own page and for `<ringside-viewer>` alike. Events
 * queue input and ask for a frame; at rest nothing runs.
 */

import { copyText, copyWhole, listenForCopy } from "./clipboard.js";
import { Drafts } from "./draft.js";
import { Fields } from "./fields.js";
import { formulaChanges, setFormula } from "./formulas.js";
import { listenForInput } from "./input.js";
import { Mirror } from "./mirror.js";
import { Bridge } from "./ringside.js";
import { fitCanvas, watchScreen } from "./screen.js";
import { whenSettled } from "./settle.js";

/**
 * @typedef {object} HostPage How the viewer wants the page around it.
 * @property {string | null} session
 * @property {string | null} title
 * @property {boolean} light
 * @property {string} cursor
 * @property {import("./fields.js").Placement[]} fields
 * @property {{ notifies: boolean }} preferences
 * @property {"starting" | "on" | "muted" | null} microphone
 * @property {number} jumps
 *
 * @typedef {object} Transport Carries out requests, whose addresses start with `api/` or `fonts/`.
 * @property {(url: string, init: RequestInit) => Promise<Response>} fetch
 * @property {(url: string, ...listener: import("./stream.js").Listener) => Promise<unknown>} listen
 * May end with the body of the error with which the stream was refused.
 * @property {(url: string) => ReturnType<typeof import("./image.js").loadImage>} loadImage Also
 * gets remote addresses.
 *
 * @typedef {object} Storage Text that outlasts the viewer.
 * @property {(key: string) => string} recall
 * @property {(key: string, text: string) => void} remember
 *
 * @typedef {object} Setting What differs from one home of the viewer to another.
 * @property {Transport} transport
 * @property {Storage} storage
 * @property {boolean} ownsPage Whether every key and every turn of the wheel is the viewer's.
 * @property {() => boolean | undefined} [prefersLight] Overrules the system, if it answers.
 * @property {(page: HostPage, addressBefore?: string) => void} [onPage] Runs inside a frame.
 * @property {() => void} [signIn] Tries again after a refusal.
 * @property {() => void} [signOut]
 * @property {() => void} [chooseFiles] Lets the reader choose files, and imports them.
 * @property {(session: string) => void} [share] Lets the reader make a file of a transcript.
 * @property {() => void} onSettled Runs when the view comes to rest, and now and then until it does.
 */

export class Host {
  #context;
  #largestSide;
  #setting;
  #fields;
  #framePassed;
  #life = new AbortController();
  #animationFrame = 0;
  #isScrolled = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #screen;
  #savedPreferences = "";

  /** Aborts when the viewer stops. Every listener ends with it. */
  signal = this.#life.signal;

  /**
   * @param {HTMLElement} root
   * @param {WebGL2RenderingContext} context Of a canvas in `root`.
   * @param {Setting} setting
   */
  constructor(root, context, setting) {
    const canvas = /** @type {HTMLCanvasElement} */ (context.canvas);
    const { signal } = this;
    this.root = root;
    this.canvas = canvas;
    this.#context = context;
    this.#largestSide = context.getParameter(context.MAX_TEXTURE_SIZE);
    this.#setting = setting;
    this.#screen = this.#fitCanvas();
    this.bridge = new Bridge(this, this.#screen, setting.storage.recall("preferences"));
    this.bridge.attach(context);
    this.bridge.setFormulas(setFormula);
    this.on(formulaChanges, "change", () => {
      this.bridge.setFormulas(setFormula);
      this.wake();
    });

    this.#fields = new Fields(this, new Drafts(setting.storage));
    const mirror = new Mirror(this);
    this.#framePassed = whenSettled(signal, () => {
      mirror.refresh();
      setting.onSettled();
    });
    listenForInput(this, setting.ownsPage);
    listenForCopy(this, setting.ownsPage);
    watchScreen(root, signal, () => this.refit());

    this.on(canvas, "webglcontextlost", (event) => {
      event.preventDefault();
      this.bridge.detach();
    });
    this.on(canvas, "webglcontextrestored", () => {
      this.bridge.attach(context);
      this.wake();
    });
    this.on(document, "visibilitychange", () => {
      this.bridge.setHidden(document.hidden);
      this.frameNow();
    });
  }

  /**
   * Listens for as long as the viewer runs. The listener may cancel the event.
   * @template {string} Type
   * @param {EventTarget} target
   * @param {Type} type
   * @param {(event: Type extends keyof WindowEventMap ? WindowEventMap[Type] : Event) => void} listener
   */
  on(target, type, listener) {
    const options = { signal: this.signal, passive: false };
    target.addEventListener(type, /** @type {EventListener} */ (listener), options);
  }

  /** Stops for good without calling the viewer, which is all that is safe after a panic. */
  halt() {
    this.#life.abort();
    this.root.replaceChildren();
    // A browser allows about 16 contexts, and would count this one until it is collected.
    this.#context.getExtension("WEBGL_lose_context")?.loseContext();
  }

  /** Stops for good, and frees the viewer's memory, requests and streams. */
  close() {
    this.halt();
    this.bridge.free();
  }

  /** Tells the viewer if its size, its pixel ratio or its theme has changed. */
  refit() {
    const screen = this.#fitCanvas();
    if (JSON.stringify(screen) === JSON.stringify(this.#screen)) return;
    this.#screen = screen;
    this.bridge.resize(screen);
    // Resizing blanks the canvas, so it is drawn again before the browser shows it.
    this.frameNow();
  }

  #fitCanvas() {
    return fitCanvas(this.root, this.canvas, this.#largestSide, this.#setting.prefersLight?.());
  }

  /** Asks for a frame. */
  wake() {
    this.#animationFrame ||= requestAnimationFrame((time) => this.#frame(time));
  }

  /** Asks for a frame in which the reader scrolls. */
  scroll() {
    this.#isScrolled = true;
    this.wake();
  }

  /** Runs a frame inside the current event, which may then focus, copy or open a tab. */
  frameNow() {
    cancelAnimationFrame(this.#animationFrame);
    this.#frame(performance.now());
  }

  /** @param {number} time */
  #frame(time) {
    clearTimeout(this.#timer);
    this.#animationFrame = 0;
    if (this.signal.aborted) return;

    const delay = this.bridge.frame(time);
    if (delay === 0) this.wake();
    else if (delay !== undefined) this.#timer = setTimeout(() => this.wake(), delay);
    this.#framePassed(this.#isScrolled);
    this.#isScrolled = false;
  }

  /** Shows a message for a moment. @param {string} message */
  notify(message) {
    if (this.signal.aborted) return;
    this.bridge.notify(message);
    this.wake();
  }

  // The viewer calls the methods below, some from inside a frame, when it cannot be called back.

  /** @type {Transport["fetch"]} */
  fetch(url, init) {
    return this.#setting.transport.fetch(url, init);
  }

  /** @type {Transport["listen"]} */
  listen(url, ...listener) {
    return this.#setting.transport.listen(url, ...listener);
  }

  /** @type {Transport["loadImage"]} */
  loadImage(url) {
    return this.#setting.transport.loadImage(url);
  }

  /**
   * @param {HostPage} page
   * @param {string} [addressBefore] The place before this frame's input.
   */
  showPage(page, addressBefore) {
    this.#setting.onPage?.(page, addressBefore);
    this.canvas.style.cursor = page.cursor;
    this.#fields.show(page.fields, page.session ?? "");

    const preferences = JSON.stringify(page.preferences);
    if (this.#savedPreferences && preferences !== this.#savedPreferences) {
      this.#setting.storage.remember("preferences", preferences);
    }
    this.#savedPreferences = preferences;
  }

  /**
   * @param {string} field
   * @param {boolean} selects
   */
  focus(field, selects) {
    this.#fields.focus(field, selects);
  }

  chooseFiles() {
    this.#setting.chooseFiles?.();
  }

  /**
   * @param {string} session
   * @param {string} text
   */
  sent(session, text) {
    this.#fields.dropSent(session, text);
  }

  /** @param {string} command */
  startDraft(command) {
    this.#fields.startDraft(command);
  }

  /** @param {string} session */
  share(session) {
    this.#setting.share?.(session);
  }

  signIn() {
    this.#setting.signIn?.();
  }

  signOut() {
    queueMicrotask(() => this.#setting.signOut?.());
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
    copyWhole(this, firstPieceUrl).then(
      () => this.notify("Copied"),
      (error) => this.notify(`Not copied: ${error.message}`),
    );
  }
}
