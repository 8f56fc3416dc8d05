/** A viewer that reads from a backend on another origin, and hands its prompts to the app. */

import { find } from "./dom";

const API = import.meta.env.VITE_BACKEND ?? "http://127.0.0.1:8000/api";

function signedFetch(url: string, init: RequestInit) {
  const headers = new Headers(init.headers);
  headers.set("Authorization", "Bearer example");
  return fetch(url, { ...init, headers });
}

async function submit(text: string) {
  const response = await signedFetch(`${API}/prompts`, { method: "POST", body: text });
  if (!response.ok) throw new Error("The prompt was not taken. Try again.");
}

export const onCall = find("#on-call", "ringside-viewer");
onCall.fetch = signedFetch;
onCall.backend = API;

onCall.addEventListener("send", (event) => event.waitUntil(submit(event.detail.text)));
onCall.addEventListener("position", ({ detail: { followLatest, objectId, rawStart } }) => {
  find("#on-call", "output").value = followLatest ? "Following" : `At ${objectId}:${rawStart}`;
});
find("#on-call", "button", "first").onclick = () => onCall.goTo({ objectId: "0", rawStart: 0 });
find("#on-call", "button", "latest").onclick = () => onCall.latest();
