/** Hands wheel, pointer and key events to the viewer, and leaves the browser its own. */

import { focus } from "./dom.js";

/** @import { Host } from "./host.js" */

/** CSS pixels in a line of wheel movement. Three lines make a notch. */
const WHEEL_LINE = 34;

/**
 * @param {Host} host
 * @param {boolean} ownsPage
 */
export function listenForInput(host, ownsPage) {
  host.on(host.root, "wheel", (event) => turnWheel(host, event, ownsPage));
  host.on(ownsPage ? window : host.root, "keydown", (event) => pressKey(host, event));
  listenForPointers(host);
  if (!ownsPage) leaveSwipesToPage(host);
}

/** Leaves the page around the viewer a swipe that starts past an end of the transcript. */
function leaveSwipesToPage(/** @type {Host} */ host) {
  const { canvas } = host;
  /** @type {PointerEvent | undefined} */
  let start;
  let isClaimed = false;

  canvas.style.touchAction = "pan-y pinch-zoom";
  host.on(canvas, "pointerdown", (event) => {
    start = event;
  });
  host.on(canvas, "touchmove", (event) => {
    if (event.touches.length > 1) return;
    // The first move decides for the whole gesture.
    if (start) {
      const { clientX, clientY } = event.touches[0];
      const { left, top } = canvas.getBoundingClientRect();
      const [across, down] = [start.clientX - clientX, start.clientY - clientY];
      isClaimed = host.bridge.claims(start.clientX - left, start.clientY - top, across, down);
      start = undefined;
    }
    if (isClaimed && event.cancelable) event.preventDefault();
  });
}

/**
 * @param {Host} host
 * @param {WheelEvent} event
 * @param {boolean} ownsPage
 */
function turnWheel(host, event, ownsPage) {
  // Ctrl+wheel, which is also a touchpad's pinch, zooms the page.
  if (event.ctrlKey) return;
  // The page around the viewer is scrolling, and keeps the rest of the gesture.
  if (!ownsPage && !event.cancelable) return;

  let { offsetX: x, offsetY: y } = event;
  const target = /** @type {HTMLElement} */ (event.target);
  if (target !== host.canvas) {
    if (target instanceof HTMLTextAreaElement && target.scrollHeight > target.clientHeight) return;
    x += target.offsetLeft;
    y += target.offsetTop;
  }
  // Firefox gives pixels, as far as it scrolls a page, only if a distance is read before the unit.
  const { deltaX, deltaY, deltaMode } = event;
  const unit = [1, WHEEL_LINE][deltaMode] ?? host.root.clientHeight;
  const [across, down] = event.shiftKey && deltaX === 0 ? [deltaY, 0] : [deltaX, deltaY];
  if (host.bridge.wheel(x, y, across * unit, down * unit) || ownsPage) event.preventDefault();
  host.scroll();
}

/** @param {Host} host */
function listenForPointers(host) {
  const { canvas } = host;
  /**
   * @param {"down" | "move" | "up" | "cancel"} phase
   * @param {PointerEvent} event
   */
  const point = (phase, event) => {
    if (!event.isPrimary) return;
    const touch = event.pointerType !== "mouse";
    const [at, time, shift] = [[event.offsetX, event.offsetY], event.timeStamp, event.shiftKey];
    host.bridge.input({ type: "pointer", phase, at, time, touch, shift });
    if (phase === "up") host.frameNow();
    else if (touch) host.scroll();
    else host.wake();
  };

  host.on(canvas, "pointerdown", (event) => {
    if (event.button !== 0) return;
    focus(canvas);
    canvas.setPointerCapture(event.pointerId);
    point("down", event);
  });
  host.on(canvas, "pointermove", (event) => point("move", event));
  host.on(canvas, "pointerup", (event) => point("up", event));
  host.on(canvas, "pointercancel", (event) => point("cancel", event));
  host.on(canvas, "pointerleave", (event) => {
    if (event.pointerType === "mouse") point("cancel", event);
  });
  // A tap would go on to take the focus from a field that it has just opened.
  host.on(canvas, "touchend", (event) => event.cancelable && event.preventDefault());
  host.on(canvas, "contextmenu", (event) => {
    // A long press selects.
    if (event.pointerType && event.pointerType !== "mouse") event.preventDefault();
  });
}

/**
 * @param {Host} host
 * @param {KeyboardEvent} event
 */
function pressKey(host, event) {
  // Safari ends a composition first, and then sends its last key with code 229.
  const composing = event.isComposing || event.keyCode === 229;
  // AltGr reports Alt, and is how many layouts type brackets.
  const altGraph = event.getModifierState("AltGraph");
  if (composing || (event.altKey && !altGraph) || belongsToControl(event)) return;
  const { field, list } = event.target instanceof HTMLElement ? event.target.dataset : {};
  const command = (event.ctrlKey && !altGraph) || event.metaKey;
  // Firefox's quick find would take this key and all that follow, to search a page with no text.
  if (event.key === "'" && !field && !command) event.preventDefault();
  const press = { key: event.key, command, shift: event.shiftKey, field };
  if ((list && host.bridge.keyInList(list, press)) || host.bridge.key(press)) {
    event.preventDefault();
    host.frameNow();
  }
}

/** Whether a focused button or slider of the mirror uses this key itself. */
function belongsToControl(/** @type {KeyboardEvent} */ { target, key }) {
  if (target instanceof HTMLButtonElement) return key === " " || key === "Enter";
  const isSlider = target instanceof HTMLInputElement && target.type === "range";
  return isSlider && /^(Arrow|Page|Home|End)/.test(key);
}
