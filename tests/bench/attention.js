/** How soon Home shows a change of state, and what the relay adds to sound. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { logLines, prompt, reply, toolRun, upTo, workingDay, writePieces } from "../support/log.js";
import { VoiceService } from "../support/voice-service.js";
import { Workspace } from "../support/workspace.js";
import { figure, median, percentile, time } from "./figures.js";
import { writeSession } from "./history/home.js";
import { processorMs, rest, serveAfresh } from "./history/load.js";

/** @import { Workbench } from "./workbench.js" */

const GROWING = 50;
/** Twenty milliseconds of sound. */
const PIECE = Buffer.alloc(960, 1);

/**
 * @param {string} log
 * @param {object} record
 */
function append(log, record) {
  appendFileSync(log, `${JSON.stringify({ ...record, timestamp: new Date().toISOString() })}\n`);
}

/** Has each log gain a call or its result once a second. Gives the function that ends this. */
function grow(/** @type {string[]} */ logs) {
  const runs = logs.map(() => /** @type {object[]} */ ([]));
  let turn = 0;
  const timer = setInterval(() => {
    const index = turn++ % logs.length;
    if (runs[index].length === 0) {
      runs[index] = toolRun("Bash", { command: `make step${turn}` }, "compiled\n".repeat(300));
    }
    append(logs[index], runs[index].shift() ?? {});
  }, 1000 / logs.length);
  return () => clearInterval(timer);
}

/** @param {Workbench} bench */
async function* states(bench) {
  const { sessions, runs } = bench.sizes;
  const home = bench.home();
  for (let number = 1; number < sessions / 10 - GROWING; number++) {
    writeSession(home, number, [prompt("Make the tests pass"), reply("They pass.")]);
  }
  const folder = join(home, ".claude/projects/live");
  mkdirSync(folder);
  const [asking, ...growing] = Array.from({ length: GROWING + 1 }, (_, number) =>
    writePieces(
      join(folder, `${number}.jsonl`),
      upTo(0.5 + number / 20, logLines(`Live ${number}`, workingDay())),
    ),
  );
  const { delays, load } = await serveAfresh(bench, home, (server) =>
    bench.browse(async (viewer) => {
      await viewer.load(server.address);
      await rest(server);
      const stop = grow(growing);
      await sleep(3000);
      const [delays, used] = [/** @type {number[]} */ ([]), processorMs(server)];
      const shows = (/** @type {boolean} */ isAsking) =>
        viewer.page.waitForFunction(
          (wanted) =>
            Object.keys(Reflect.get(window, "ringside").state().controls).some((name) =>
              name.startsWith("read:"),
            ) === wanted,
          isAsking,
          { polling: 10 },
        );
      const elapsed = await time(async () => {
        for (let run = 0; run < runs; run++) {
          const asked = toolRun("AskUserQuestion", { questions: [{ question: "Red?" }] }, "Yes");
          for (const [index, record] of asked.entries()) {
            append(asking, record);
            delays.push(await time(() => shows(index === 0)));
            await sleep(1500 + 13 * run);
          }
        }
      });
      stop();
      return { delays, load: (100 * (processorMs(server) - used)) / elapsed };
    }),
  );
  const among = (sessions / 10).toLocaleString("en");
  yield figure(
    `A change of state on Home, with ${GROWING} logs growing among ${among}: median`,
    median(delays),
    "ms",
  );
  yield figure("The slowest of those changes", Math.max(...delays), "ms", { under: 500 });
  yield figure("The server's use of a core meanwhile", load, "%", { under: 5 });
}

/** @param {Workbench} bench */
async function* relay(bench) {
  const service = await VoiceService.start();
  const delays = await bench.serve(["--realtime", service.url], async (server) => {
    const { id } = await Workspace.create(server);
    const url = server.socketUrl(`sessions/${id}/voice`);
    const socket = new WebSocket(url, ["ringside", server.token]);
    await once(socket, "message");
    const spoken = service.beginReply();
    service.onSound = spoken.sound;
    const echo = () =>
      new Promise((resolve) => {
        socket.removeAllListeners("message");
        socket.on("message", (data, isBinary) => isBinary && resolve(data));
        socket.send(PIECE);
      });
    const delays = [];
    for (let piece = 0; piece < 30 * bench.sizes.runs; piece++) {
      delays.push(await time(async () => assert.deepEqual(await echo(), PIECE)));
      await sleep(20);
    }
    socket.close();
    return delays;
  });
  service.close();
  yield figure("Sound through the relay to the service and back: median", median(delays), "ms");
  yield figure("Its 99th percentile", percentile(99, delays), "ms", { under: 20 });
}

/** @param {Workbench} bench */
export async function* attention(bench) {
  yield* states(bench);
  yield* relay(bench);
}
