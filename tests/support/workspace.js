/** A workspace that is fed plain events, and a transcript's stream as a viewer gets it. */

import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

/** @import { Server } from "./server.js" */

export const message = (/** @type {string} */ text, role = "assistant") => ({
  type: "message",
  role,
  text,
});

export const delta = (/** @type {string} */ text) => ({ type: "delta", id: "reply", text });

export class Workspace {
  /** @param {Server} server */
  static async create(server, title = "Workspace") {
    const answer = await server.ask("sessions", JSON.stringify({ title }));
    return new Workspace(server, /** @type {{ id: string }} */ (await answer.json()).id);
  }

  /**
   * @param {Server} server
   * @param {string} id
   */
  constructor(server, id) {
    this.server = server;
    this.id = id;
    this.address = `${server.address}#session=${id}`;
  }

  /** Posts one batch, and resolves once it is durable. @param {object[]} events */
  async feed(...events) {
    const envelope = { timestamp: Date.now(), type: "plain", sessionId: "run", source: "harness" };
    const lines = events.map((data) => `${JSON.stringify({ ...envelope, data })}\n`);
    await this.server.ask(`sessions/${this.id}/events`, lines.join(""));
  }
}

/**
 * Opens a stream and reads past its snapshot. Gives a function that waits for the next event of a
 * type, and that fails if the stream fell behind and had to start again.
 * @param {Server} server
 * @param {string} id
 */
export async function listen(server, id) {
  const { body } = await server.ask(`sessions/${id}/stream`);
  const input = Readable.fromWeb(/** @type {import("node:stream/web").ReadableStream} */ (body));
  const lines = createInterface(input)[Symbol.asyncIterator]();
  const next = async (/** @type {string} */ type) => {
    for (;;) {
      const { value: line, done } = await lines.next();
      assert.ok(!done, "the stream ended");
      const event = line.startsWith("data:") ? JSON.parse(line.slice("data:".length)) : {};
      if (event.type === type) return event;
      assert.notEqual(event.type, "snapshot", "the stream started again");
    }
  };
  await next("snapshot");
  return next;
}
