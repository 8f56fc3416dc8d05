/**
 * One connection to a stream of Ringside's own server. A browser has six HTTP connections to a host
 * for all of its windows, so this is a WebSocket, unless that fails.
 */

import { browserKey } from "./access.js";
import { request } from "./api.js";

/** Milliseconds for which a WebSocket is awaited alone. A proxy may neither pass nor refuse it. */
let headStart = 1500;

/** A WebSocket to an address that is relative to the page. @param {string} url */
export function openSocket(url) {
  const address = new URL(url, location.href).href.replace(/^http/, "ws");
  return new WebSocket(address, ["ringside", browserKey() || "none"]);
}

/** Fires `open`, `message` and `error` as an `EventSource` does, and never reconnects. */
export class Connection extends EventTarget {
  /** The body of the error with which the server refused the stream. @type {string | undefined} */
  refusal;
  #url;
  #socket;
  #timer;
  /** Ends the request that stands in for the socket. @type {AbortController | undefined} */
  #request;

  /** @param {string} url */
  constructor(url) {
    super();
    this.#url = url;
    this.#socket = openSocket(url);
    this.#timer = setTimeout(() => this.#useRequest(), headStart);
    // A socket never tells why it failed, and a request does.
    this.#socket.onclose = () => this.#useRequest();
    this.#socket.onmessage = ({ data }) => this.#hear(data);
    this.#socket.onopen = () => {
      clearTimeout(this.#timer);
      this.#request?.abort();
      this.#socket.onclose = () => this.dispatchEvent(new Event("error"));
      this.dispatchEvent(new Event("open"));
    };
  }

  close() {
    clearTimeout(this.#timer);
    this.#request?.abort();
    this.#socket.onclose = null;
    this.#socket.close();
  }

  async #useRequest() {
    if (this.#request) return;
    this.#request = new AbortController();
    const { signal } = this.#request;
    try {
      const response = await request(this.#url, {
        headers: { accept: "text/event-stream" },
        signal,
      });
      if (!response.ok) this.refusal = await response.text();
      else if (response.body) await this.#read(response.body);
    } catch {
      // However it ended, the viewer decides when to try again.
    }
    if (!signal.aborted) this.dispatchEvent(new Event("error"));
  }

  /** @param {ReadableStream<BufferSource>} body */
  async #read(body) {
    headStart = 0;
    this.dispatchEvent(new Event("open"));
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ; ) {
      const { value, done } = await reader.read();
      if (done || this.#request?.signal.aborted) return;
      const events = (rest + value).split("\n\n");
      rest = events.pop() ?? "";
      for (const event of events) this.#hear(event);
    }
  }

  /** The server writes every event in this one form. @param {string} event */
  #hear(event) {
    const [, lastEventId, data] = event.match(/^id: ([^\n]*)\ndata: ([^\n]*)/) ?? [];
    if (data) this.dispatchEvent(new MessageEvent("message", { data, lastEventId }));
  }
}
