/**
 * This browser's key to the server. It is kept in storage that only this origin can read, and not
 * in a cookie, which would go to every other port of the host too.
 */

import { forgetAllTranscripts, PREFIX, recall, remember } from "./storage.js";

/**
 * @typedef {{ key: string, user?: string }} SignedIn
 * @typedef {"anonymous" | { signedIn: string | null } | { refused: string }} Access As the viewer takes it.
 */

export const TOKEN_HEADER = "ringside-token";
const STORED_AS = "signedIn";
const ADVICE =
  "Open the address that Ringside printed when it started, or the one that you were given.";

/** Fires `change` when the browser is turned away. */
export const accessChanges = new EventTarget();
/** @type {SignedIn | undefined} */
let current = stored() ?? history.state?.signedIn;
/** Who it was until the browser was turned away. @type {SignedIn | undefined} */
let former;
let refusal = "";
/** @type {Promise<unknown>} */
let signingIn = Promise.resolve();

/** @returns {SignedIn | undefined} */
function stored() {
  try {
    return JSON.parse(recall(STORED_AS));
  } catch {
    return undefined;
  }
}

const nameOf = (/** @type {SignedIn} */ { user }) => user ?? "the server's owner";

const isWrongToken = (/** @type {Response} */ response) =>
  response.status === 401 && response.headers.get("www-authenticate")?.includes('"Ringside"');

/** @param {Response} [response] */
async function causeOf(response) {
  const body = await response?.json().catch(() => undefined);
  if (body?.error?.message) return String(body.error.message);
  return response ? `The server answered ${response.status}.` : "The server cannot be reached.";
}

/** @param {string} message */
function refuse(message) {
  [former, current, refusal] = [current ?? former, undefined, message];
  accessChanges.dispatchEvent(new Event("change"));
}

/** @returns {Access} */
export function access() {
  if (refusal) return { refused: refusal };
  return current ? { signedIn: current.user ?? null } : "anonymous";
}

/** What goes with every request, or the empty string. */
export const browserKey = () => current?.key ?? "";

/** Trades the token or code in the address, if there is one, for a key. */
export function signIn() {
  const query = new URLSearchParams(location.search);
  const secret = query.get("token") ?? query.get("code");
  if (secret !== null) signingIn = trade(secret, query.has("token"));
  addEventListener("storage", followOtherWindows);
  // Where storage is blocked, the window's own history carries the key across a reload.
  addEventListener("beforeunload", () => {
    if (!stored()) history.replaceState({ ...history.state, signedIn: current }, "");
  });
  return signingIn;
}

/**
 * @param {string} secret
 * @param {boolean} isToken
 */
async function trade(secret, isToken) {
  const response = await fetch("api/browser", {
    method: "POST",
    headers: { [TOKEN_HEADER]: encodeURIComponent(secret), "content-type": "application/json" },
    body: JSON.stringify({ key: current?.key }),
  }).catch(() => undefined);
  const cause = response?.ok ? "" : await causeOf(response);
  // After a failure the secret stays in the address, so that a reload does not open as another user.
  if (response && isWrongToken(response)) {
    const fault = isToken
      ? "The token in this address is wrong, or is from before Ringside was restarted."
      : "This address works only once, just after Ringside starts.";
    const wayBack = current && ` To go on as ${nameOf(current)}, open ${location.origin} instead.`;
    return refuse(`${fault} ${ADVICE}${wayBack ?? ""}`);
  }
  if (!response?.ok) return refuse(cause);

  /** @type {SignedIn} */
  const next = await response.json();
  if (current && current.user !== next.user) forgetAllTranscripts();
  current = next;
  // The key matters more than the rows that may have filled the storage.
  if (!remember(STORED_AS, JSON.stringify(next))) {
    remember("tail");
    remember(STORED_AS, JSON.stringify(next));
  }
  // An address may be shared.
  history.replaceState(history.state, "", location.pathname + location.hash);
}

/** Every window of a browser has the same user, and none changes to another unasked. */
function followOtherWindows(/** @type {StorageEvent} */ { key }) {
  if (key !== null && key !== PREFIX + STORED_AS) return;
  const next = stored();
  // The server may have ended this window's key before the other window could tell of its own.
  const before = current ?? former;
  if (next && before && next.user !== before.user) {
    refuse(`This browser is now signed in as ${nameOf(next)}. Retry goes on as that user.`);
  } else if (refusal) {
    if (next && !location.search) location.reload();
  } else if (!next) {
    refuse(`This browser has been signed out. ${ADVICE}`);
    // This window may have saved something before it heard.
    forgetAllTranscripts();
  } else current = next;
}

function forgetEverything() {
  forgetAllTranscripts();
  remember(STORED_AS);
}

/** Ends the key. The browser forgets it even if the server cannot be told. */
export async function signOut() {
  const headers = { [TOKEN_HEADER]: browserKey() };
  refuse(`You have signed out. ${ADVICE}`);
  forgetEverything();
  const init = { method: "DELETE", headers, keepalive: true };
  const response = await fetch("api/browser", init).catch(() => undefined);
  if (response && (response.ok || isWrongToken(response))) return;
  const advice = "To end its key on the server too, run: ringside sign-out";
  refuse(`This browser has forgotten its key. ${await causeOf(response)} ${advice}`);
}

/**
 * Like `fetch`, with the key. An answer that turns the browser away ends its access.
 * @param {string} url
 * @param {RequestInit} init
 * @returns {Promise<Response>}
 */
export async function fetchWithKey(url, init) {
  await signingIn;
  if (refusal) throw new Error(refusal);
  const key = browserKey();
  const headers = new Headers(init.headers);
  if (key) headers.set(TOKEN_HEADER, key);
  const response = await fetch(url, { ...init, headers });
  if (response.status !== 401) return response;
  const cause = await causeOf(response.clone());
  if (refusal) return response;

  // Another window may have signed in again meanwhile.
  const next = stored();
  if (next && next.key !== key && next.user === current?.user) {
    current = next;
    return fetchWithKey(url, init);
  }
  if (!isWrongToken(response)) refuse(cause);
  else {
    refuse(`This browser ${key ? "has been signed out" : "is not signed in"}. ${ADVICE}`);
    if (key && next?.key === key) forgetEverything();
  }
  return response;
}
