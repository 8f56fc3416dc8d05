/** Questions about a screenshot. */

import { PNG } from "pngjs";

export const DARK_GROUND = [0x05, 0x0a, 0x0c];
export const DARK_TEXT = [0xc0, 0xe0, 0xe4];

const isNear = (a, b, tolerance) => a.every((part, i) => Math.abs(part - b[i]) <= tolerance);

export class Picture {
  constructor(file) {
    Object.assign(this, PNG.sync.read(file));
  }

  at(x, y) {
    const start = 4 * (y * this.width + x);
    return [...this.data.subarray(start, start + 3)];
  }

  /** The number of pixels for which `test(colour, x, y)` holds. */
  count(test) {
    let count = 0;
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width; x++) count += Number(test(this.at(x, y), x, y));
    }
    return count;
  }

  countOf(colour, tolerance = 8) {
    return this.count((other) => isNear(colour, other, tolerance));
  }

  /** The number of pixels that differ from those of a picture of the same size. */
  differences(other) {
    return this.count((colour, x, y) => !isNear(colour, other.at(x, y), 2));
  }
}
