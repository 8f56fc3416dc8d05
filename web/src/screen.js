/** Makes the canvas, and keeps its pixels matched to the display's, one to one. */

const light = matchMedia("(prefers-color-scheme: light)");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Puts a canvas in `root`, unless the browser has no WebGL2 to draw on it.
 * @param {HTMLElement} root
 */
export function createContext(root) {
  const canvas = Object.assign(document.createElement("canvas"), {
    tabIndex: 0,
    role: "img",
    ariaLabel: "Transcript view. Press ? for its keys.",
  });
  const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!context) return null;
  root.append(canvas);
  return context;
}

/**
 * Sizes the canvas to fill `root`, and describes the result to the viewer.
 * @param {HTMLElement} root
 * @param {HTMLCanvasElement} canvas
 * @param {number} largestSide The most pixels that the GPU allows along one side.
 */
export function fitCanvas(root, canvas, largestSide, prefersLight = light.matches) {
  // Unlike its bounding box, this ignores transforms. While hidden, the canvas keeps its size.
  const style = getComputedStyle(root);
  const width = Number.parseFloat(style.width) || canvas.width / devicePixelRatio;
  const height = Number.parseFloat(style.height) || canvas.height / devicePixelRatio;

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
    prefersLight,
    reducedMotion: reducedMotion.matches,
  };
}

/**
 * Calls back when the size, the pixel ratio or a system setting may have changed.
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 * @param {() => void} changed
 */
export function watchScreen(root, signal, changed) {
  const observer = new ResizeObserver(changed);
  observer.observe(root);
  signal.addEventListener("abort", () => observer.disconnect());
  light.addEventListener("change", changed, { signal });
  reducedMotion.addEventListener("change", changed, { signal });

  // Moving to another display changes the ratio and nothing else.
  const watchRatio = () => {
    const sameRatio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    sameRatio.addEventListener("change", changed, { once: true, signal });
    sameRatio.addEventListener("change", watchRatio, { once: true, signal });
  };
  watchRatio();
}
