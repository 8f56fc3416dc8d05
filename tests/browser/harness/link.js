/** The network between a tab and the server: a proxy on loopback that a test can break. */

import { request as forward } from "node:http";
import { otherSite } from "./stage.js";

export class Link {
  /** Bytes of the answers under `/api`, uncompressed. */
  bytes = 0;
  /** The live streams that are open, each as the server's answer and the tab's. */
  streams = new Map();
  #isDown = false;
  #port;

  static async create() {
    const link = new Link();
    link.origin = (await otherSite((request, response) => link.#pass(request, response))).origin;
    return link;
  }

  /** The address of the same page, by way of this link. */
  to(address) {
    const { port, search, hash } = new URL(address);
    this.#port = port;
    return `${this.origin}/${search}${hash}`;
  }

  /** Breaks every stream, and refuses requests until `restore`. */
  drop() {
    this.#isDown = true;
    for (const response of this.streams.values()) response.destroy();
  }

  restore() {
    this.#isDown = false;
  }

  /** Leaves the present streams open, and lets nothing more through them. */
  silence() {
    for (const [answer, response] of this.streams) answer.unpipe(response);
  }

  #pass(request, response) {
    if (this.#isDown) return response.destroy();
    const { method, url: path, headers } = request;
    const isApi = path.startsWith("/api/");
    if (isApi) delete headers["accept-encoding"];
    const onward = forward({ host: "127.0.0.1", port: this.#port, method, path, headers });
    onward.on("response", (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      answer.on("data", (chunk) => {
        if (isApi) this.bytes += chunk.length;
      });
      if (path.includes("/stream")) this.streams.set(answer, response);
      response.on("close", () => {
        this.streams.delete(answer);
        answer.destroy();
      });
    });
    request.pipe(onward.on("error", () => response.destroy()));
  }
}
