/** Importing into the store, and reading from it. */

import { rmSync } from "node:fs";
import { upTo } from "../support/log.js";
import { Prose } from "../support/prose.js";
import { command } from "./command.js";
import { figure, growth, medians } from "./figures.js";
import { timePage } from "./page-time.js";
import { sizeName } from "./workbench.js";

/** @import { Workbench } from "./workbench.js" */

const FEW_ROWS = 1000;

/**
 * Chat messages as JSON.
 * @param {number} count
 * @param {(prose: Prose) => string} write
 */
function* messages(count, write) {
  const prose = new Prose();
  const texts = Array.from({ length: 1000 }, () => write(prose));
  for (let n = 0; n < count; n++) {
    yield JSON.stringify({ role: n % 2 ? "assistant" : "user", content: prose.pick(texts) });
  }
}

/** One JSON document, which a reader that does not stream would have to hold whole. */
function* messageArray(/** @type {number} */ megabytes) {
  const long = (/** @type {Prose} */ prose) => prose.some(8, () => prose.reply()).join("\n\n");
  let separator = "[";
  for (const message of upTo(megabytes, messages(Infinity, long))) {
    yield separator + message;
    separator = ",";
  }
  yield "]";
}

function* messageLines(/** @type {number} */ count) {
  for (const message of messages(count, (prose) => prose.paragraph())) yield `${message}\n`;
}

/**
 * @param {string} home
 * @param {string} path
 */
async function importFile(home, path) {
  const { output, elapsed, memory } = await command(home, ["import", path]);
  return { id: output.split("\t")[0], elapsed, memory };
}

/** @param {Workbench} bench */
export async function* importing(bench) {
  const { large } = bench.sizes;
  const files = {
    log: bench.log(large),
    "JSON array": bench.file("all.json", messageArray(large)),
  };
  for (const [kind, path] of Object.entries(files)) {
    const home = bench.home();
    const { elapsed, memory } = await importFile(home, path);
    rmSync(home, { recursive: true });
    const name = `Import of a ${sizeName(large)} ${kind}`;
    yield figure(name, elapsed / 1000, "s");
    yield figure(`${name}, peak memory`, memory, "MB", { under: 200 });
  }
}

/** @param {Workbench} bench */
export async function* storedPages(bench) {
  const { rows, runs } = bench.sizes;
  const home = bench.home();
  const ids = /** @type {string[]} */ ([]);
  for (const count of [FEW_ROWS, rows]) {
    ids.push((await importFile(home, bench.file(`${count}-rows.jsonl`, messageLines(count)))).id);
  }

  const measure = (/** @type {import("../support/server.js").Server} */ server) =>
    medians(
      20 * runs + 1,
      ids.map((id) => (run) => timePage(server, id, run)),
    );
  const [few, many] = await bench.serve([], measure, home);
  const [small, large] = [FEW_ROWS, rows].map((count) => `${count.toLocaleString("en")} rows`);
  yield growth(small, large)("A stored page", [few, many], "ms", { atMost: 1.5 });
}
