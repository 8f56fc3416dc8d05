/** Searching a whole history, beside ripgrep and agentsview. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { linkSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { figure, median, medians, time } from "../figures.js";
import { installPeers } from "../peers/install.js";
import { lackOfIsolation, runIsolated } from "../peers/isolation.js";
import { megabytesIn, peakMemory, sizeName } from "../workbench.js";
import { rareWord, writeHome } from "./home.js";
import { all, rest, serveAfresh } from "./load.js";

/** @import { Server } from "../../support/server.js" */
/** @import { Workbench } from "../workbench.js" */

const AGENTSVIEW = new URL("agentsview.js", import.meta.url);
/** No index helps with it, and it matches nothing. */
const COMMON_PHRASE = "cache the stale token";

/** @type {(server: Server, word: string) => Promise<number>} */
const findRare = (server, word) =>
  time(async () => assert.equal((await all(server, "search", word)).length, 1));

/** @param {Workbench} bench */
export async function* searchHistory(bench) {
  const [{ large, runs }, logs] = [bench.sizes, bench.home()];
  const count = writeHome(logs, large);
  const words = Array.from({ length: runs }, (_, run) =>
    rareWord(Math.ceil((count * (run + 1)) / runs)),
  );
  const firstScreen = (/** @type {Server} */ server) =>
    time(async () =>
      assert.ok((await server.get("search", { q: "token", perSession: "4" })).hits.length > 12),
    );

  const [ripgrep, uncached, common] = await medians(Math.min(runs, 7), [
    (run) => time(() => promisify(execFile)("rg", ["-iF", "--hidden", words[run], logs])),
    (run) => serveAfresh(bench, logs, (server) => findRare(server, words[run])),
    () => serveAfresh(bench, logs, firstScreen),
  ]);
  yield figure(
    `A rare word in ${sizeName(large)} of ${count.toLocaleString("en")} sessions, ripgrep`,
    ripgrep,
    "ms",
  );
  yield figure("The same, Ringside just started, with no cache", uncached, "ms");
  yield figure("Ringside over ripgrep", uncached / ripgrep, "×", { atMost: 3 });
  yield figure("A common word's first screen, with no cache", common, "ms");
  yield figure("The same, over the rare word", common / uncached, "×", { atMost: 1 });

  const ours = await serveAfresh(bench, logs, async (server, home) => {
    const buildMs = await rest(server);
    const [memory, size] = [peakMemory(server.child), megabytesIn(join(home, ".cache"))];
    assert.ok((await all(server, "sessions", "")).every(({ prompts }) => prompts > 0));
    const [searchMs] = await medians(runs, [(run) => findRare(server, words[run])]);
    return { buildMs, memory, size, searchMs };
  });
  yield figure("A rare word, with the cache", ours.searchMs, "ms");
  yield figure("ripgrep over Ringside", ripgrep / ours.searchMs, "×", { atLeast: 10 });
  yield figure("Building the cache", ours.buildMs / 1000, "s");
  yield figure("Its size, of the logs' size", (100 * ours.size) / large, "%", { atMost: 5 });
  yield figure("Peak memory while it is built", ours.memory, "MB", { under: 200 });
  yield* tenfold(bench, logs, words[0]);
  yield* beside(bench, logs, words, ours);
  yield* pagesUnderLoad(bench, logs);
}

/**
 * @param {Workbench} bench
 * @param {string} logs
 * @param {string} word
 */
async function* tenfold(bench, logs, word) {
  const [projects, linked] = [join(logs, ".claude/projects"), bench.home()];
  const names = readdirSync(projects, { recursive: true, encoding: "utf8" });
  for (const name of names.filter((name) => name.endsWith(".jsonl"))) {
    for (let copy = 0; copy < 10; copy++) {
      const link = join(linked, ".claude/projects", `${copy}${name}`);
      mkdirSync(dirname(link), { recursive: true });
      linkSync(join(projects, name), link);
    }
  }
  const size = sizeName(10 * bench.sizes.large);
  yield* await serveAfresh(bench, linked, async (server) => {
    const seconds = (await rest(server)) / 1000;
    const search = () =>
      time(async () => assert.equal((await all(server, "search", word)).length, 10));
    return [
      figure(`Building the cache of ${size}`, seconds, "s"),
      figure("A rare word in that", (await medians(5, [search]))[0], "ms"),
      figure("Peak memory after both", peakMemory(server.child), "MB", { under: 200 }),
    ];
  });
}

/**
 * @param {Workbench} bench
 * @param {string} logs
 * @param {string[]} words
 * @param {{ buildMs: number, searchMs: number }} ours
 */
async function* beside(bench, logs, words, ours) {
  const lack = lackOfIsolation();
  if (lack) {
    yield lack;
    return;
  }
  installPeers();
  const [theirs] = await runIsolated(AGENTSVIEW, { home: bench.home(), logs, words }, bench.home());
  yield figure("Building agentsview's database", theirs.buildMs / 1000, "s");
  yield figure("Its time over Ringside's", theirs.buildMs / ours.buildMs, "×", { atLeast: 5 });
  yield figure("Its size, of the logs' size", (100 * theirs.size) / bench.sizes.large, "%");
  yield figure("Its peak memory", theirs.memory, "MB");
  yield figure("A rare word, agentsview", theirs.searchMs, "ms");
  yield figure("Ringside with its cache over agentsview", ours.searchMs / theirs.searchMs, "×", {
    atMost: 2,
  });
}

/**
 * @param {Workbench} bench
 * @param {string} logs
 */
async function* pagesUnderLoad(bench, logs) {
  yield* await serveAfresh(bench, logs, async (server) => {
    const sessions = (await server.sessions()).slice(0, 41);
    const page = async () => {
      const times = [];
      for (const { id } of sessions) {
        times.push(await time(() => server.get(`sessions/${id}/viewport`)));
        await sleep(10);
      }
      return median(times);
    };
    // By the end of the first round, the building has begun.
    await page();
    const building = await page();
    await rest(server);
    const alone = await page();

    let isOver = false;
    const searches = Array.from({ length: 20 }, async () => {
      while (!isOver) await server.get("search", { q: COMMON_PHRASE });
    });
    const searching = await page();
    isOver = true;
    await Promise.all(searches);
    return [
      figure("A page of a transcript, alone", alone, "ms"),
      figure("The same while the cache is built, over that", building / alone, "×", { atMost: 3 }),
      figure("The same during 20 searches, over that", searching / alone, "×", { atMost: 3 }),
    ];
  });
}
