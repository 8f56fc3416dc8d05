/** Keeps the canvas's pixels matched to the display's, one to one. */

const light = matchMedia("(prefers-color-scheme: light)");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Sizes the canvas to fill `root`, and describes the result to the viewer.
 * @param {HTMLElement} root
 * @param {HTMLCanvasElement} canvas
 * @param {number} largestSide The most pixels that the GPU allows along one side.
 */
export function fitCanvas(root, canvas, largestSide) {
  // Safari lays a soft keyboard over the page, and only the visual viewport tells of it.
  const visible = visualViewport?.scale === 1 ? visualViewport.height : innerHeight;
  root.style.bottom = innerHeight - visible > 1 ? `${innerHeight - visible}px` : "";

  const { width, height } = root.getBoundingClientRect();
  const pixelRatio = Math.min(devicePixelRatio, largestSide / Math.max(width, height));
  const pixels = (/** @type {number} */ length) => Math.max(1, Math.round(length * pixelRatio));
  if (canvas.width !== pixels(width)) canvas.width = pixels(width);
  if (canvas.height !== pixels(height)) canvas.height = pixels(height);
  // Stretching by even a fraction of a pixel would blur every glyph.
  canvas.style.width = `${canvas.width / pixelRatio}px`;
  canvas.style.height = `${canvas.height / pixelRatio}px`;
  return {
    size: [canvas.width, canvas.height],
    pixelRatio,
    prefersLight: light.matches,
    reducedMotion: reducedMotion.matches,
  };
}

/**
 * Calls back when the size, the pixel ratio or a system setting changes.
 * @param {HTMLElement} root
 * @param {() => void} changed
 */
export function watchScreen(root, changed) {
  new ResizeObserver(changed).observe(root);
  visualViewport?.addEventListener("resize", changed);
  light.addEventListener("change", changed);
  reducedMotion.addEventListener("change", changed);

  // Moving to another display changes the ratio and nothing else.
  const watchRatio = () => {
    const sameRatio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    sameRatio.addEventListener("change", changed, { once: true });
    sameRatio.addEventListener("change", watchRatio, { once: true });
  };
  watchRatio();
}
