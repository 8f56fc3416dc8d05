/** Runs the benchmarks and prints Markdown tables. The exit status is 1 if a target is missed. */

import { mkdirSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { attention } from "./attention.js";
import { endure } from "./endurance.js";
import { tables } from "./figures.js";
import { listHistory } from "./history/list.js";
import { searchHistory } from "./history/search.js";
import { countUsage } from "./history/usage.js";
import { keeping } from "./keeping.js";
import { live } from "./live.js";
import { navigate } from "./navigation.js";
import { firstText, launch } from "./open.js";
import { peers } from "./peers/index.js";
import { DOCS, describeSetting, record } from "./report.js";
import { review } from "./review.js";
import { scroll } from "./scroll.js";
import { search } from "./search.js";
import { sources } from "./sources.js";
import { importing, storedPages } from "./store.js";
import { stream } from "./stream.js";
import { SIZES, Workbench } from "./workbench.js";

/** @import { Figure, Plot } from "./figures.js" */

/** @type {[name: string, title: string, run: (bench: Workbench) => AsyncIterable<Figure | Plot>][]} */
const SECTIONS = [
  ["peers", "Opening, beside other viewers", peers],
  ["scroll", "Scrolling, beside React", scroll],
  ["stream", "Streaming, beside React", stream],
  ["load", "First load", firstText],
  ["caches", "Memory in long reading", endure],
  ["launch", "The server's launch", launch],
  ["navigate", "Jumping and resting", navigate],
  ["search", "Find in one transcript", search],
  ["history", "Searching everything, beside ripgrep and agentsview", searchHistory],
  ["list", "A long list", listHistory],
  ["usage", "Usage, beside ccusage", countUsage],
  ["review", "The outline", review],
  ["sources", "Databases and documents", sources],
  ["import", "Import", importing],
  ["store", "The store", storedPages],
  ["keeping", "Archiving and sharing", keeping],
  ["live", "Live transcripts", live],
  ["attention", "States and sound", attention],
];
const NAMES = SECTIONS.map(([name]) => name);

const USAGE = `Usage: ./x bench [--quick | --record] [SECTION...]

Sections: ${NAMES.join(", ")}. The default is all of them.
--quick uses small sizes, which shows that the benchmarks work and judges no target.
--record writes the results into docs/performance.md. Without it, the plot goes to dist/.`;

const { values, positionals } = parseArgs({ strict: false });
const { quick, record: isRecorded, ...unknown } = values;
const isKnown = !Object.keys(unknown).length && positionals.every((name) => NAMES.includes(name));
if (!isKnown || (quick && isRecorded)) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}
// Exiting, unlike dying of the signal, removes the gigabytes of temporary files.
process.on("SIGINT", () => process.exit(130));

/** Saves a plot, and gives its Markdown. @param {Plot} plot */
function save({ file, title, svg }) {
  const folder = isRecorded ? DOCS : new URL("../../dist/", import.meta.url);
  mkdirSync(folder, { recursive: true });
  writeFileSync(new URL(file, folder), svg);
  return `![${title}](${isRecorded ? "" : "dist/"}${file})`;
}

/**
 * A section as Markdown.
 * @param {string} title
 * @param {AsyncIterable<Figure | Plot>} results
 */
async function markdown(title, results) {
  const [figures, plots] = [/** @type {Figure[]} */ ([]), /** @type {string[]} */ ([])];
  for await (const result of results) {
    if ("svg" in result) plots.push(save(result));
    else figures.push(quick ? { ...result, target: undefined, isMet: undefined } : result);
  }
  if (figures.some(({ isMet }) => isMet === false)) process.exitCode = 1;
  return [`### ${title}`, ...tables(figures), ...plots].join("\n\n");
}

const bench = new Workbench(quick ? SIZES.quick : SIZES.full);
const setting = await describeSetting();
console.log(setting);
for (const [name, title, run] of SECTIONS) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  const section = await markdown(title, run(bench));
  console.log(`\n${section}`);
  if (isRecorded) record(setting, section, positionals.length === 0);
}
