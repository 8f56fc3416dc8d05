/** WebDriver tells nothing of requests, so they pass through here. It reaches only loopback. */

import { EventEmitter, once } from "node:events";
import { createServer, request as forward } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";

const LOOPBACK = "127.0.0.1";

export class LoopbackProxy extends EventEmitter {
  /** Patterns with their handlers, the latest first. */
  routes = [];
  #server = createServer((request, response) => this.#take(request, response));

  static async start() {
    const proxy = new LoopbackProxy();
    proxy.#server.on("upgrade", passSocket).listen(0, LOOPBACK);
    await once(proxy.#server, "listening");
    return proxy;
  }

  get host() {
    return `${LOOPBACK}:${this.#server.address().port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  #take(request, response) {
    const isPage = request.headers["sec-fetch-mode"] === "navigate";
    const told = { url: () => request.url, isNavigationRequest: () => isPage };
    this.emit("request", told);
    if (isPage) this.emit("framenavigated");
    response.on("close", () => this.emit("requestfinished", told));

    // A request whose connection closes before any answer would be sent again.
    const abort = () => void request.socket.end("HTTP/1.1 broken\r\n\r\n");
    const pass = () => {
      if (new URL(request.url).hostname !== LOOPBACK) return abort();
      const { method, headers } = request;
      const onward = forward(request.url, { method, headers, agent: false }, (answer) => {
        pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
      });
      request.pipe(onward).on("error", abort);
    };
    const [, handle = pass] = this.routes.find(([pattern]) => pattern.test(request.url)) ?? [];
    handle({ request: () => told, abort, continue: pass, fallback: pass });
  }
}

function passSocket({ url, headers }, socket) {
  const { hostname, port, pathname, search } = new URL(url);
  if (hostname !== LOOPBACK) return void socket.destroy();
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  const onward = connect(Number(port), LOOPBACK);
  onward.write(`GET ${pathname}${search} HTTP/1.1\r\n${lines.join("")}\r\n`);
  pipeline(socket, onward, socket, () => {});
}
