/** A stream's events, for one connection. The viewer decides when to make the next. */

/**
 * @typedef {(data: string | undefined, id: string) => boolean} OnEvent Gets no data on opening,
 * and answers whether to go on.
 * @typedef {[aborted: AbortSignal, longestSilence: number, onEvent: OnEvent]} Listener A link can
 * die without closing, so a silence of that many milliseconds ends it.
 */

/**
 * Listens until the stream fails, falls silent, or is no longer wanted.
 * @param {EventTarget & { close(): void }} source Fires the events of an `EventSource`.
 * @param {Listener} listener
 * @returns {Promise<void>}
 */
export function listen(source, ...[aborted, longestSilence, onEvent]) {
  return new Promise((resolve) => {
    const listening = new AbortController();
    const { signal } = listening;
    const end = () => {
      clearTimeout(watchdog);
      listening.abort();
      source.close();
      resolve();
    };
    let heardAt = performance.now();
    // Setting a timer anew for each token would cost a share of its frame.
    const watch = () => {
      const left = heardAt + longestSilence - performance.now();
      if (left > 0) watchdog = setTimeout(watch, left);
      else end();
    };
    let watchdog = setTimeout(watch, longestSilence);
    const hear = (/** @type {string | undefined} */ data, /** @type {string} */ id) => {
      heardAt = performance.now();
      if (!onEvent(data, id)) end();
    };
    source.addEventListener("open", () => hear(undefined, ""), { signal });
    const onMessage = (/** @type {Event} */ event) => {
      const { data, lastEventId } = /** @type {MessageEvent<string>} */ (event);
      hear(data, lastEventId);
    };
    source.addEventListener("message", onMessage, { signal });
    source.addEventListener("error", end, { signal });
    aborted.addEventListener("abort", end, { signal });
    if (aborted.aborted) end();
  });
}
