/** Makes the viewer's first requests while its Wasm is still loading. */

import { request } from "./api.js";

/** @type {Map<string, { response: Promise<Response>, controller: AbortController }>} */
const early = new Map();
let isOver = false;

/** Asks for the list, and for the transcript and the page that the viewer will open. */
export async function prefetch() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (address.has("home") || address.has("usage")) return;
  const list = ask("api/sessions");
  const session = address.get("session") ?? (await firstReadable(list));
  if (!session || isOver) return;

  const [objectId, atRow] = [address.get("object"), address.get("row") ?? "0"];
  const route = `api/sessions/${encodeURIComponent(session)}`;
  ask(`${route}/viewport${objectId ? `?${new URLSearchParams({ objectId, atRow })}` : ""}`);
  ask(route);
}

/**
 * Like `fetch`, but each early response serves once.
 * @param {string} url
 * @param {RequestInit} init
 */
export function fetchOrTake(url, init) {
  // The first page is the last of what was foreseen. An answer kept longer would go stale.
  if (!isOver && url.includes("/viewport")) {
    isOver = true;
    setTimeout(dropTheRest);
  }
  const made = init.method === "GET" && early.get(url);
  if (!made) return request(url, init);
  early.delete(url);
  init.signal?.addEventListener("abort", () => made.controller.abort());
  return made.response;
}

/** @param {string} url */
function ask(url) {
  const controller = new AbortController();
  const response = request(url, { signal: controller.signal });
  // A failure is the viewer's to report, when it takes the response.
  response.catch(() => {});
  early.set(url, { response, controller });
  return response;
}

/**
 * @param {Promise<Response>} list
 * @returns {Promise<string | undefined>}
 */
function firstReadable(list) {
  const isReadable = (/** @type {{ problem?: string }} */ { problem }) => !problem;
  return list
    .then((response) => response.clone().json())
    .then(({ sessions, home }) => (home ? undefined : sessions.find(isReadable).id))
    .catch(() => undefined);
}

function dropTheRest() {
  for (const { controller } of early.values()) controller.abort();
  early.clear();
}
