/** The most direct way to a log's page in each viewer. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { ringside } from "../../support/server.js";
import { installed } from "./install.js";

/** @import { ChildProcessWithoutNullStreams as Child } from "node:child_process" */

/**
 * @typedef {object} Contestant
 * @property {(keyof typeof import("./index.js").OPENS)[]} opens Each finds what the last one left.
 * @property {number} capSeconds
 * @property {boolean} [isSlow] To save minutes, it is run more than once at one size only.
 * @property {(home: string) => { child: Child, address: Promise<URL | string> }} launch
 */

/** The `sessionId` in a generated log. */
const SESSION = "00000000-0000-4000-8000-000000000000";

const projectsIn = (/** @type {string} */ home) => join(home, ".claude/projects");
const logIn = (/** @type {string} */ home) =>
  join(projectsIn(home), "-home-dev-orchard", `${SESSION}.jsonl`);

/**
 * Puts a log where Claude Code would have written it.
 * @param {string} home
 * @param {string} log
 */
export function furnish(home, log) {
  mkdirSync(join(logIn(home), ".."), { recursive: true });
  linkSync(log, logIn(home));
}

/**
 * @param {string} HOME
 * @param {string} CLAUDE_PROJECTS_DIR
 */
export function startAgentsview(HOME, CLAUDE_PROJECTS_DIR) {
  const args = ["serve", "--no-browser", "--no-update-check", "--port", "0"];
  const env = { HOME, CLAUDE_PROJECTS_DIR, AGENTSVIEW_TELEMETRY_ENABLED: "0" };
  const child = spawn(installed("agentsview"), args, { env });
  return { child, origin: printed(child, /(?<=listening at )http:\S+/) };
}

/** @type {Contestant[]} */
export const CONTESTANTS = [
  {
    opens: ["ringside"],
    capSeconds: 150,
    launch(home) {
      const child = ringside(home, [logIn(home), "--port", "0", "--no-open"]);
      return { child, address: printed(child, /http:\S+/) };
    },
  },
  {
    opens: ["agentsview", "agentsviewAgain"],
    capSeconds: 150,
    isSlow: true,
    launch(HOME) {
      const { child, origin } = startAgentsview(HOME, projectsIn(HOME));
      return { child, address: origin.then((origin) => `${origin}/sessions/${SESSION}`) };
    },
  },
  {
    opens: ["claudeCodeLog"],
    capSeconds: 30,
    isSlow: true,
    launch(HOME) {
      const output = join(HOME, "log.html");
      const args = [logIn(HOME), "--output", output];
      const child = spawn(installed("claude-code-log"), args, { env: { HOME }, cwd: HOME });
      return { child, address: success(child).then(() => pathToFileURL(output)) };
    },
  },
];

/** Resolves when a program has ended well, and otherwise fails with its last words. */
async function success(/** @type {Child} */ child) {
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output = (output + chunk).slice(-2000);
    });
  }
  const [status] = await once(child, "exit");
  if (status !== 0) throw new Error(`${child.spawnfile} failed:\n${output}`);
}

/**
 * @param {Child} child
 * @param {RegExp} pattern
 * @returns {Promise<string>}
 */
function printed(child, pattern) {
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const match = pattern.exec(line);
      if (match) resolve(match[0]);
    });
    success(child).then(() => reject(new Error(`${child.spawnfile} gave no address`)), reject);
  });
}
