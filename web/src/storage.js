/** What the browser keeps between visits: preferences, drafts and the last transcript's end. */

/** The version is part of every key, so a later format can read or ignore this one. */
export const PREFIX = "ringside.v1.";

/** Storage may be blocked or full. All that is kept here is a convenience, so the page goes on. */
export function attempt(/** @type {() => string | null | void} */ use) {
  try {
    return use() ?? "";
  } catch {
    return "";
  }
}

/** The saved text, or the empty string. @param {string} key */
export function recall(key) {
  return attempt(() => localStorage.getItem(PREFIX + key));
}

/**
 * @param {string} key
 * @param {string} [text] Nothing, to forget the key.
 */
export function remember(key, text) {
  attempt(() =>
    text ? localStorage.setItem(PREFIX + key, text) : localStorage.removeItem(PREFIX + key),
  );
}
