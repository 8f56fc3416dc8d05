/** Hands wheel, pointer and key events to the viewer, and leaves the browser its own. */

/** CSS pixels in a line of wheel movement. Three lines make a notch. */
const WHEEL_LINE = 34;

/**
 * @param {import("./host.js").Host} host
 * @param {HTMLElement} root
 * @param {HTMLCanvasElement} canvas
 */
export function listenForInput(host, root, canvas) {
  /** @param {MouseEvent} event */
  const position = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  root.addEventListener(
    "wheel",
    (event) => {
      // Ctrl+wheel, which is also a touchpad's pinch, zooms the page.
      if (event.ctrlKey) return;
      const { target } = event;
      if (target instanceof HTMLTextAreaElement && target.scrollHeight > target.clientHeight)
        return;
      event.preventDefault();
      const unit = [1, WHEEL_LINE, root.clientHeight][event.deltaMode] ?? 1;
      const [x, y] = [event.deltaX * unit, event.deltaY * unit];
      const delta = event.shiftKey && x === 0 ? [y, 0] : [x, y];
      host.bridge.input({ type: "wheel", at: position(event), delta });
      host.wake();
    },
    { passive: false },
  );

  /**
   * @param {"down" | "move" | "up" | "cancel"} phase
   * @param {PointerEvent} event
   */
  const point = (phase, event) => {
    if (!event.isPrimary) return;
    const touch = event.pointerType !== "mouse";
    const [at, time, shift] = [position(event), event.timeStamp, event.shiftKey];
    host.bridge.input({ type: "pointer", phase, at, time, touch, shift });
    if (phase === "up") host.frameNow();
    else host.wake();
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.focus();
    canvas.setPointerCapture(event.pointerId);
    point("down", event);
  });
  canvas.addEventListener("pointermove", (event) => point("move", event));
  canvas.addEventListener("pointerup", (event) => point("up", event));
  canvas.addEventListener("pointercancel", (event) => point("cancel", event));
  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") point("cancel", event);
  });
  // A tap would go on to take the focus from a field that it has just opened.
  canvas.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
  canvas.addEventListener("contextmenu", (event) => {
    // A long press selects.
    if ("pointerType" in event && event.pointerType !== "mouse") event.preventDefault();
  });

  addEventListener("keydown", (event) => {
    // Safari ends a composition first, and then sends its last key with code 229.
    const composing = event.isComposing || event.keyCode === 229;
    // AltGr reports Alt, and is how many layouts type brackets.
    const altGraph = event.getModifierState("AltGraph");
    if (composing || (event.altKey && !altGraph) || belongsToControl(event)) return;
    const field = event.target instanceof HTMLElement ? event.target.dataset.field : undefined;
    const command = (event.ctrlKey && !altGraph) || event.metaKey;
    if (host.bridge.key({ key: event.key, command, shift: event.shiftKey, field })) {
      event.preventDefault();
      host.frameNow();
    }
  });
}

/** Whether a focused button or slider of the mirror uses this key itself. */
function belongsToControl(/** @type {KeyboardEvent} */ { target, key }) {
  if (target instanceof HTMLButtonElement) return key === " ";
  const isSlider = target instanceof HTMLInputElement && target.type === "range";
  return isSlider && /^(Arrow|Page|Home|End)/.test(key);
}
