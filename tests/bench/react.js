/** Builds the page in `react-page`, and shows a transcript of Ringside's in it. */

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "../support/server.js";
import { stopRecordingRequests } from "./browser.js";

/** @import { Server } from "../support/server.js" */
/** @import { Row } from "../support/state.js" */
/** @import { Viewer } from "../support/viewer.js" */

const SOURCE = fileURLToPath(new URL("react-page", import.meta.url));

/** @type {Record<string, string>} */
export const REACT_VERSIONS = JSON.parse(
  readFileSync(join(SOURCE, "package.json"), "utf8"),
).dependencies;

/** @type {string | undefined} */
let built;

function build() {
  const npm = (/** @type {string[]} */ ...args) =>
    execFileSync("npm", ["--silent", ...args], { cwd: SOURCE, stdio: ["ignore", 2, 2] });
  const changed = (/** @type {string} */ name) =>
    statSync(join(SOURCE, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) npm("ci");
  const folder = scratchFolder();
  npm("run", "build", "--", `--outdir=${folder}`, "--log-level=warning");
  copyFileSync(join(SOURCE, "index.html"), join(folder, "index.html"));
  return folder;
}

/**
 * Every row of a transcript, as the viewer gets them.
 * @param {Server} server
 * @param {string} id
 */
export async function allRows(server, id) {
  const rows = /** @type {Row[]} */ ([]);
  for (let query = /** @type {Record<string, string>} */ ({}); ; ) {
    const page = await server.get(`sessions/${id}/viewport`, query);
    const { objectId, nextBeforeRow, prevObjectId } = page;
    rows.unshift(...page.rows.map((/** @type {Row} */ row) => ({ ...row, objectId })));
    if (nextBeforeRow) query = { objectId, beforeRow: String(nextBeforeRow) };
    else if (prevObjectId) query = { objectId: prevObjectId };
    else return rows;
  }
}

/**
 * The page gets all of its rows before anything is measured. It is shown at Ringside's own origin,
 * so that it hears the same stream.
 * @param {Viewer} tab
 * @param {Server} server
 * @param {string} id
 */
export async function showInReact(tab, server, id, { splitsBlocks = false } = {}) {
  const { page } = tab;
  built ??= build();
  const folder = built;
  const rows = await allRows(server, id);
  const stream = server.socketUrl(`sessions/${id}/stream`);
  const setup = { rows, stream, token: server.token, splitsBlocks };
  writeFileSync(join(folder, "setup.json"), JSON.stringify(setup));

  await page.route("**/react/*", (route) =>
    route.fulfill({ path: join(folder, basename(route.request().url())) }),
  );
  await page.goto(String(new URL("/react/index.html", server.address)));
  await page.locator(`.listening [data-index="${rows.length - 1}"]`).waitFor();
  await page.evaluate(() => document.fonts.ready);
  await page.unrouteAll();
  await stopRecordingRequests(tab);
}
