/** Real inputs on top of the boxes that the canvas draws, so that IME and soft keyboards work. */

import { create, focus, focusedIn, place, reconcile } from "./dom.js";
import { asPromptImage } from "./image.js";

/**
 * @typedef {object} Placement
 * @property {string} field
 * @property {string} label
 * @property {string} value
 * @property {import("./dom.js").Bounds} bounds
 */

const MULTILINE = ["composer", "queued", "note"];
/** The viewer writes in these too. */
const WRITTEN = ["search", "dates", "choice"];

export class Fields {
  #host;
  #drafts;
  #container = create("div");

  /**
   * @param {import("./host.js").Host} host
   * @param {import("./draft.js").Drafts} drafts
   */
  constructor(host, drafts) {
    this.#host = host;
    this.#drafts = drafts;
    host.root.append(this.#container);
  }

  /**
   * @param {Placement[]} placements
   * @param {string} session The open transcript, each of which has a composer of its own.
   */
  show(placements, session) {
    const hadFocus = focusedIn(this.#container);
    reconcile(
      this.#container,
      placements,
      ({ field }) => (field === "composer" ? `${field}:${session}` : field),
      (placement) => this.#make(placement, session),
      (input, { field, label, value, bounds }) => {
        place(input, bounds);
        if (input.ariaLabel !== label)
          Object.assign(input, { placeholder: label, ariaLabel: label });
        if (WRITTEN.includes(field) && input.value !== value) input.value = value;
      },
    );
    if (hadFocus && !focusedIn(this.#container)) focus(this.#host.canvas);
  }

  /** @param {string} field */
  #find(field) {
    const input = this.#container.querySelector(`[data-field="${field}"]`);
    return /** @type {HTMLInputElement | HTMLTextAreaElement | null} */ (input);
  }

  /**
   * @param {string} field
   * @param {boolean} selects Whether typing should replace its text, if that is one line.
   */
  focus(field, selects) {
    focus(this.#find(field));
    if (selects && !MULTILINE.includes(field)) this.#find(field)?.select();
  }

  /**
   * Takes a prompt that was sent out of its draft. What has been typed after it stays.
   * @param {string} session
   * @param {string} prompt
   */
  dropSent(session, prompt) {
    const { text } = this.#drafts.load(session);
    if (!text.startsWith(prompt)) return;
    const rest = this.#drafts.save(session, text.slice(prompt.length));
    const composer = this.#find("composer");
    if (composer?.dataset.name !== `composer:${session}`) return;
    composer.value = rest.text;
    this.#report(rest);
  }

  /**
   * Starts the draft with a slash command, in place of one that was begun.
   * @param {string} command
   */
  startDraft(command) {
    const composer = this.#find("composer");
    if (!composer) return;
    composer.value = command + composer.value.replace(/^\/\S*\s*/, "");
    composer.dispatchEvent(new Event("input"));
  }

  /** Takes the images of a paste, unless they only picture the text that comes with them. */
  async #paste(/** @type {ClipboardEvent} */ event) {
    const images = [...(event.clipboardData?.files ?? [])].filter(({ type }) =>
      type.startsWith("image/"),
    );
    if (images.length === 0 || event.clipboardData?.types.includes("text/rtf")) return;
    event.preventDefault();
    for (const image of images) {
      const address = await asPromptImage(image).catch(() => undefined);
      if (this.#host.signal.aborted) return;
      if (address) this.#host.bridge.pasteImage(address);
      else this.#host.notify("That image cannot be read.");
      this.#host.wake();
    }
  }

  /** @param {{ id: string, text: string }} draft */
  #report({ id, text }) {
    // This may be inside a frame, when the viewer cannot be called.
    queueMicrotask(() => {
      if (this.#host.signal.aborted) return;
      this.#host.bridge.write(id, text);
      this.#host.wake();
    });
  }

  /**
   * @param {Placement} placement
   * @param {string} session
   */
  #make({ field, value }, session) {
    const isProse = MULTILINE.includes(field);
    /** @type {HTMLElement & { value: string }} */
    const input = create(isProse ? "textarea" : "input", {
      className: "field",
      value,
      autocomplete: "off",
      autocapitalize: isProse ? "sentences" : "off",
      enterKeyHint: field === "composer" ? "send" : "enter",
      spellcheck: isProse,
    });
    input.dataset.field = field;
    // The page keeps the draft, which outlasts the viewer.
    if (field === "composer") {
      const draft = this.#drafts.load(session);
      input.value = draft.text;
      this.#report(draft);
      input.addEventListener("paste", (event) => this.#paste(event));
    }

    input.addEventListener("input", () => {
      // Half of a surrogate pair is not text, and could not cross into Rust.
      const text = input.value.toWellFormed();
      if (field === "composer") return this.#report(this.#drafts.save(session, text));
      this.#host.bridge.edit(field, text);
      this.#host.wake();
    });
    input.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Escape" && !isComposing) focus(this.#host.canvas);
    });
    return input;
  }
}
