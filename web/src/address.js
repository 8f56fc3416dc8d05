/** Keeps the transcript and the position in the address, and follows the address when it changes. */

import { keepPlace } from "./reload.js";

export class AddressBar {
  #host;
  #jumps = 0;

  /** @param {import("./host.js").Host} host */
  constructor(host) {
    this.#host = host;
    host.on(window, "popstate", () => {
      host.bridge.goToAddress(location.hash);
      host.frameNow();
    });
    host.on(window, "beforeunload", () => {
      this.update();
      keepPlace();
    });
    host.bridge.goToAddress(location.hash);
  }

  update() {
    write(this.#host.bridge.address());
  }

  /**
   * Makes the place before a jump one that Back returns to.
   * @param {number} jumps
   * @param {string} [addressBefore]
   */
  noteJumps(jumps, addressBefore) {
    if (jumps === this.#jumps) return;
    this.#jumps = jumps;
    write(addressBefore);
    // Jumps that led nowhere, such as End at the end, would make Back seem dead.
    if (history.state?.cameFrom !== location.hash) {
      history.pushState({ cameFrom: location.hash }, "");
    }
  }
}

/** @param {string} [fragment] */
function write(fragment) {
  if (fragment && `#${fragment}` !== location.hash) {
    history.replaceState(history.state, "", `#${fragment}`);
  }
}
