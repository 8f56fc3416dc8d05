/** What `window.ringside.state()` reports, and what can be worked out from it. */

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { width: number, height: number }} Bounds
 *
 * @typedef {object} Row
 * @property {string} objectId
 * @property {number} rawStart
 * @property {string} role
 * @property {string} text
 * @property {number} top
 * @property {number} height
 *
 * @typedef {object} State
 * @property {boolean} ready
 * @property {boolean} home
 * @property {string | null} sessionId
 * @property {boolean} followLatest
 * @property {boolean} loading
 * @property {string | null} error
 * @property {{ objectId: string, rawStart: number, offset: number } | null} anchor
 * @property {Row[]} rows
 * @property {Bounds} viewport
 * @property {Record<string, Bounds>} controls
 * @property {Record<string, number>} stats
 *
 * @typedef {Window & typeof globalThis & { ringside: { state(): State } }} ViewerWindow
 */

export const keyOf = (/** @type {Row} */ row) => `${row.objectId}:${row.rawStart}`;

/** The point at these shares of a rectangle's width and height. */
export const within = (
  /** @type {Bounds} */ { x, y, width, height },
  across = 0.5,
  down = 0.5,
) => ({
  x: x + width * across,
  y: y + height * down,
});

/**
 * How far the text moved down the screen, judged by the first row that both states show.
 * @param {State} before
 * @param {State} after
 */
export function moved(before, after) {
  for (const row of before.rows) {
    const same = after.rows.find((other) => keyOf(other) === keyOf(row));
    if (same) return same.top - row.top;
  }
  throw new Error("the two screens have no row in common");
}

/** The movement from each frame to the next. */
export const steps = (/** @type {State[]} */ frames) =>
  frames.slice(1).map((frame, index) => moved(frames[index], frame));

export const travel = (/** @type {State[]} */ frames) =>
  steps(frames).reduce((sum, step) => sum + step, 0);

/** The farthest that the text got from where it was in the first frame. */
export const drift = (/** @type {State[]} */ frames) =>
  Math.max(...frames.map((frame) => Math.abs(moved(frames[0], frame))));
