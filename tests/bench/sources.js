/** Opening sessions that are not plain logs: rows of a database, and a document that is read whole. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { figure, growth, median, medians, takeTurns, time } from "./figures.js";
import { peakMemory, sizeName } from "./workbench.js";

/** @import { Server } from "../support/server.js" */

const RUN_SQL = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())";
const WORDS = "The limit holds for each key, and the bucket fills at a steady rate. ";

/** @type {(home: string, file: string) => string} */
function placeIn(home, file) {
  mkdirSync(dirname(join(home, file)), { recursive: true });
  return join(home, file);
}

/**
 * OpenCode's tables, with sessions of 5 MB. Each shares its stretch of rows with three others.
 * @param {string} home
 * @param {number} megabytes
 */
function writeDatabase(home, megabytes) {
  const input = `PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE session (id TEXT PRIMARY KEY, title, directory, parent_id, time_created, time_updated, revert);
    CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created, time_updated, data);
    CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_updated, data);
    WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT ${megabytes * 50})
      INSERT INTO message SELECT printf('m%09d', n), 's' || (n / 1000 * 4 + n % 4), n, n,
        json_object('role', iif(n % 40 < 4, 'user', 'assistant')) FROM numbers;
    INSERT INTO part SELECT id, id, session_id, time_updated,
      json_object('type', 'text', 'text', replace(hex(zeroblob(290)), '00', '${WORDS}')) FROM message;
    INSERT INTO session SELECT session_id, session_id, '/p', NULL, 0, max(time_updated), NULL FROM message GROUP BY 1;
    CREATE INDEX message_session ON message (session_id, time_created, id);
    CREATE INDEX part_message ON part (message_id, id);
    CREATE INDEX part_session ON part (session_id);`;
  execFileSync("python3", ["-c", RUN_SQL, placeIn(home, ".local/share/opencode/opencode.db")], {
    input,
  });
}

/** A chat of Gemini CLI, as one object on one line. @param {number} megabytes */
function* document(megabytes) {
  yield '{"sessionId":"s","projectHash":"0","messages":[';
  for (let number = 0; number < megabytes * 500; number++) {
    const message = {
      id: `${number}`,
      type: number % 2 ? "gemini" : "user",
      content: WORDS.repeat(28),
    };
    yield (number ? "," : "") + JSON.stringify(message);
  }
  yield "]}";
}

/** @type {(server: Server, id: string) => Promise<void>} */
async function readTail(server, id) {
  assert.ok((await server.get(`sessions/${id}/viewport`)).rows.length > 0);
}

/** @param {import("./workbench.js").Workbench} bench */
export async function* sources(bench) {
  const { large, runs } = bench.sizes;
  /** @type {(home: string, paths?: string[]) => Promise<{listed: number, opened: number, memory: number}>} */
  const open = (home, paths = []) => {
    const start = performance.now();
    return bench.serve(
      paths,
      async (server) => {
        const [{ id }] = await server.sessions();
        const listed = performance.now() - start;
        const opened = await time(() => readTail(server, id));
        return { listed, opened, memory: peakMemory(server.child) };
      },
      home,
    );
  };

  const sizes = [50, 5 * large];
  const homes = sizes.map(() => bench.home());
  for (const [index, home] of homes.entries()) writeDatabase(home, sizes[index]);
  const samples = await takeTurns(
    runs,
    homes.map((home) => () => open(home)),
  );
  const [opened, listed] = /** @type {const} */ (["opened", "listed"]).map((name) =>
    samples.map((turns) => median(turns.map((it) => it[name]))),
  );
  for (const home of homes) rmSync(join(home, ".local"), { recursive: true });
  const inDatabases = growth(sizeName(sizes[0]), sizeName(sizes[1]));
  yield inDatabases("The tail page of a session in a database", opened, "ms", { atMost: 1.5 });
  yield inDatabases("Launch to the list of a database", listed, "ms");

  const [home, chat] = [bench.home(), bench.file("chat.json", document(large))];
  const [first, second] = [await open(home, [chat]), await open(home, [chat])];
  yield figure(
    `Launch to the tail page of a document of ${sizeName(large)}`,
    (first.listed + first.opened) / 1000,
    "s",
  );
  yield figure("Server's peak memory", first.memory, "MB", { under: 200 });
  yield figure("A second launch on it, with the cache", second.listed + second.opened, "ms");

  const lone = bench.home();
  const log = placeIn(lone, ".claude/projects/p/log.jsonl");
  copyFileSync(bench.log(1), log);
  const [usual, named] = await medians(
    2 * runs + 1,
    [[], [dirname(log)]].map((paths) => async () => (await open(lone, paths)).listed),
  );
  const row = growth("Its folder named", "Found unaided");
  yield row("Launch to the list, with one agent installed", [named, usual], "ms", { atMost: 1.1 });
}
