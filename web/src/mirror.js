/** A hidden copy of the screen for screen readers. Its controls also serve the Tab key. */

import { create, focus, focusedIn, place, reconcile } from "./dom.js";

/**
 * @typedef {object} Control
 * @property {string} name
 * @property {string} label
 * @property {"button" | "link" | "slider" | "status" | "note" | "group"} role
 * @property {import("./dom.js").Bounds} bounds
 * @property {boolean} disabled
 * @property {boolean | null} pressed
 * @property {boolean | null} expanded
 * @property {number | null} value
 * @property {boolean} yields
 *
 * @typedef {{ name: string, label: string, text: string, controls: Control[] }} Row
 * @typedef {{ rows: Row[], controls: Control[], modal: boolean }} Content
 */

const nameOf = (/** @type {{ name: string }} */ { name }) => name;

export class Mirror {
  #host;
  #root = create("div", { className: "mirror" });
  #rows = create("section", { ariaLabel: "Visible rows" });
  #controls = create("div");
  #statuses = create("div", { role: "status", ariaAtomic: "false" });
  /** The control that had the focus when an overlay opened. @type {string | undefined} */
  #opener;

  /** @param {import("./host.js").Host} host */
  constructor(host) {
    this.#host = host;
    this.#root.append(this.#rows, this.#controls, this.#statuses);
    host.root.append(this.#root);
  }

  refresh() {
    const { rows, controls, modal } = /** @type {Content} */ (this.#host.bridge.mirror());
    const focused = focusedIn(this.#root);
    const opened = modal && this.#controls.role !== "dialog";
    if (opened) this.#opener = focused?.dataset.name;

    reconcile(this.#rows, rows, nameOf, makeRow, (article, row) => {
      article.ariaLabel = row.label;
      setText(/** @type {HTMLElement} */ (article.firstElementChild), row.text);
      this.#showControls(/** @type {HTMLElement} */ (article.lastElementChild), row.controls);
    });
    this.#controls.role = modal ? "dialog" : "group";
    this.#controls.ariaLabel = "Controls";
    const isStatus = (/** @type {Control} */ { role }) => role === "status";
    this.#showControls(
      this.#controls,
      controls.filter((control) => !isStatus(control)),
    );
    reconcile(
      this.#statuses,
      controls.filter(isStatus),
      nameOf,
      () => create("p"),
      (paragraph, { label }) => setText(paragraph, label),
    );

    // The focus goes into an overlay, and back to where it came from.
    if (focused && !focused.isConnected) {
      const buttons = [...this.#root.querySelectorAll("button")];
      const next = modal
        ? buttons[0]
        : buttons.find(({ dataset }) => dataset.name === this.#opener);
      focus(next ?? this.#host.canvas);
      if (!modal) this.#opener = undefined;
    }
  }

  /**
   * @param {HTMLElement} parent
   * @param {Control[]} controls
   */
  #showControls(parent, controls) {
    reconcile(parent, controls, nameOf, (control) => this.#makeControl(control), updateControl);
  }

  /**
   * @param {Control} control
   * @returns {HTMLElement}
   */
  #makeControl({ name, role, yields }) {
    const { bridge } = this.#host;
    if (role === "group") {
      const list = create("div", { className: "control", role, tabIndex: 0 });
      list.dataset.list = name;
      return list;
    }
    if (role === "note") return create("p", { role });
    if (role === "slider") {
      const slider = create("input", { className: "control", type: "range", step: "any" });
      slider.addEventListener("input", () => {
        bridge.slide(name, slider.valueAsNumber / 100);
        this.#host.wake();
      });
      return slider;
    }
    const button = create("button", { className: "control", role });
    button.addEventListener("click", () => {
      bridge.activate(name);
      this.#host.frameNow();
      this.refresh();
      if (yields) focus(this.#host.canvas);
    });
    return button;
  }
}

function makeRow() {
  const article = create("article");
  article.append(create("p"), create("div"));
  return article;
}

/**
 * @param {HTMLElement} element
 * @param {Control} control
 */
function updateControl(element, { role, label, bounds, disabled, pressed, expanded, value }) {
  if (role === "note") return setText(element, label);
  place(element, bounds);
  element.ariaLabel = label;
  // Not `disabled`, which would throw the focus out of a button that has just done its job.
  element.ariaDisabled = disabled ? "true" : null;
  element.ariaPressed = pressed?.toString() ?? null;
  element.ariaExpanded = expanded?.toString() ?? null;
  if (element instanceof HTMLInputElement && value !== null) {
    element.valueAsNumber = value * 100;
    element.ariaValueText = `${Math.round(value * 100)}%`;
  }
}

/**
 * Unchanged text is left alone, or a screen reader would announce it again.
 * @param {HTMLElement} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
