/**
 * Runs the main browser tests in Firefox, or else the files that the arguments name. They share one
 * browser, because it takes seconds to start.
 */

import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { serveFirefox } from "../support/firefox.js";
import { pathOf } from "../support/program.js";
import { run } from "../support/server.js";

const MAIN = ["reading", "access", "find", "copying", "address", "display", "live", "composer"].map(
  (name) => fileURLToPath(new URL(`${name}.test.js`, import.meta.url)),
);

const name = process.env.FIREFOX ?? "firefox-esr";
const path = pathOf(name);
if (!path) {
  console.error(`NOT RUN: the tests in Firefox, because ${name} is not installed.`);
  process.exit(process.env.CI === "true" ? 1 : 0);
}

const browser = await serveFirefox(path);
// Firefox tells only its own log, and not the driver, what it thinks of the use of WebGL.
const warnings = new Set();
createInterface(browser.process().stderr).on("line", (line) => {
  if (/WebGL warning|WEBGL_/.test(line)) warnings.add(line);
});

const chosen = process.argv.slice(2);
const flags = ["--test", "--test-concurrency=1", "--test-reporter=spec"];
const tests = run(process.execPath, [...flags, ...(chosen.length > 0 ? chosen : MAIN)], {
  stdio: "inherit",
  env: { ...process.env, FIREFOX_ENDPOINT: browser.wsEndpoint() },
});
const [status] = await once(tests, "exit");
await browser.close();
for (const warning of warnings) console.error(`✖ ${warning}`);
process.exit(status === 0 && warnings.size === 0 ? 0 : 1);
