/** Holds the package's types to docs/openapi.json, by having the compiler compare the two. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "../../tests/support/server.js";

/** @typedef {Record<string, any>} Schema */

const pathOf = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));
const { components, paths } = JSON.parse(readFileSync(pathOf("../../docs/openapi.json"), "utf8"));

/** The element adds these to a page that lacks them. */
const FILLED_IN = ["version", "mayRepeat", "historyComplete", "incomplete"];

/** The viewer sends these parameters although they have defaults. */
const SENT = ["regex", "matchCase", "offset", "bulk", "index"];

const PRELUDE = `
import type * as Api from ${JSON.stringify(pathOf("index.js"))};
type Route<Name extends keyof Api.Source> = Extract<Api.Source[Name], (...it: any) => any>;
type Query<Name extends keyof Api.Source> = Parameters<Route<Name>>[0];
type Answer<Name extends keyof Api.Source> = Awaited<ReturnType<Route<Name>>>;

/** Makes optional properties visible to assignment, which would let them differ or be missing. */
type Shape<T> = T extends unknown[]
  ? { [K in keyof T]: Shape<T[K]> }
  : T extends object
    ? { [K in keyof T]-?: {} extends Pick<T, K> ? { optional: Shape<T[K] & {}> } : Shape<T[K]> }
    : T;
type Fits<A extends B, B> = A;
`;

/** Each type of the package, and what it must be. Those inside them are compared too. */
const PAIRS = {
  'Query<"page">': queryOf("viewport"),
  'Answer<"page">': "Page",
  'Query<"locate">': queryOf("locate"),
  'Answer<"locate">': "Required<Location>",
  'Query<"search">': queryOf("search"),
  'Answer<"search">': "SearchResults",
  'Query<"text">': queryOf("text"),
  'Answer<"text">': "Piece",
  'Query<"image">': queryOf("image"),
  'Query<"highlight">': "HighlightRequest",
  'Answer<"highlight">': "Highlights",
  "Api.LiveEvent": 'Exclude<LiveEvent, { type: "replay" | "replaced" | "list" | "heartbeat" }>',
  "Api.Prompt": "Prompt",
  "Api.Command": 'Exclude<Steer, { command: "send" }>',
};

/**
 * A schema in TypeScript. `null` is left out, since it only ever means that a property is absent.
 * @param {Schema} schema
 * @returns {string}
 */
function typeOf(schema) {
  const { $ref, oneOf, allOf, prefixItems, items, maxItems, properties, required = [] } = schema;
  const type = [schema.type].flat().find((name) => name !== "null");
  if ($ref) return $ref.split("/").at(-1);
  if (oneOf) return `(${oneOf.map(typeOf).join(" | ")})`;
  if (allOf) return `(${allOf.map(typeOf).join(" & ")})`;
  if (schema.enum) return `("${schema.enum.join('" | "')}")`;
  if (prefixItems || maxItems)
    return `[${(prefixItems ?? Array(maxItems).fill(items)).map(typeOf)}]`;
  if (items) return `${typeOf(items)}[]`;
  if (schema.additionalProperties) return `Record<string, ${typeOf(schema.additionalProperties)}>`;
  if (!properties) return type === "integer" ? "number" : (type ?? "never");
  const isRequired = (/** @type {string} */ name) =>
    required.includes(name) && !FILLED_IN.includes(name);
  const members = Object.entries(properties).map(
    ([name, member]) => `${name}${isRequired(name) ? "" : "?"}: ${typeOf(member)}`,
  );
  return `{ ${members.join("; ")} }`;
}

/** @param {string} route */
function queryOf(route) {
  /** @type {Schema[]} */
  const parameters = paths[`/api/sessions/{id}/${route}`].get.parameters;
  const query = parameters.filter((it) => it.in === "query");
  const isSent = (/** @type {Schema} */ { name, required }) => required || SENT.includes(name);
  return typeOf({
    properties: Object.fromEntries(query.map(({ name, schema }) => [name, schema])),
    required: query.filter(isSent).map(({ name }) => name),
  });
}

test("the package's types have the properties, options and values of the wire types", () => {
  const wire = Object.entries(components.schemas).map(
    ([name, it]) => `type ${name} = ${typeOf(it)};`,
  );
  const checks = Object.entries(PAIRS).flatMap(([ours, theirs], index) => [
    `type Narrow${index} = Fits<Shape<${ours}>, Shape<${theirs}>>;`,
    `type Wide${index} = Fits<Shape<${theirs}>, Shape<${ours}>>;`,
  ]);
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "compared.mts"), [PRELUDE, ...wire, ...checks].join("\n"));

  const options = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext"];
  const tsc = pathOf("../../node_modules/.bin/tsc");
  const { status, stdout, error } = spawnSync(tsc, [...options, "compared.mts"], { cwd });
  assert.equal(status, 0, String(error ?? stdout));
});
