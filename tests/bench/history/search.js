/** Searching a whole history, beside ripgrep and agentsview. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { linkSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { beside, figure, growth, median, medians, time } from "../figures.js";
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
  const name = `A rare word in ${sizeName(large)} of ${count.toLocaleString("en")} sessions`;
  yield beside("ripgrep")(`${name}, with no cache`, [uncached, ripgrep], "ms", { atMost: 3 });
  const firstScreens = growth("A rare word", "A common word");
  yield firstScreens("The first screen, with no cache", [uncached, common], "ms", { atMost: 1 });

  const ours = await serveAfresh(bench, logs, async (server, home) => {
    const buildMs = await rest(server);
    const [memory, size] = [peakMemory(server.child), megabytesIn(join(home, ".cache"))];
    assert.ok((await all(server, "sessions", "")).every(({ prompts }) => prompts > 0));
    const [searchMs] = await medians(runs, [(run) => findRare(server, words[run])]);
    return { buildMs, memory, size, searchMs };
  });
  yield beside("ripgrep")(`${name}, with the cache`, [ours.searchMs, ripgrep], "ms", {
    atMost: 0.1,
  });
  yield figure("The cache, of the logs' size", (100 * ours.size) / large, "%", { atMost: 5 });
  yield figure("Peak memory while it is built", ours.memory, "MB", { under: 200 });
  yield* tenfold(bench, logs, words[0]);
  yield* besideAgentsview(bench, logs, words, ours);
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
      figure(`A rare word in ${size}, with the cache`, (await medians(5, [search]))[0], "ms"),
      figure(`Peak memory with ${size}`, peakMemory(server.child), "MB", { under: 200 }),
    ];
  });
}

/**
 * @param {Workbench} bench
 * @param {string} logs
 * @param {string[]} words
 * @param {{ buildMs: number, searchMs: number, size: number, memory: number }} ours
 */
async function* besideAgentsview(bench, logs, words, ours) {
  const lack = lackOfIsolation();
  if (lack) {
    yield lack;
    return;
  }
  installPeers();
  const [theirs] = await runIsolated(AGENTSVIEW, { home: bench.home(), logs, words }, bench.home());
  const row = beside("agentsview");
  const seconds = [ours.buildMs / 1000, theirs.buildMs / 1000];
  yield row("Building the index", seconds, "s", { atMost: 0.2 });
  yield row("Its size", [ours.size, theirs.size], "MB");
  yield row("Peak memory meanwhile", [ours.memory, theirs.memory], "MB");
  yield row("A rare word, with the index", [ours.searchMs, theirs.searchMs], "ms", { atMost: 2 });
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
    const row = growth("Alone", "Under load");
    return [
      row("A page while the cache is built", [alone, building], "ms", { atMost: 3 }),
      row("A page during 20 searches", [alone, searching], "ms", { atMost: 3 }),
    ];
  });
}
