/** A working day with what makes real logs large: long outputs, and records that show nothing. */

import { toolRun, workingDay } from "../support/log.js";
import { Prose } from "../support/prose.js";

const STOCK = 40;

/** @returns {Generator<object>} */
export function* heavyDay(prose = new Prose()) {
  const numbered = (/** @type {string} */ code) =>
    code
      .split("\n")
      .map((line, index) => `${String(index + 1).padStart(6)}→${line}`)
      .join("\n");
  const stock = (/** @type {() => string} */ make) => Array.from({ length: STOCK }, make);
  const files = stock(() => numbered(Array.from({ length: 12 }, () => prose.code(120)).join("\n")));
  const builds = stock(() => Array.from({ length: 20 }, () => prose.terminal()).join("\n"));
  const backups = Object.fromEntries(
    stock(() => `src/${prose.name()}.rs`).map((path) => [
      path,
      { backupFileName: btoa(path), version: 2 },
    ]),
  );

  let count = 0;
  for (const record of workingDay(prose)) {
    yield record;
    // A call and its result stay together.
    if (!("toolUseResult" in record)) continue;
    const output = prose.terminal();
    for (let seconds = 1; seconds <= 4; seconds++) {
      const data = {
        type: "bash_progress",
        output,
        fullOutput: output,
        elapsedTimeSeconds: seconds,
      };
      yield { type: "progress", data };
    }
    if (++count % 4 > 0) continue;
    yield { type: "file-history-snapshot", snapshot: { trackedFileBackups: backups } };
    yield* count % 8
      ? toolRun("Read", { file_path: `src/${prose.name()}.rs` }, prose.pick(files))
      : toolRun("Bash", { command: "cargo build" }, prose.pick(builds));
  }
}
