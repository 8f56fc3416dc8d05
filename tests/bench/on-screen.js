/** Opens an address, and waits until text of a generated log can be read there. */

/** @import { Page } from "playwright-core" */
/** @import { ViewerWindow } from "../support/state.js" */

/** A sentence, or a tool's argument. Any will do, as viewers open at different places. */
const LOG_TEXT = /The [a-z]+ [a-z]+s the |src\/\w+\.rs|cargo test /;

/**
 * @param {Page} page
 * @param {URL | string} address
 */
export async function openToText(page, address) {
  await page.goto(String(address), { waitUntil: "commit", timeout: 0 });
  await page.evaluate(untilOnScreen, LOG_TEXT);
}

/** Runs in the page, until the frame that has the text is over. @param {RegExp} pattern */
async function untilOnScreen(pattern) {
  function* textsOnScreen() {
    const { ringside } = /** @type {Partial<ViewerWindow>} */ (window);
    if (ringside) return yield* ringside.state().rows.map(({ text }) => text);
    // Probing one column costs the same in a document of any size.
    for (let y = 0; y < innerHeight; y += 16) {
      for (const node of document.elementFromPoint(0.4 * innerWidth, y)?.childNodes ?? []) {
        if (node instanceof Text) yield node.data;
      }
    }
  }
  for (let isSeen = false; !isSeen; await new Promise(requestAnimationFrame)) {
    for (const text of textsOnScreen()) {
      isSeen = pattern.test(text);
      if (isSeen) break;
    }
  }
}
