/** Real inputs on top of the boxes that the canvas draws, so that IME and soft keyboards work. */

import { create, place, reconcile } from "./dom.js";

/**
 * @typedef {object} Placement
 * @property {string} field
 * @property {string} label
 * @property {string} value
 * @property {import("./dom.js").Bounds} bounds
 */

export class Fields {
  #host;
  #canvas;
  #container = create("div");

  /**
   * @param {import("./host.js").Host} host
   * @param {HTMLElement} root
   * @param {HTMLCanvasElement} canvas
   */
  constructor(host, root, canvas) {
    this.#host = host;
    this.#canvas = canvas;
    root.append(this.#container);
  }

  /** @param {Placement[]} placements */
  show(placements) {
    const hadFocus = this.#container.contains(document.activeElement);
    reconcile(
      this.#container,
      placements,
      ({ field }) => field,
      (placement) => this.#make(placement),
      (input, { bounds }) => place(input, bounds),
    );
    if (hadFocus && !this.#container.contains(document.activeElement)) this.#canvas.focus();
  }

  /** @param {string} field */
  focus(field) {
    const input = [...this.#container.querySelectorAll("input")].find(
      ({ dataset }) => dataset.field === field,
    );
    input?.focus();
    input?.select();
  }

  /** @param {Placement} placement */
  #make({ field, label, value }) {
    const input = create("input", {
      className: "field",
      value,
      placeholder: label,
      ariaLabel: label,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
    });
    input.dataset.field = field;
    input.addEventListener("input", () => {
      // Half of a surrogate pair is not text, and could not cross into Rust.
      this.#host.bridge.edit(field, input.value.toWellFormed());
      this.#host.wake();
    });
    input.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Escape" && !isComposing) this.#canvas.focus();
    });
    return input;
  }
}
