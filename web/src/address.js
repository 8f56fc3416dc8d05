/** Keeps the transcript and the position in the address, and follows the address when it changes. */

import { throttled } from "./dom.js";

/** Milliseconds between updates. Safari refuses more than about ten a second. */
const INTERVAL = 150;

export class AddressBar {
  #jumps = 0;

  /** @param {import("./host.js").Host} host */
  constructor(host) {
    /** Brings the address up to date soon. */
    this.update = throttled(INTERVAL, () => write(host.bridge.address()));

    const follow = () => {
      host.bridge.goToAddress(location.hash);
      host.frameNow();
    };
    addEventListener("popstate", follow);
    // A reload may come sooner after a scroll than the next update.
    addEventListener("beforeunload", () => write(host.bridge.address()));
    host.bridge.goToAddress(location.hash);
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
