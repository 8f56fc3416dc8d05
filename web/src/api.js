/** Requests to Ringside's own server. What the browser kept of a transcript goes when it does. */

import { fetchWithKey } from "./access.js";
import { forgetTranscript, keptTranscripts } from "./storage.js";

/**
 * Like `fetch`, for an address that is relative to the page.
 * @param {string} url
 * @param {RequestInit} [init]
 */
export async function request(url, init = {}) {
  if (!url.startsWith("api/")) return fetch(url, init);
  const response = await fetchWithKey(url, init);
  const [, id] = url.match(/^api\/sessions\/([^/?]+)(?:\/stream)?(?:\?|$)/) ?? [];
  if (id && (await isGone(response, init))) forgetTranscript(decodeURIComponent(id));
  return response;
}

/**
 * @param {Response} response
 * @param {RequestInit} init
 */
async function isGone(response, init) {
  if (response.status !== 404) return response.ok && init.method === "DELETE";
  // A proxy's own 404 says nothing about the transcript.
  const body = await response
    .clone()
    .json()
    .catch(() => undefined);
  return body?.error?.code === "not_found";
}

/** Asks after every transcript of which something is kept, since it may have been deleted elsewhere. */
export async function forgetDeletedTranscripts() {
  for (const id of keptTranscripts()) {
    await request(`api/sessions/${encodeURIComponent(id)}`)
      .then((response) => response.text())
      .catch(() => {});
  }
}
