/** A Realtime service on loopback that echoes each prompt, in the real order of events. */

import { once } from "node:events";
import { after } from "node:test";
import { WebSocketServer } from "ws";

/** The prompt that is refused, with an error that quotes the key as the real service's may. */
export const REFUSED = "Refuse this.";

export async function startRealtime(key) {
  const prompts = [];
  const verifyClient = ({ req }) => req.headers.authorization === `Bearer ${key}`;
  const service = new WebSocketServer({ host: "127.0.0.1", port: 0, verifyClient });
  after(() => service.close());

  service.on("connection", (socket) => {
    const send = (type, event) => socket.send(JSON.stringify({ type, ...event }));
    send("session.created", { session: { id: "sess_1", output_modalities: ["audio"] } });
    let item;
    socket.on("message", (data) => {
      const event = JSON.parse(data);
      if (event.type === "conversation.item.create") item = event.item;
      if (event.type !== "response.create") return;
      const [{ text }] = item.content;
      const turn = prompts.push(text);
      if (text === REFUSED) return send("error", { error: { message: `No quota for ${key}.` } });
      send("conversation.item.added", { item: { id: `user_${turn}`, ...item } });
      respond(send, `reply_${turn}`, ["Heard: ", text]);
    });
  });
  await once(service, "listening");
  return { url: `ws://127.0.0.1:${service.address().port}/v1/realtime?model=mock`, prompts };
}

function respond(send, id, deltas) {
  const text = deltas.join("");
  const place = { item_id: id, content_index: 0 };
  const item = { id, type: "message", role: "assistant", content: [] };
  send("response.created", { response: { id: `resp_${id}`, status: "in_progress" } });
  send("response.output_item.added", { item });
  send("conversation.item.added", { item });
  for (const delta of deltas) send("response.output_text.delta", { ...place, delta });
  send("response.output_text.done", { ...place, text });
  item.content = [{ type: "output_text", text }];
  send("response.output_item.done", { item });
  send("response.done", { response: { id: `resp_${id}`, status: "completed", output: [item] } });
}
