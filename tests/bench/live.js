/** Following a log, and streaming a reply through the server to its viewers. */

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { logLines, prompt, upTo } from "../support/log.js";
import { Prose } from "../support/prose.js";
import { delta, listen, Workspace } from "../support/workspace.js";
import { figure, growth, median, medians, time } from "./figures.js";
import { follow, replying, timePerToken } from "./tokens.js";
import { peakMemory } from "./workbench.js";

/** @import { Server } from "../support/server.js" */
/** @import { Viewer } from "../support/viewer.js" */
/** @import { Workbench } from "./workbench.js" */

const BATCH = 1000;
const VIEWERS = 100;
const LONG_REPLY_MEGABYTES = 0.2;
const DELTAS_PER_RUN = 12;

const prose = new Prose(5);

/** Each reply is its opening and then its pieces. A listing is the harder case: it is one block. */
const REPLIES = [
  { name: "Markdown", opening: "", piece: () => `${prose.reply()}\n\n` },
  { name: "one listing", opening: "```rust\n", piece: () => `${prose.code()}\n` },
];

/** @param {Workbench} bench */
export async function* live(bench) {
  yield* await following(bench);
  yield* await bench.serve([], (server) => longTurn(server, bench.sizes.rows));
  yield* await bench.serve([], (server) => crowd(server, 20 * bench.sizes.runs));
  for (const reply of REPLIES) {
    yield* await bench.serve([], (server) => deltaCost(bench, server, reply));
  }
}

/** @param {Workbench} bench */
function following(bench) {
  const path = bench.file("followed.jsonl", logLines("Followed", [prompt("Begin")]));
  return bench.serve([path], async (server) => {
    const next = await listen(server, await server.idOf("Followed"));
    const delays = [];
    for (let run = 0; run <= 2 * bench.sizes.runs; run++) {
      // Uneven pauses keep the writes out of step with any timer in the server.
      await sleep(prose.below(100));
      const text = `Line ${run}.`;
      const arrival = async () => {
        appendFileSync(path, `${JSON.stringify(prompt(text))}\n`);
        assert.ok(JSON.stringify(await next("rows")).includes(text));
      };
      delays.push(await time(arrival));
    }
    return [
      figure("From a log's new line to its event, median", median(delays), "ms"),
      figure("From a log's new line to its event, most", Math.max(...delays), "ms", { under: 200 }),
    ];
  });
}

/**
 * @param {Server} server
 * @param {number} events
 */
async function longTurn(server, events) {
  const workspace = await Workspace.create(server);
  const batch = Array.from({ length: BATCH }, () => delta(`${prose.name()} `));
  const half = async () => {
    for (let sent = 0; sent < events / 2; sent += BATCH) await workspace.feed(...batch);
  };
  const [first, early] = [await time(half), peakMemory(server.child)];
  const [second, late] = [await time(half), peakMemory(server.child)];
  const speed = (1000 * events) / (first + second);
  return [
    figure("Ingest in batches", speed, "events/s", { atLeast: 10_000 }),
    growth("Halfway", "At the end")(
      `The server's peak memory in a turn of ${events.toLocaleString("en")} events`,
      [early, late],
      "MB",
      { atMost: 1.1 },
    ),
  ];
}

/**
 * @param {Server} server
 * @param {number} deltas
 */
async function crowd(server, deltas) {
  const workspace = await Workspace.create(server);
  await workspace.feed(delta("Counting:"));
  const streams = await Promise.all(
    Array.from({ length: VIEWERS }, () => listen(server, workspace.id)),
  );
  const complete = new Set(streams);
  const broadcast = async (/** @type {string} */ text) => {
    const hearing = streams.map(async (next) => {
      if ((await next("delta")).text !== text) complete.delete(next);
    });
    await Promise.all([workspace.feed(delta(text)), ...hearing]);
  };
  const [delay] = await medians(deltas, [(run) => time(() => broadcast(` ${run}`))]);
  return [
    figure(`Viewers of one stream that get all ${deltas} deltas`, complete.size, "", {
      atLeast: VIEWERS,
    }),
    figure("From posting a delta to the last of them", delay, "ms"),
  ];
}

/**
 * @param {Workbench} bench
 * @param {Server} server
 * @param {(typeof REPLIES)[0]} reply
 */
async function deltaCost(bench, server, { name, opening, piece }) {
  const { runs } = bench.sizes;
  function* pieces() {
    for (;;) yield piece();
  }
  const start = (/** @type {Iterable<string>} */ body) =>
    replying(server, [`${opening}Well,\n`, ...body]);
  const sides = async () => [await start([]), await start(upTo(LONG_REPLY_MEGABYTES, pieces()))];

  const posts = (await sides()).map(async (workspace) => {
    const next = await listen(server, workspace.id);
    return () => time(() => Promise.all([workspace.feed(delta("word ")), next("delta")]));
  });
  const onServer = await medians(10 * runs, await Promise.all(posts));
  const inViewer = await bench.browse(async (viewer) => {
    const tabs = [viewer, await bench.tabBeside(viewer)];
    const measures = [];
    for (const [index, workspace] of (await sides()).entries()) {
      await follow(tabs[index], workspace);
      measures.push(() => timePerDelta(tabs[index], workspace));
    }
    return medians(Math.min(runs, 5), measures);
  });
  const row = growth("At its start", "After 200 KB");
  return Object.entries({ server: onServer, "main thread": inViewer }).map(([where, times]) =>
    row(`A delta in a reply of ${name}, ${where}`, times, "ms", { atMost: 2 }),
  );
}

/**
 * @param {Viewer} viewer
 * @param {Workspace} workspace
 */
async function timePerDelta(viewer, workspace) {
  const words = [...Array.from({ length: DELTAS_PER_RUN }, () => ` ${prose.name()}`), "\n"];
  const each = await timePerToken(viewer, workspace, words);
  assert.ok((await viewer.settled()).rows.at(-1)?.text.endsWith(words.join("")));
  return each;
}
