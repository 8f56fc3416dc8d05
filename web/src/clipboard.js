/** Everything that goes to the clipboard, always as plain text. */

import { focusedIn } from "./dom.js";

/** @import { Host } from "./host.js" */

/** The most that is copied at once, since the clipboard has to hold all of it. */
const LARGEST_COPY = 256e6;

/**
 * Makes the browser's own Copy command copy the viewer's selection.
 * @param {Host} host
 * @param {boolean} ownsPage
 */
export function listenForCopy(host, ownsPage) {
  // The event goes to the page's own selection, wherever the focus is.
  host.on(window, "copy", (event) => {
    const focused = focusedIn(host.root);
    const isOurs = focused ? !focused.dataset.field : ownsPage;
    const text = isOurs && !event.defaultPrevented && host.bridge.selectedText();
    if (text) fill(event, text);
  });
}

/**
 * @param {ClipboardEvent} event
 * @param {string} text
 */
function fill(event, text) {
  event.clipboardData?.setData("text/plain", text);
  event.preventDefault();
}

/** @param {string} text */
export async function copyText(text) {
  if (isSecureContext) return navigator.clipboard.writeText(text);

  // A phone that reaches Ringside over plain HTTP has only the older way.
  const listener = (/** @type {ClipboardEvent} */ event) => {
    fill(event, text);
    event.stopImmediatePropagation();
  };
  addEventListener("copy", listener, true);
  const copied = document.execCommand("copy");
  removeEventListener("copy", listener, true);
  if (!copied) throw new Error("the browser did not allow it.");
}

/**
 * Copies a long text whose pieces the browser gathers outside the viewer's memory.
 * @param {Host} host
 * @param {string} firstPieceUrl
 */
export async function copyWhole(host, firstPieceUrl) {
  const whole = gather(host, firstPieceUrl);
  if (!isSecureContext) return copyText(await (await whole).text());
  // Handing over a promise keeps the click's permission while the pieces come.
  await Promise.all([
    whole,
    navigator.clipboard.write([new ClipboardItem({ "text/plain": whole })]),
  ]);
}

/**
 * @param {Host} host
 * @param {string} firstPieceUrl
 */
async function gather(host, firstPieceUrl) {
  const [route, parameters] = firstPieceUrl.split("?");
  const query = new URLSearchParams(parameters);
  const pieces = [];
  for (let offset = 0, total = 1; offset < total; ) {
    query.set("offset", String(offset));
    const response = await host.fetch(`${route}?${query}`, { signal: host.signal });
    const piece = await response.json();
    if (!response.ok) throw new Error(piece.error.message);
    if (piece.totalBytes > LARGEST_COPY) throw new Error(`it is over ${LARGEST_COPY / 1e6} MB.`);
    pieces.push(new Blob([piece.text]));
    total = piece.end > offset ? piece.totalBytes : 0;
    offset = piece.end;
    if (offset < total) host.notify(`Copying… ${Math.floor((offset / total) * 100)}%`);
  }
  return new Blob(pieces, { type: "text/plain" });
}
