/** Real inputs on top of the boxes that the canvas draws, so that IME and soft keyboards work. */

import { create, place, reconcile } from "./dom.js";
import { loadDraft, saveDraft } from "./draft.js";

/**
 * @typedef {object} Placement
 * @property {string} field
 * @property {string} label
 * @property {string} value
 * @property {import("./dom.js").Bounds} bounds
 */

const MULTILINE = ["composer", "queued"];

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

  /**
   * @param {Placement[]} placements
   * @param {string} session The open transcript, each of which has a composer of its own.
   */
  show(placements, session) {
    const hadFocus = this.#container.contains(document.activeElement);
    reconcile(
      this.#container,
      placements,
      ({ field }) => (field === "composer" ? `${field}:${session}` : field),
      (placement) => this.#make(placement, session),
      (input, { bounds }) => place(input, bounds),
    );
    if (hadFocus && !this.#container.contains(document.activeElement)) this.#canvas.focus();
  }

  /** @param {string} field */
  #find(field) {
    const input = this.#container.querySelector(`[data-field="${field}"]`);
    return /** @type {HTMLInputElement | HTMLTextAreaElement | null} */ (input);
  }

  /** @param {string} field */
  focus(field) {
    this.#find(field)?.focus();
    if (!MULTILINE.includes(field)) this.#find(field)?.select();
  }

  /**
   * Takes a prompt that was sent out of its draft. What has been typed after it stays.
   * @param {string} session
   * @param {string} prompt
   */
  dropSent(session, prompt) {
    const { text } = loadDraft(session);
    if (!text.startsWith(prompt)) return;
    const rest = saveDraft(session, text.slice(prompt.length));
    const composer = this.#find("composer");
    if (composer?.dataset.name !== `composer:${session}`) return;
    composer.value = rest.text;
    this.#report(rest);
  }

  /** @param {{ id: string, text: string }} draft */
  #report({ id, text }) {
    // This may be inside a frame, when the viewer cannot be called.
    queueMicrotask(() => {
      this.#host.bridge.write(id, text);
      this.#host.wake();
    });
  }

  /**
   * @param {Placement} placement
   * @param {string} session
   */
  #make({ field, label, value }, session) {
    const isProse = MULTILINE.includes(field);
    /** @type {HTMLElement & { value: string }} */
    const input = create(isProse ? "textarea" : "input", {
      className: "field",
      value,
      placeholder: label,
      ariaLabel: label,
      autocomplete: "off",
      autocapitalize: isProse ? "sentences" : "off",
      enterKeyHint: field === "composer" ? "send" : "enter",
      spellcheck: isProse,
    });
    input.dataset.field = field;
    if (field === "composer") {
      const draft = loadDraft(session);
      input.value = draft.text;
      this.#report(draft);
    }

    input.addEventListener("input", () => {
      // Half of a surrogate pair is not text, and could not cross into Rust.
      const text = input.value.toWellFormed();
      if (field === "composer") return this.#report(saveDraft(session, text));
      this.#host.bridge.edit(field, text);
      this.#host.wake();
    });
    input.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Escape" && !isComposing) this.#canvas.focus();
    });
    return input;
  }
}
