/** Sets formulas with a Wasm module of its own, which is loaded when the first one is met. */

import init, { set } from "./ringside_math.js";

/** Milliseconds before a module that failed to load is asked for again. */
const RETRY = 5000;

/** Fires `change` when formulas that were asked for earlier would now get another answer. */
export const formulaChanges = new EventTarget();

/** @type {"absent" | "loaded" | "failed"} */
let state = "absent";
let nextTry = 0;

/**
 * The formula as JSON, which is `null` if it is to be shown as source, or nothing for now.
 * @param {string} tex
 * @param {boolean} isDisplay
 */
export function setFormula(tex, isDisplay) {
  if (state === "loaded") return set(tex, isDisplay);
  if (performance.now() >= nextTry) load();
  return state === "failed" ? "null" : undefined;
}

async function load() {
  const before = state;
  nextTry = Number.POSITIVE_INFINITY;
  const address = new URL("./ringside_math_bg.wasm", import.meta.url);
  state = await init({ module_or_path: address }).then(
    () => "loaded",
    () => "failed",
  );
  nextTry = performance.now() + RETRY;
  if (state !== before) formulaChanges.dispatchEvent(new Event("change"));
}
