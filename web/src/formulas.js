/** Sets formulas with a Wasm module of its own, which is loaded when the first one is met. */

import init, { set } from "./ringside_math.js";

/** Milliseconds before a module that failed to load is asked for again. Each wait is twice the last. */
const RETRY = 2000;

/** Fires `change` when formulas that were asked for earlier would now get another answer. */
export const formulaChanges = new EventTarget();

/** @type {"absent" | "loading" | "loaded" | "failed"} */
let state = "absent";

/**
 * The formula as JSON, which is `null` if it is to be shown as source, or nothing for now.
 * @param {string} tex
 * @param {boolean} isDisplay
 */
export function setFormula(tex, isDisplay) {
  if (state === "loaded") return set(tex, isDisplay);
  if (state === "absent") {
    state = "loading";
    load(RETRY);
  }
  return state === "failed" ? "null" : undefined;
}

/** @param {number} wait */
async function load(wait) {
  const before = state;
  const address = new URL("./ringside_math_bg.wasm", import.meta.url);
  state = await init({ module_or_path: address }).then(
    () => "loaded",
    () => "failed",
  );
  if (state === "failed") setTimeout(load, wait, 2 * wait);
  if (state !== before) formulaChanges.dispatchEvent(new Event("change"));
}
