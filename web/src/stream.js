/** Server-Sent Events, for one connection. The viewer decides when to make the next. */

/**
 * Listens until the stream fails, falls silent, is aborted, or `onEvent` returns false.
 * @param {string} url
 * @param {AbortSignal} aborted
 * @param {number} longestSilence In milliseconds. A link can die without closing.
 * @param {(data: string | undefined, id: string) => boolean} onEvent Gets no data on opening.
 * @returns {Promise<void>}
 */
export function listen(url, aborted, longestSilence, onEvent) {
  return new Promise((resolve) => {
    if (aborted.aborted) return resolve();
    const source = new EventSource(url);
    const end = () => {
      clearTimeout(watchdog);
      source.close();
      resolve();
    };
    let watchdog = setTimeout(end, longestSilence);
    const hear = (/** @type {string | undefined} */ data, /** @type {string} */ id) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(end, longestSilence);
      if (!onEvent(data, id)) end();
    };
    source.onopen = () => hear(undefined, "");
    source.onmessage = ({ data, lastEventId }) => hear(data, lastEventId);
    source.onerror = end;
    aborted.onabort = end;
  });
}
