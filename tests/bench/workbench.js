/** The logs, servers and tabs that the benchmarks use. All of them are temporary. */

import { existsSync, mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../support/chromium.js";
import { logLines, upTo, workingDay, writePieces } from "../support/log.js";
import { Server, scratchFolder } from "../support/server.js";
import { browserOf, quietTab } from "./browser.js";
import { sum } from "./figures.js";
import { heavyDay } from "./heavy-log.js";

/** @import { Viewer } from "../support/viewer.js" */

/** Megabytes in the log that the large one is compared with. */
export const SMALL = 10;

export const SIZES = {
  full: {
    large: 1000,
    rows: 1_000_000,
    screens: 5000,
    runs: 15,
    sessions: 50_000,
    raced: [1, SMALL, 100, 1000],
  },
  quick: { large: 30, rows: 20_000, screens: 100, runs: 3, sessions: 1000, raced: [1, 3] },
};

export const sizeName = (/** @type {number} */ megabytes) =>
  megabytes < 1000 ? `${megabytes} MB` : `${megabytes / 1000} GB`;

/**
 * One of the sizes that Linux records for a process, in megabytes.
 * @param {number | undefined} pid
 * @param {string} field
 */
export function memoryOf(pid, field) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
}

export const peakMemory = (/** @type {import("node:child_process").ChildProcess} */ { pid }) =>
  memoryOf(pid, "VmHWM");

/** The size of all the files in a folder. */
export function megabytesIn(/** @type {string} */ folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return sum(names.map((name) => statSync(join(folder, name)).size)) / 1e6;
}

/**
 * Adds the fields of real logs that Ringside ignores and other viewers insist on.
 * @param {Iterable<{ type?: string, message?: object }>} records
 */
export function* inFull(records, idPrefix = "msg_") {
  let count = 0;
  for (const record of records) {
    const identity = record.type === "assistant" && { id: idPrefix + ++count, type: "message" };
    const message = { ...identity, ...record.message };
    yield { userType: "external", version: "2.0.0", ...record, message };
  }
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
    return this.file(`${megabytes}.jsonl`, upTo(megabytes, logLines("Day", inFull(workingDay()))));
  }

  /** One with the long outputs and the bookkeeping of real logs. @param {number} megabytes */
  heavyLog(megabytes) {
    const lines = logLines("Day", inFull(heavyDay()));
    return this.file(`${megabytes}-heavy.jsonl`, upTo(megabytes, lines));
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
    return quietTab(browser)
      .then(use)
      .finally(() => browser.close());
  }

  /** Another blank tab in the same browser, with a process of its own. */
  tabBeside(/** @type {Viewer} */ { page }) {
    return quietTab(browserOf(page));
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
