/** The logs, servers and tabs that the benchmarks use. All of them are temporary. */

import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../support/chromium.js";
import { logLines, upTo, workingDay, writePieces } from "../support/log.js";
import { Server, scratchFolder } from "../support/server.js";
import { Viewer } from "../support/viewer.js";

/** Megabytes in the log that the large one is compared with. */
export const SMALL = 10;

export const SIZES = {
  full: { large: 1000, rows: 1_000_000, screens: 2000, runs: 15 },
  quick: { large: 30, rows: 20_000, screens: 60, runs: 3 },
};

export const sizeName = (/** @type {number} */ megabytes) =>
  megabytes < 1000 ? `${megabytes} MB` : `${megabytes / 1000} GB`;

/** The most megabytes that a process has held so far, which only Linux records. */
export function peakMemory(/** @type {import("node:child_process").ChildProcess} */ { pid }) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return (Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) * 1024) / 1e6;
}

/**
 * The milliseconds of processor time that a tab's main thread uses during `action`.
 * @param {Viewer} viewer
 * @param {() => Promise<unknown>} action
 */
export async function mainThreadTime({ devtools }, action) {
  const seconds = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
  };
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const before = await seconds();
  await action();
  const after = await seconds();
  await devtools.send("Performance.disable");
  return 1000 * (after - before);
}

export class Workbench {
  #folder = scratchFolder();

  /** @param {typeof SIZES.full} sizes */
  constructor(sizes) {
    this.sizes = sizes;
  }

  /** An empty home folder, so that no run finds anything that an earlier one left. */
  home() {
    return mkdtempSync(join(this.#folder, "home-"));
  }

  /**
   * A file that is written the first time that it is asked for.
   * @param {string} name
   * @param {Iterable<string>} pieces
   */
  file(name, pieces) {
    const path = join(this.#folder, name);
    return existsSync(path) ? path : writePieces(path, pieces);
  }

  /** @param {number} megabytes */
  log(megabytes) {
    return this.file(`${megabytes}.jsonl`, upTo(megabytes, logLines("Day", workingDay())));
  }

  /**
   * @template T
   * @param {string[]} paths
   * @param {(server: Server) => Promise<T>} use
   */
  async serve(paths, use, home = this.home()) {
    const server = await Server.start(home, paths);
    return use(server).finally(() => server.stop());
  }

  /**
   * A blank tab in a browser of its own.
   * @template T
   * @param {(viewer: Viewer) => Promise<T>} use
   */
  async browse(use) {
    const browser = await launchChromium();
    return use(await Viewer.create(browser)).finally(() => browser.close());
  }

  /**
   * A log, open in the browser.
   * @template T
   * @param {string} path
   * @param {(viewer: Viewer, server: Server) => Promise<T>} use
   */
  read(path, use) {
    return this.serve([path], (server) =>
      this.browse(async (viewer) => {
        await viewer.load(server.address);
        return use(viewer, server);
      }),
    );
  }
}
