/** Writes results into the manual. */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { launchChromium } from "../support/chromium.js";
import { PEER_VERSIONS } from "./peers/install.js";
import { REACT_VERSIONS } from "./react.js";

export const DOCS = new URL("../../docs/", import.meta.url);
const PAGE = new URL("performance.md", DOCS);
const RESULTS = /(?<=^## Results\n\n).*?(?=\n\n## )/ms;

export async function describeSetting() {
  const browser = await launchChromium();
  await browser.close();
  const [cores, memory] = [cpus(), Math.round(totalmem() / 2 ** 30)];
  const hardware = `${cores.length} cores of ${cores[0].model}, ${memory} GiB of memory`;
  const peers = Object.entries({ ...PEER_VERSIONS, ...REACT_VERSIONS }).map((it) => it.join(" "));
  return `Measured on ${hardware}, in Chromium ${browser.version()} with software WebGL.
The others are ${new Intl.ListFormat("en-GB").format(peers)}.`;
}

/**
 * Replaces the results that have the same heading, or adds these after the others.
 * @param {string} setting
 * @param {string} section Markdown that starts with a heading.
 * @param {boolean} isOneOfAll If not, the page keeps its setting, and a section from another says so.
 */
export function record(setting, section, isOneOfAll) {
  const page = readFileSync(PAGE, "utf8");
  const results = RESULTS.exec(page)?.[0] ?? assert.fail(`${PAGE} has no part called Results`);
  const [stated, ...earlier] = results.split(/\n\n(?=### )/);
  const [common, [machine]] = [isOneOfAll ? setting : stated, setting.split("\n")];
  const own = common.startsWith(machine) ? section : `${section}\n\n${machine}`;
  const sections = new Map([...earlier, own].map((it) => [it.split("\n")[0], it]));
  writeFileSync(
    PAGE,
    page.replace(RESULTS, () => [common, ...sections.values()].join("\n\n")),
  );
}
