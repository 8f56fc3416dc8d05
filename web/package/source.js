/** Answers the protocol's routes with the functions of a `Source`, as a backend would. */

/** @import { Source } from "ringside-viewer" */
/** @import { Page } from "./protocol.js" */

/** The parameters that are not strings. */
const NUMBERS = ["beforeRow", "atRow", "row", "index", "offset", "fraction"];
const BOOLEANS = ["bulk", "plain", "regex", "matchCase", "forward"];

/** Adds the fields that are the same in every page. @param {Page} page */
export function completePage(page) {
  return { version: 1, mayRepeat: false, historyComplete: false, incomplete: true, ...page };
}

/** Takes `sessions/ID/ROUTE?QUERY` apart. @param {string} path */
export function parsePath(path) {
  const [route, parameters] = path.split("?");
  const [name, id, verb = "summary"] = route.split("/");
  const sessionId = decodeURIComponent((id ?? "").replaceAll("+", " "));
  return { route: id ? verb : name, sessionId, parameters: new URLSearchParams(parameters) };
}

/**
 * @param {Source} source
 * @param {string} path Below `api/`.
 * @param {RequestInit} init
 */
export async function askSource(source, path, { body, signal }) {
  const { route, sessionId, parameters } = parsePath(path);
  const query = body ? JSON.parse(String(body)) : typed(parameters);
  const call = { sessionId, signal: signal ?? new AbortController().signal };
  switch (route) {
    case "summary":
      return Response.json({ title: source.title });
    case "viewport":
      return Response.json(completePage(await source.page(query, call)));
    case "image":
      if (source.image) return new Response(await source.image(query, call));
      break;
    case "locate":
    case "search":
    case "text":
    case "highlight":
      if (source[route]) return Response.json(await source[route](query, call));
  }
  throw new Error("This transcript does not offer that.");
}

/** @param {URLSearchParams} parameters */
function typed(parameters) {
  const entries = [...parameters].map(([name, value]) => {
    if (NUMBERS.includes(name)) return [name, Number(value)];
    return [name, BOOLEANS.includes(name) ? value === "true" : value];
  });
  return Object.fromEntries(entries);
}
