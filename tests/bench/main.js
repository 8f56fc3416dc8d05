/** Runs the benchmarks and prints a Markdown table. The exit status is 1 if a target is missed. */

import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { launchChromium } from "../support/chromium.js";
import { endure } from "./endurance.js";
import { TABLE_HEAD, tableRow } from "./figures.js";
import { live } from "./live.js";
import { navigate } from "./navigation.js";
import { firstText, launch } from "./open.js";
import { search } from "./search.js";
import { importing, storedPages } from "./store.js";
import { SIZES, Workbench } from "./workbench.js";

const SECTIONS = new Map([
  ["launch", launch],
  ["load", firstText],
  ["navigate", navigate],
  ["search", search],
  ["caches", endure],
  ["import", importing],
  ["store", storedPages],
  ["live", live],
]);

const USAGE = `Usage: ./x bench [--quick] [SECTION...]

Sections: ${[...SECTIONS.keys()].join(", ")}. The default is all of them.
--quick uses small sizes, which shows that the benchmarks work and judges no target.`;

async function describeMachine() {
  const browser = await launchChromium();
  await browser.close();
  const [cores, memory] = [cpus(), Math.round(totalmem() / 2 ** 30)];
  const hardware = `${cores.length} cores of ${cores[0].model}, ${memory} GiB of memory`;
  return `Measured on ${hardware}, in Chromium ${browser.version()} with software WebGL.`;
}

const { values, positionals } = parseArgs({ strict: false });
const { quick, ...unknown } = values;
if (Object.keys(unknown).length > 0 || positionals.some((name) => !SECTIONS.has(name))) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}
// Exiting, unlike dying of the signal, removes the gigabytes of temporary files.
process.on("SIGINT", () => process.exit(130));

const bench = new Workbench(quick ? SIZES.quick : SIZES.full);
console.log(`${await describeMachine()}\n\n${TABLE_HEAD}`);
for (const [name, section] of SECTIONS) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  for await (const figure of section(bench)) {
    console.log(tableRow(quick ? { ...figure, target: undefined } : figure));
    if (!quick && figure.isMet === false) process.exitCode = 1;
  }
}
