/** Uses every operation of docs/openapi.json on the real binary, and holds both sides to it. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { attachment, logLines, png, prompt, reply, toolRun } from "../../../tests/support/log.js";
import { Server, scratchFolder } from "../../../tests/support/server.js";

/** Its references name it, so that any schema in it can be used by itself. */
const api = JSON.parse(
  readFileSync(new URL("../../../docs/openapi.json", import.meta.url)),
  (key, value) => (key === "$ref" ? `api${value}` : value),
);
const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
);
/** The operations and query parameters that no test has used yet. */
const unused = new Set(
  operations.flatMap(({ operationId, parameters }) => [
    operationId,
    ...parameters.filter((it) => it.in === "query").map((it) => `${operationId}?${it.name}`),
  ]),
);

const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(api, "api");
const server = await Server.start(scratchFolder(), ["--demo"]);
const token = server.address.searchParams.get("token");
after(() => server.stop());

function assertFits(schema, value) {
  const fits = ajv.validate(schema, value);
  assert.ok(fits, `${ajv.errorsText()}: ${JSON.stringify(value)?.slice(0, 500)}`);
}

async function request(operation, values, body, bearer) {
  const address = new URL(operation.path.replace("{id}", values.id), server.address);
  for (const [name, value] of Object.entries(values)) {
    const parameter = operation.parameters.find((it) => it.name === name);
    assertFits(parameter.schema, value);
    if (parameter.in === "query") address.searchParams.set(name, value);
    unused.delete(`${operation.operationId}?${name}`);
  }
  const schema = operation.requestBody?.content["application/json"]?.schema;
  if (schema) assertFits(schema, body);
  return fetch(address, {
    method: operation.method.toUpperCase(),
    headers: { authorization: `Bearer ${bearer}` },
    body: schema ? JSON.stringify(body) : body,
  });
}

/** The events of a stream, until it ends or one is the `last`. */
async function events(response, last) {
  const found = [];
  let rest = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    found.push(
      ...lines.filter((it) => it.startsWith("data:")).map((it) => JSON.parse(it.slice(5))),
    );
    if (found.some((event) => event.type === last)) break;
  }
  return found;
}

async function call(name, values = {}, { body, last, fails = false, bearer = token } = {}) {
  const operation = operations.find((it) => it.operationId === name);
  const response = await request(operation, values, body, bearer);
  assert.equal(response.ok, !fails, `${name} answered ${response.status}`);
  unused.delete(name);
  const { content } = operation.responses[fails ? "default" : response.status];
  const type = response.headers.get("content-type")?.split(";")[0];
  if (!content) return assert.equal(type, undefined);
  const { schema } = content[type];
  if (!schema) return response.arrayBuffer();
  const answer = await (type === "application/json" ? response.json() : events(response, last));
  for (const each of [answer].flat()) assertFits(schema, each);
  return answer;
}

test("the routes that keep and read a transcript fit the description", async () => {
  const records = [
    prompt("Look at this."),
    attachment(png(3, 2, [0, 0, 0])),
    ...toolRun("Edit", { file_path: "a.rs", old_string: "a", new_string: "b" }, "Done."),
    reply("long ".repeat(60_000)),
  ];
  await call("openViewer", { token });
  const body = [...logLines("A log", records)].join("");
  const [{ id }] = (await call("import", { name: "a.jsonl" }, { body })).sessions;
  await call("rename", { id }, { body: { title: "Renamed" } });
  await call("getTranscript", { id });
  assert.equal((await call("listTranscripts", { q: "renamed" })).sessions.length, 1);

  const { objectId } = await call("locate", { id, fraction: 0 });
  const { rows } = await call("getPage", { id, objectId, atRow: 0 });
  assert.ok(rows.some((row) => row.calls) && rows.some((row) => row.excerpt));
  const [{ row, index }] = rows.find((row) => row.images).images;
  await call("getPage", { id, objectId, beforeRow: 1 });
  await call("getImage", { id, objectId, row, index });
  await call("getText", { id, objectId, row: 0, offset: 1, bulk: true, plain: true });
  await call("locateCall", { id, subagent: "none" });
  const search = { id, q: "long", regex: true, matchCase: true };
  const { cursor } = await call("search", search);
  assert.ok((await call("search", { ...search, cursor })).hits.length);
  assert.ok((await call("search", { ...search, objectId, row: 0, forward: true })).placed);
  const code = { language: "rust", text: 'fn main() { "a"; } // b' };
  assert.ok((await call("highlight", {}, { body: code })).spans.length);

  const everywhere = { q: "long", regex: true, matchCase: true };
  const next = (await call("searchAll", everywhere)).cursor;
  assert.ok((await call("searchAll", { ...everywhere, cursor: next, perSession: 2 })).hits.length);
  assert.ok((await call("getOverview", { cursor: "0" })).projects.length);
  await call("rename", { id }, { body: { starred: true } });
  await call("setBookmark", { id }, { body: { objectId, row: 0, note: "A note" } });
  const { bookmarks } = await call("listBookmarks", { sessionId: id, q: "note", cursor: "0" });
  assert.equal(bookmarks.length, 1);
  await call("removeBookmark", { id, objectId, row: 0 });

  await call("delete", { id });
  await call("getPage", { id }, { fails: true });
});

test("the routes that review a session fit the description", async () => {
  const id = "demo";
  assert.ok((await call("getReview", { id })).context.length);
  const [object] = (await call("getOutline", { id })).objects;
  assert.ok((await call("getOutline", { id, around: object })).items.length);
  await call("getOutline", { id, cursor: object });
  assert.ok(
    (await call("previewShare", { id }, { body: { phrases: ["bucket"] } })).removals.length,
  );
  await call("share", { id }, { body: { format: "markdown", first: 2 } });
  await call("export", { id, format: "jsonl" });
  await call("chooseArchiving", {}, { body: { keepCurrent: false } });
  assert.ok((await call("getRecords", { id, objectId: object, rawStart: 0, rawEnd: 1 })).text);
  const { files } = await call("getChanges", { id, cursor: "0" });
  const { path } = files.find((file) => file.edits > 1);
  assert.ok((await call("getDiff", { id, path })).hasNet);
  await call("getDiff", { id, path, net: true, cursor: "0.1" });

  const dates = { since: "2026-03", until: "2026-03", period: "2026-03-12", timeZone: "UTC" };
  const kept = { project: "/srv/turnstile", agent: "claude-code", model: "claude-opus-4-6" };
  assert.ok((await call("getUsage", { by: "session", ...dates, ...kept })).groups.length);
  await call("getUsage", { sort: "tokens", reverse: true, cursor: "0" });
});

test("the routes of workspaces and streams fit the description", async () => {
  const { id } = await call("createWorkspace", {}, { body: { title: "A run" } });
  const event = { timestamp: 1, type: "plain", data: { type: "message", text: "Hello" } };
  await call("postEvents", { id }, { body: JSON.stringify(event) });
  await call("getEvents", { id });
  await call("steer", { id }, { body: { command: "pause" } });
  await call("markRead", { id }, { body: { until: 1 } });
  await call("listTranscripts", { attention: "only" });
  await call("listFolders");
  // These need an agent and a socket, and tests in the browser give them those.
  await call("continueLog", { id }, { fails: true });
  await call("talk", { id }, { fails: true });
  await call("follow", { id, cursor: "stale" }, { last: "status" });

  const changes = setInterval(() => call("createWorkspace", {}, { body: {} }), 200);
  await call("followList", {}, { last: "list" }).finally(() => clearInterval(changes));

  const replayed = await call("replay", { id: "demo-replay", fraction: 0, speed: 1e9 });
  const types = new Set(replayed.map((event) => event.type));
  assert.ok(["snapshot", "rows", "replay"].every((type) => types.has(type)));
  await call("replay", { id: "demo-replay", position: replayed.at(-1).position });
});

test("the routes that sign a browser in and out fit the description", async () => {
  const { key } = await call("signIn", {}, { body: {} });
  await call("signOut", {}, { bearer: key });
  await call("listTranscripts", {}, { bearer: key, fails: true });
});

test("a list of several pages fits the description", async () => {
  await Promise.all(Array.from({ length: 101 }, () => call("createWorkspace", {}, { body: {} })));
  const { cursor } = await call("listTranscripts");
  assert.ok((await call("listTranscripts", { cursor })).sessions.length);
});

test("every operation and parameter has been used", () => {
  assert.deepEqual([...unused], []);
});
