/** Installs the other programs from PyPI and npm, once. */

import { execFileSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const FROM_PYPI = { agentsview: "0.46.1", "claude-code-log": "1.7.0" };
const CCUSAGE = "20.0.24";
export const PEER_VERSIONS = { ...FROM_PYPI, ccusage: CCUSAGE };

const PINS = Object.entries(FROM_PYPI).map((pin) => pin.join("=="));
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ringside");
const VENV = join(CACHE, `peers-${Object.values(FROM_PYPI).join("-")}`);

/** @type {import("node:child_process").ExecFileSyncOptions} */
const TO_STDERR = { stdio: ["ignore", 2, 2] };

export const installed = (/** @type {string} */ program) => join(VENV, "bin", program);

export function installPeers() {
  if (Object.keys(FROM_PYPI).map(installed).every(existsSync)) return;
  execFileSync("python3", ["-m", "venv", VENV], TO_STDERR);
  execFileSync(installed("pip"), ["install", "--quiet", ...PINS], TO_STDERR);
}

/** Gives the native program, so that the start of Node.js is not part of its time. */
export function installCcusage() {
  const [prefix, name] = [
    join(CACHE, `ccusage-${CCUSAGE}`),
    `@ccusage/ccusage-linux-${process.arch}`,
  ];
  const program = join(prefix, "node_modules", name, "bin/ccusage");
  if (!existsSync(program)) {
    execFileSync("npm", ["install", "--prefix", prefix, `${name}@${CCUSAGE}`], TO_STDERR);
    chmodSync(program, 0o755);
  }
  return program;
}
