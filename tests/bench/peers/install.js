/** Installs the other viewers from PyPI, once. */

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const PEER_VERSIONS = { agentsview: "0.46.1", "claude-code-log": "1.7.0" };

const PINS = Object.entries(PEER_VERSIONS).map((pin) => pin.join("=="));
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ringside");
const VENV = join(CACHE, `peers-${Object.values(PEER_VERSIONS).join("-")}`);

export const installed = (/** @type {string} */ program) => join(VENV, "bin", program);

export function installPeers() {
  if (Object.keys(PEER_VERSIONS).map(installed).every(existsSync)) return;
  /** @type {import("node:child_process").ExecFileSyncOptions} */
  const toStderr = { stdio: ["ignore", 2, 2] };
  execFileSync("python3", ["-m", "venv", VENV], toStderr);
  execFileSync(installed("pip"), ["install", "--quiet", ...PINS], toStderr);
}
