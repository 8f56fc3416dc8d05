/** A Realtime service on loopback whose every word the caller decides. It notes all events. */

import { once } from "node:events";
import { WebSocketServer } from "ws";

/**
 * @import { RealtimeClientEvent, RealtimeServerEvent, ConversationItem } from "openai/resources/realtime/realtime"
 * @import { WebSocket } from "ws"
 * @typedef {RealtimeServerEvent extends infer E ? E extends unknown ? Omit<E, "event_id"> : never : never} Event
 */

export class VoiceService {
  /** What the latest connection has sent. @type {RealtimeClientEvent[]} */
  heard = [];
  /** What all have sent, without their sound. @type {RealtimeClientEvent[]} */
  everHeard = [];
  connections = 0;
  /** @type {(samples: Buffer) => void} */
  onSound = () => {};
  #server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  /** @type {WebSocket | undefined} */
  #socket;
  #ids = 0;
  url = "";

  static async start() {
    const service = new VoiceService();
    service.#server.on("connection", (socket) => service.#serve(socket));
    await once(service.#server, "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (service.#server.address());
    service.url = `ws://127.0.0.1:${port}/v1/realtime?model=mock`;
    return service;
  }

  close() {
    for (const socket of this.#server.clients) socket.terminate();
    this.#server.close();
  }

  /** @param {WebSocket} socket */
  #serve(socket) {
    [this.#socket, this.heard] = [socket, []];
    this.connections++;
    this.send({ type: "session.created", session: { type: "realtime" } });
    socket.on("message", (data) => {
      /** @type {RealtimeClientEvent} */
      const event = JSON.parse(String(data));
      if (event.type === "input_audio_buffer.append") {
        this.onSound(Buffer.from(event.audio, "base64"));
        if (this.everHeard.every(({ type }) => type !== event.type)) this.everHeard.push(event);
        return;
      }
      this.heard.push(event);
      this.everHeard.push(event);
      if (event.type !== "conversation.item.create") return;
      this.send({ type: "conversation.item.added", item: { id: this.#id(), ...event.item } });
    });
  }

  #id() {
    return `id_${this.#ids++}`;
  }

  /** @param {Event} event */
  send(event) {
    this.#socket?.send(JSON.stringify({ event_id: this.#id(), ...event }));
  }

  /** The user speaks. Gives the function that has their words written down. */
  hearSpeech() {
    const item_id = this.#id();
    this.send({ type: "input_audio_buffer.speech_started", item_id, audio_start_ms: 0 });
    this.send({ type: "input_audio_buffer.committed", item_id });
    this.send({
      type: "conversation.item.added",
      item: { id: item_id, type: "message", role: "user", content: [{ type: "input_audio" }] },
    });
    return (/** @type {string} */ transcript) =>
      this.send({
        type: "conversation.item.input_audio_transcription.completed",
        item_id,
        content_index: 0,
        transcript,
        usage: { type: "duration", seconds: 1 },
      });
  }

  /** Begins a spoken reply. */
  beginReply() {
    const [response_id, item_id] = [this.#id(), this.#id()];
    const place = { response_id, item_id, output_index: 0, content_index: 0 };
    this.send({ type: "response.created", response: { id: response_id, status: "in_progress" } });
    return {
      id: item_id,
      sound: (/** @type {Buffer} */ samples) =>
        this.send({
          type: "response.output_audio.delta",
          ...place,
          delta: samples.toString("base64"),
        }),
      finish: (/** @type {string} */ transcript) => {
        this.send({ type: "response.output_audio_transcript.delta", ...place, delta: transcript });
        this.#finish(response_id, {
          id: item_id,
          type: "message",
          role: "assistant",
          content: [{ type: "output_audio", transcript }],
        });
      },
    };
  }

  /**
   * A response that calls a function.
   * @param {string} name
   * @param {object} input
   */
  call(name, input = {}) {
    const [id, call_id] = [this.#id(), this.#id()];
    this.send({ type: "response.created", response: { id, status: "in_progress" } });
    this.#finish(id, { type: "function_call", name, call_id, arguments: JSON.stringify(input) });
  }

  /**
   * @param {string} id
   * @param {ConversationItem} item
   */
  #finish(id, item) {
    this.send({ type: "response.done", response: { id, status: "completed", output: [item] } });
  }

  expire() {
    const error = {
      type: "invalid_request_error",
      code: "session_expired",
      message: "The hour is up.",
    };
    this.send({ type: "error", error });
    this.#socket?.close();
  }
}
