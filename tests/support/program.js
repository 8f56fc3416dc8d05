/** Finds an installed program. */

import { spawnSync } from "node:child_process";

/** The path that the shell would run, or the empty string. @param {string} name */
export const pathOf = (name) =>
  spawnSync("sh", ["-c", 'command -v "$1"', "sh", name], { encoding: "utf8" }).stdout.trim();
