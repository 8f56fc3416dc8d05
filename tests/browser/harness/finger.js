/** Touch input with its own clock, so that a gesture's speed does not depend on the machine's. */

const MOVES = 8;

export class Finger {
  #viewer;
  #time = 0;
  #at;

  constructor(viewer) {
    this.#viewer = viewer;
  }

  #send(type, milliseconds) {
    this.#time += milliseconds;
    const touchPoints = type === "touchEnd" ? [] : [this.#at];
    const event = { type, touchPoints, timestamp: this.#time / 1000 };
    return this.#viewer.devtools.send("Input.dispatchTouchEvent", event);
  }

  down(point) {
    this.#at = point;
    this.#time = Math.max(this.#time + 1000, Date.now());
    return this.#send("touchStart", 0);
  }

  /** Moves down the screen at a steady speed. */
  move(distance, milliseconds) {
    const moves = Array.from({ length: MOVES }, () => {
      this.#at = { x: this.#at.x, y: this.#at.y + distance / MOVES };
      return this.#send("touchMove", milliseconds / MOVES);
    });
    return Promise.all(moves);
  }

  /** Lifts after a rest, which by default is long enough to leave no momentum. */
  up(rest = 300) {
    return this.#send("touchEnd", rest);
  }

  // These send all their events at once, or a busy machine would make a long press of them.

  tap(point) {
    return Promise.all([this.down(point), this.up(40)]);
  }

  pull(from, distance) {
    return Promise.all([this.down(from), this.move(distance, 400)]);
  }

  flick(from, distance, milliseconds) {
    return Promise.all([this.down(from), this.move(distance, milliseconds), this.up(0)]);
  }
}
