/** What the browser keeps between visits: its key, preferences, drafts and a transcript's end. */

/** The version is part of every key, so a later format can read or ignore this one. */
export const PREFIX = "ringside.v1.";

/** Storage may be blocked or full. The page goes on without it. */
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
 * Tells whether the storage took it.
 * @param {string} key
 * @param {string} [text] Nothing, to forget the key.
 */
export function remember(key, text) {
  const outcome = attempt(() => {
    if (text) localStorage.setItem(PREFIX + key, text);
    else localStorage.removeItem(PREFIX + key);
    return "done";
  });
  return outcome !== "";
}

/** The transcript whose end is kept, or the empty string. */
const ownerOfTail = () => attempt(() => JSON.parse(recall("tail")).session);

/** The ids of the transcripts that have a draft or their end here. */
export function keptTranscripts() {
  const ids = new Set([ownerOfTail()]);
  const drafts = `${PREFIX}draft.`;
  attempt(() => {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(drafts)) ids.add(key.slice(drafts.length));
    }
  });
  ids.delete("");
  return ids;
}

/** @param {string} id */
export function forgetTranscript(id) {
  remember(`draft.${id}`);
  if (ownerOfTail() === id) remember("tail");
}

export function forgetAllTranscripts() {
  for (const id of keptTranscripts()) remember(`draft.${id}`);
  remember("tail");
}
