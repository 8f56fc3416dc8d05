/** Defines `<ringside-viewer>`. `index.d.ts` describes each member. */

import { styles } from "./assets.js";
import { Backend } from "./backend.js";
import { followColors } from "./colors.js";
import { create } from "./dom.js";
import { Host } from "./host.js";
import init, { onPanic } from "./ringside.js";
import { createContext } from "./screen.js";

/** @import * as Api from "ringside-viewer" */

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);

/** All elements share one Wasm module, so a panic is the end of them all. */
const panic = new AbortController();
let isWatched = false;

async function loadWasm() {
  await init({ module_or_path: new URL("./ringside_bg.wasm", import.meta.url) });
  if (!isWatched) {
    onPanic((/** @type {string} */ place) => panic.abort(new Error(`it has a bug at ${place}`)));
  }
  isWatched = true;
  panic.signal.throwIfAborted();
}

/** @implements {Api.RingsideViewer} */
export class RingsideViewer extends HTMLElement {
  static observedAttributes = ["backend", "session", "composer", "find", "theme"];

  #root = create("div", { className: "viewer" });
  #backend = new Backend(this);
  /** @type {Host | undefined} */
  #host;
  /** @type {Api.Source | undefined} */
  #source;
  /** Drafts and options, which outlast a removal. @type {Map<string, string>} */
  #kept = new Map();
  /** Where the next viewer starts, if not at the end. @type {string | undefined} */
  #address;
  /** The address that the last `position` event stood for. @type {string | undefined} */
  #announced;
  #changes = 0;

  // A framework may set a property before this class is defined.
  /** @type {Api.RingsideViewer["fetch"]} */
  fetch = Reflect.get(this, "fetch");

  constructor() {
    super();
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(this.#root);
    this.#root.addEventListener("keydown", keepTypingInside);

    for (const name of ["source", ...RingsideViewer.observedAttributes]) {
      const early = Object.getOwnPropertyDescriptor(this, name);
      if (early && Reflect.deleteProperty(this, name)) Reflect.set(this, name, early.value);
    }
  }

  get backend() {
    return this.getAttribute("backend");
  }
  set backend(url) {
    this.#reflect("backend", url);
  }

  get session() {
    return this.getAttribute("session") ?? "transcript";
  }
  set session(id) {
    this.#reflect("session", id);
  }

  get composer() {
    return this.hasAttribute("composer");
  }
  set composer(isShown) {
    this.toggleAttribute("composer", isShown);
  }

  get find() {
    return this.hasAttribute("find");
  }
  set find(isOffered) {
    this.toggleAttribute("find", isOffered);
  }

  /** @returns {Api.Theme} */
  get theme() {
    const theme = this.getAttribute("theme");
    return theme === "light" || theme === "dark" ? theme : "system";
  }
  set theme(theme) {
    this.#reflect("theme", theme);
  }

  get source() {
    return this.#source;
  }
  set source(source) {
    if (source === this.#source) return;
    this.#source = source;
    this.#restart({ keepPlace: false });
  }

  /** @type {Api.RingsideViewer["goTo"]} */
  goTo({ sessionId = this.session, objectId, rawStart }) {
    if (typeof objectId !== "string" || !Number.isInteger(rawStart) || rawStart < 0) {
      throw new TypeError("goTo needs a row's objectId and rawStart.");
    }
    this.#go({ session: sessionId, object: objectId, row: String(rawStart) });
  }

  latest() {
    this.#address = undefined;
    this.#host?.bridge.latest();
    this.#host?.frameNow();
  }

  /** @returns {Api.State | null} */
  state() {
    return this.#host?.bridge.state() ?? null;
  }

  /** @type {Api.RingsideViewer["push"]} */
  push(event, sessionId = this.session) {
    this.#backend.push(sessionId, event);
  }

  connectedCallback() {
    this.#sync();
  }

  disconnectedCallback() {
    this.#sync();
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} after
   */
  attributeChangedCallback(name, before, after) {
    if (before === after) return;
    if (name === "theme") this.#host?.refit();
    else if (name === "session") this.#go({ session: this.session });
    else this.#restart({ keepPlace: name !== "backend" });
  }

  /**
   * @param {string} name
   * @param {string | null | undefined} value
   */
  #reflect(name, value) {
    if (typeof value === "string") this.setAttribute(name, value);
    else this.removeAttribute(name);
  }

  /** @param {Record<string, string>} place */
  #go(place) {
    this.#address = String(new URLSearchParams(place));
    this.#host?.bridge.goToAddress(this.#address);
    this.#host?.frameNow();
  }

  /** @param {{ keepPlace: boolean }} options */
  #restart({ keepPlace }) {
    this.#stop();
    if (!keepPlace) this.#address = undefined;
    this.#sync();
  }

  /** Starts or stops the viewer once this turn's changes are all made, so a move costs nothing. */
  async #sync() {
    const change = ++this.#changes;
    const isLast = () => change === this.#changes;
    await undefined;
    if (!isLast()) return;
    if (!this.isConnected || !(this.#source ?? this.backend)) return this.#stop();
    try {
      await loadWasm();
      if (isLast() && !this.#host) this.#start();
    } catch (error) {
      if (isLast()) this.#fail(error);
    }
  }

  #start() {
    this.#root.replaceChildren();
    const context = createContext(this.#root);
    if (!context) throw new Error("this browser lacks WebGL2, or has it turned off");
    const host = new Host(this.#root, context, {
      transport: this.#backend,
      storage: {
        recall: (key) => this.#kept.get(key) ?? "",
        remember: (key, text) => this.#kept.set(key, text),
      },
      ownsPage: false,
      prefersLight: () => (this.theme === "system" ? undefined : this.theme === "light"),
      onSettled: () => this.#announce(host),
    });
    this.#host = host;
    host.on(panic.signal, "abort", () => this.#fail(panic.signal.reason));
    host.bridge.setFeatures({ hasList: false, find: this.find });
    followColors(host);
    host.bridge.goToAddress(this.#address ?? `session=${encodeURIComponent(this.session)}`);
    host.frameNow();
  }

  #stop() {
    const host = this.#host;
    if (!host) return;
    this.#address = host.bridge.address() ?? this.#address;
    this.#host = undefined;
    host.close();
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#host?.halt();
    this.#host = undefined;
    const message = `The transcript cannot be shown: ${Object(error).message ?? error}.`;
    this.#root.replaceChildren(
      create("p", { className: "message", role: "alert", textContent: message }),
    );
    this.dispatchEvent(new ErrorEvent("error", { error, message }));
  }

  /** @param {Host} host */
  #announce(host) {
    const address = host.bridge.address();
    if (!address || address === this.#announced) return;
    const { sessionId, followLatest, anchor } = host.bridge.state();
    if (!anchor) return;
    this.#announced = address;
    const detail = {
      sessionId,
      objectId: anchor.objectId,
      rawStart: anchor.rawStart,
      followLatest,
    };
    this.dispatchEvent(new CustomEvent("position", { detail }));
  }
}

/** Outside the shadow root a field looks like any element, so letters would set off shortcuts. */
function keepTypingInside(/** @type {KeyboardEvent} */ event) {
  const inField = event.target instanceof HTMLElement && event.target.dataset.field;
  const isCommand = event.ctrlKey || event.metaKey || event.key === "Escape" || event.key === "Tab";
  if (inField && !isCommand) event.stopPropagation();
}

if (!customElements.get("ringside-viewer"))
  customElements.define("ringside-viewer", RingsideViewer);
