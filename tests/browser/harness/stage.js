/** One server and one browser for a file of tests. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, afterEach, before } from "node:test";
import { writePieces } from "../../support/log.js";
import { ringside, Server, scratchFolder } from "../../support/server.js";
import { openBrowser } from "./browser.js";
import { Reader } from "./reader.js";

export const PHONE = {
  viewport: { width: 390, height: 780 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};

/**
 * Serves `files`, each a list of pieces to write: by their paths, or with `found` from Claude Code's
 * usual folder. Every test also proves that the page threw nothing and asked no other origin for
 * anything.
 */
export function stage(
  files,
  { browser: defaults = {}, allowedOrigins = [], flags = [], env, found = false } = {},
) {
  const home = scratchFolder();
  const path = (name) => join(home, found ? ".claude/projects" : "logs", name);
  let browser, server, shared, args;
  let own = [];

  before(async () => {
    for (const [name, pieces] of Object.entries(files)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writePieces(path(name), pieces);
    }
    const paths = new Set(Object.keys(files).map((name) => path(name.split("/")[0])));
    args = [...(found ? [] : paths), ...flags];
    server = await Server.start(home, args, env);
    browser = await openBrowser();
  });

  afterEach(async () => {
    const readers = [shared, ...own].filter(Boolean);
    const origins = [server.address.origin, ...allowedOrigins];
    const isForeign = (url) => !origins.includes(new URL(url).origin);
    const foreign = readers.flatMap((reader) => reader.requests.splice(0)).filter(isForeign);
    const errors = readers.flatMap((reader) => reader.errors.splice(0));
    await Promise.all(own.map((reader) => reader.close()));
    await shared?.page.unrouteAll({ behavior: "ignoreErrors" });
    own = [];
    assert.deepEqual({ errors, foreign }, { errors: [], foreign: [] });
  });

  after(() => Promise.all([browser?.close(), server?.stop()]));

  const addressOf = async (title) => `${server.address}#session=${await server.idOf(title)}`;

  return {
    path,
    addressOf,
    get server() {
      return server;
    },

    /** Stops the server, and starts it again on the same port. */
    async restart() {
      await server.stop();
      server = await Server.start(home, [...args, "--port", server.address.port], env);
    },

    /** Runs a command on the server's store, and gives what it prints. */
    async command(...words) {
      return (await text(ringside(home, words).stdout)).trim();
    },

    /** Another window of the same browser as `reader`. */
    async beside(reader) {
      own.push(await Reader.beside(reader.page.context()));
      return own.at(-1);
    },

    /** A blank tab that lasts for one test. */
    async tab(options) {
      own.push(await Reader.create(browser, { ...defaults, ...options }));
      return own.at(-1);
    },

    /** The end of a transcript, in the tab that the file's tests share to save loading it. */
    async open(title) {
      if (shared) await shared.reopen(await server.idOf(title));
      else {
        shared = await Reader.create(browser, defaults);
        await shared.load(await addressOf(title));
      }
      return shared;
    },
  };
}

/** Another site, on loopback, that notes what it is asked for. */
export async function otherSite(respond) {
  const visits = [];
  const server = createServer((request, response) => {
    visits.push(request);
    respond(request, response);
  });
  // Firefox outlives a file of tests, and may keep a connection of a closed tab open.
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, visits };
}
