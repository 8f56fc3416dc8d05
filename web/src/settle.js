/** Keeps work that only a resting view needs out of scrolling and streaming. */

/** Milliseconds without a frame after which the view is at rest. */
const QUIET = 120;
/** The most milliseconds that a view which moves by itself puts the work off. */
const LONGEST_WAIT = 1000;

/**
 * Gives a function to call after each frame, which costs no more than a look at the clock. While
 * the reader scrolls, the work waits for as long as that takes.
 * @param {AbortSignal} signal
 * @param {() => void} work
 */
export function whenSettled(signal, work) {
  let lastFrame = 0;
  let deadline = 0;

  const check = () => {
    if (signal.aborted) return;
    const wait = Math.min(lastFrame + QUIET, deadline) - performance.now();
    if (wait >= 1) return void setTimeout(check, wait);
    deadline = 0;
    work();
  };
  return (/** @type {boolean} */ isScrolled) => {
    lastFrame = performance.now();
    if (!deadline) setTimeout(check, QUIET);
    if (!deadline || isScrolled) deadline = lastFrame + LONGEST_WAIT;
  };
}
