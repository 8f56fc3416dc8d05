/**
 * The number of sessions that need the user, in the tab's title and icon, and notifications of
 * them. It listens on a socket of its own, because the viewer stops while the tab is hidden.
 */

import { browserKey } from "./access.js";
import { request } from "./api.js";
import { openSocket } from "./connection.js";

/**
 * @import { Host } from "./host.js"
 * @typedef {{ id: string, title: string, state: string, progress: { text?: string, since: number } }} Session
 */

/** Milliseconds between tries of the socket. Each also asks, so the count holds without one. */
const RETRY = 5000;
/** Milliseconds that a reply must stand. Some logs do not say that a call is about to follow. */
const REPLY_PAUSE = 5000;
const STATE_PHRASES = new Map([
  ["needs_you", "needs you"],
  ["done", "has finished"],
  ["failed", "has failed"],
]);

export class Attention {
  #host;
  #title = "Ringside";
  #count = 0;
  /** Unknown until the viewer has said. @type {boolean | undefined} */
  #notifies;
  #isStarted = false;
  /** The questions to the server, one after another. */
  #asking = Promise.resolve();
  #isQueued = false;
  /** What each session was last seen to be at. @type {Map<string, string> | undefined} */
  #seen;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    navigator.serviceWorker?.addEventListener("message", ({ data }) => {
      if (host.signal.aborted) return;
      host.bridge.open(String(data));
      host.wake();
    });
    navigator.serviceWorker?.startMessages();
  }

  /**
   * @param {string | null} title The open transcript's.
   * @param {boolean} notifies
   */
  show(title, notifies) {
    this.#title = title ? `${title} · Ringside` : "Ringside";
    this.#showTitle();
    if (notifies && !this.#notifies) this.#allow(this.#notifies === false);
    this.#notifies = notifies;
  }

  start() {
    if (this.#isStarted) return;
    this.#isStarted = true;
    this.#listen();
  }

  #listen() {
    if (this.#host.signal.aborted) return;
    if (!browserKey()) {
      this.#take([]);
      setTimeout(() => this.#listen(), RETRY);
      return;
    }
    const socket = openSocket("api/stream");
    socket.onopen = () => this.#ask();
    socket.onmessage = ({ data }) => data.includes('"type":"list"') && this.#ask();
    socket.onclose = () => {
      setTimeout(() => {
        if (browserKey()) this.#ask();
        this.#listen();
      }, RETRY);
    };
  }

  #ask() {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#asking = this.#asking
      .then(async () => {
        this.#isQueued = false;
        const response = await request("api/sessions?attention=only");
        if (response.ok) this.#take((await response.json()).sessions.filter(isSession));
      })
      // The viewer tells of a server that cannot be reached.
      .catch(() => {});
  }

  /** @param {Session[]} sessions */
  #take(sessions) {
    const isNews = (/** @type {Session} */ it) => this.#seen && this.#seen.get(it.id) !== mark(it);
    for (const session of sessions.filter(isNews)) this.#notify(session).catch(() => {});
    this.#seen = new Map(sessions.map((session) => [session.id, mark(session)]));

    const count = sessions.filter(({ state }) => state === "needs_you").length;
    if (count === this.#count) return;
    this.#count = count;
    this.#showTitle();
    document
      .querySelector("link[rel=icon]")
      ?.setAttribute("href", count ? badge(count) : "icon.svg");
  }

  #showTitle() {
    document.title = this.#count ? `(${this.#count}) ${this.#title}` : this.#title;
  }

  /** @param {boolean} mayAsk Browsers ask only in answer to a click. */
  async #allow(mayAsk) {
    const refusal = await whyNoNotifications(mayAsk);
    if (!refusal || this.#host.signal.aborted) return;
    this.#host.bridge.stopNotifying();
    this.#host.notify(refusal);
  }

  /** @param {Session} session */
  async #notify(session) {
    const { id, title, state, progress } = session;
    if (state === "done") {
      await new Promise((resolve) => setTimeout(resolve, REPLY_PAUSE));
      if (this.#seen?.get(id) !== mark(session)) return;
    }
    const phrase = STATE_PHRASES.get(state);
    if (!phrase || !this.#notifies || (document.hasFocus() && !document.hidden)) return;
    // A phone shows them only through a worker. The tag makes one of those of several tabs.
    const worker = await navigator.serviceWorker.ready;
    const options = {
      body: progress.text,
      tag: `${id} ${progress.since}`,
      icon: "icon.svg",
      data: id,
    };
    await worker.showNotification(`“${title}” ${phrase}`, options);
  }
}

/** Differs whenever a session has something new to say. @param {Session} session */
const mark = ({ state, progress }) => `${state} ${progress.since}`;

/** The list may also name a store that fails. @param {Partial<Session>} entry */
const isSession = (entry) => entry.progress !== undefined;

/** Prepares the browser for them, or says why that cannot be done. @param {boolean} mayAsk */
async function whyNoNotifications(mayAsk) {
  if (!isSecureContext) return "Notifications need HTTPS, or Ringside on this device.";
  if (!("Notification" in window)) return "This browser does not show notifications from a page.";
  const permission = mayAsk ? await Notification.requestPermission() : Notification.permission;
  if (permission !== "granted") return "The browser has not allowed notifications from this page.";
  try {
    await navigator.serviceWorker.register("notification-worker.js");
  } catch {
    return "The browser could not set notifications up.";
  }
}

/** @param {number} count */
function badge(count) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
    <circle cx="16" cy="16" r="16" fill="#d47c2c"/>
    <text x="16" y="24" text-anchor="middle" font-family="sans-serif" font-size="22"
      font-weight="bold" fill="#fff">${count > 9 ? "9+" : count}</text></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
