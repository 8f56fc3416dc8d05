/** Carries an element's requests to its backend or its source, and its page's pushes back. */

import { EventSource } from "eventsource";
import { fonts } from "./assets.js";
import { loadImage } from "./image.js";
import { askSource, completePage, parsePath } from "./source.js";
import { listen } from "./stream.js";

/** @import { RingsideViewer } from "ringside-viewer" */
/** @import { Transport } from "./host.js" */
/** @import { LiveEvent, Status } from "./protocol.js" */
/** @import { Listener } from "./stream.js" */

const API = "api/";
/** The answer by which a backend says that it has no stream. */
const NO_CONTENT = 204;
const NOT_FOUND = 404;

/** @implements {Transport} */
export class Backend {
  #element;
  /** Its events are named after transcripts, and hold what was pushed. */
  #pushes = new EventTarget();
  /** The last status pushed for each transcript. @type {Map<string, Status>} */
  #statuses = new Map();
  /** The transcripts whose backend takes prompts itself. @type {Set<string>} */
  #workspaces = new Set();

  /** @param {RingsideViewer} element */
  constructor(element) {
    this.#element = element;
  }

  /**
   * @param {string} sessionId
   * @param {LiveEvent} event
   */
  push(sessionId, event) {
    if (event.type === "status") this.#statuses.set(sessionId, event);
    this.#pushes.dispatchEvent(new MessageEvent(sessionId, { data: encode(event) }));
  }

  /** @type {Transport["fetch"]} */
  async fetch(url, init) {
    if (url in fonts) return fetch(fonts[url], init);
    const path = url.slice(API.length);
    const { route, sessionId } = parsePath(path);
    const answer = async () => {
      // The page's code may do anything to the element, so it runs once the viewer has returned.
      await undefined;
      if (route === "summary") return this.#summary(sessionId, path, init);
      if (route === "steer") return this.#steer(sessionId, path, init);
      return this.#ask(path, init);
    };
    // The page's functions may ignore the signal, and the viewer waits for each request to end.
    const ended = new AbortController();
    const outcomes = [answer().catch(refusal), abortOf(init.signal, ended.signal)];
    return Promise.race(outcomes).finally(() => ended.abort());
  }

  /** @type {Transport["loadImage"]} */
  loadImage(url) {
    return loadImage(url, (url, init) => this.fetch(url, init));
  }

  /** @type {Transport["listen"]} */
  async listen(url, aborted, longestSilence, onEvent) {
    const path = url.slice(API.length);
    const { sessionId } = parsePath(path);
    const ending = new AbortController();
    const signal = AbortSignal.any([aborted, ending.signal]);

    // What is pushed before the stream is open waits, and so comes after its snapshot.
    /** @type {string[] | undefined} */
    let backlog = [];
    if (!this.#workspaces.has(sessionId)) backlog.push(encode(this.#status(sessionId)));
    /** @type {Listener[2]} */
    const hear = (data, id) => {
      if (!signal.aborted && !onEvent(data, id)) ending.abort();
      const waiting = backlog;
      backlog = undefined;
      for (const pushed of waiting ?? []) hear(pushed, "");
      return !signal.aborted;
    };
    const onPush = (/** @type {Event} */ event) => {
      const { data } = /** @type {MessageEvent<string>} */ (event);
      if (backlog) backlog.push(data);
      else hear(data, "");
    };
    this.#pushes.addEventListener(sessionId, onPush, { signal });

    try {
      if (!this.#element.source && (await this.#relay(path, signal, longestSilence, hear))) return;
      // Pushes that came while nobody listened are in the transcript's last page.
      const tail = await this.fetch(url.replace(/stream(\?.*)?$/, "viewport"), { signal });
      if (!tail.ok) return;
      hear(encode({ type: "snapshot", page: await tail.json() }), "");
      await abortOf(signal);
    } finally {
      ending.abort();
    }
  }

  /**
   * Listens to the backend's stream until it ends. Tells whether the backend has one.
   * @param {string} path
   * @param {Listener} listener
   */
  async #relay(path, ...listener) {
    let status;
    const source = new EventSource(this.#urlOf(path), {
      fetch: async (_, { headers, signal }) => {
        const response = await this.#ask(path, { headers, signal });
        status = response.status;
        return response;
      },
    });
    await listen(/** @type {globalThis.EventSource} */ (source), ...listener);
    return status !== NO_CONTENT;
  }

  /** @param {string} path */
  #urlOf(path) {
    return `${this.#element.backend?.replace(/\/$/, "")}/${path}`;
  }

  /**
   * @param {string} path
   * @param {RequestInit} init
   */
  async #ask(path, init) {
    const { source, fetch: send = fetch } = this.#element;
    if (source) return askSource(source, path, init);
    return send(this.#urlOf(path), { ...init, headers: new Headers(init.headers) }).catch(
      (error) => {
        // This is how `fetch` reports the network, in words that differ from browser to browser.
        throw error instanceof TypeError ? new Error("The server cannot be reached.") : error;
      },
    );
  }

  /**
   * The viewer shows a composer in every workspace, so here the attribute decides what is one.
   * @param {string} id
   * @param {string} path
   * @param {RequestInit} init
   */
  async #summary(id, path, init) {
    const response = await this.#ask(path, init);
    if (!response.ok && response.status !== NOT_FOUND) return response;
    const summary = response.ok ? await response.json() : {};
    if (summary.workspace) this.#workspaces.add(id);
    else this.#workspaces.delete(id);
    const workspace = this.#element.composer;
    return Response.json({ id, title: "", updatedAt: 0, ...summary, workspace });
  }

  /**
   * @param {string} sessionId
   * @param {string} path
   * @param {RequestInit} init
   */
  async #steer(sessionId, path, init) {
    /** @type {unknown[]} */
    const awaited = [];
    const detail = { sessionId, ...JSON.parse(String(init.body)) };
    const type = detail.command === "send" ? "send" : "steer";
    const event = Object.assign(new CustomEvent(type, { detail, cancelable: true }), {
      waitUntil: (/** @type {unknown} */ promise) => void awaited.push(promise),
    });
    const goesOn = this.#element.dispatchEvent(event) && this.#workspaces.has(sessionId);
    await Promise.all(awaited);
    return goesOn ? this.#ask(path, init) : Response.json(this.#status(sessionId));
  }

  /**
   * @param {string} sessionId
   * @returns {LiveEvent}
   */
  #status(sessionId) {
    const status = this.#statuses.get(sessionId) ?? { agents: [{ name: "Agent", state: "idle" }] };
    return { ...status, type: "status" };
  }
}

/** @param {LiveEvent} event */
function encode(event) {
  return JSON.stringify("page" in event ? { ...event, page: completePage(event.page) } : event);
}

/** An error response that the viewer shows in the error's own words. @param {unknown} error */
function refusal(error) {
  const { code, message = error } = Object(error);
  const body = { code: typeof code === "string" ? code : "unavailable", message: String(message) };
  return Response.json({ error: body }, { status: 503 });
}

/**
 * Rejects when the signal aborts.
 * @param {AbortSignal | null} [signal]
 * @param {AbortSignal} [until] Ends the wait, since a signal may outlive many requests.
 * @returns {Promise<never>}
 */
function abortOf(signal, until) {
  return new Promise((_, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => reject(signal.reason), { signal: until });
  });
}
