/** The same tokens at the end of the same long reply, in Ringside and in the React page. */

import assert from "node:assert/strict";
import { upTo } from "../support/log.js";
import { Prose } from "../support/prose.js";
import { showEmptyCanvas } from "./empty-canvas.js";
import { beside, median, takeTurns } from "./figures.js";
import { showInReact } from "./react.js";
import { follow, replying, timePerToken, watchDeltas } from "./tokens.js";

/** @import { Server } from "../support/server.js" */
/** @import { Viewer } from "../support/viewer.js" */
/** @import { Workbench } from "./workbench.js" */

/** About 5,000 tokens. */
const REPLY_KILOBYTES = 20;
const TOKEN = /.{1,4}/gs;
const TOKENS_PER_RUN = 40;

/** @param {number} seed */
function* markdown(seed) {
  const prose = new Prose(seed);
  for (;;) yield `${prose.reply()}\n\n`;
}

/** @param {Workbench} bench */
export async function* stream(bench) {
  const runs = Math.min(bench.sizes.runs, 5);
  const [ours, theirs, theirsInBlocks, empty] = await bench.serve([], (server) =>
    bench.browse((viewer) => compare(bench, server, viewer, runs)),
  );
  const row = beside("React page", "Empty canvas");
  const name = `Main thread for a token, ${REPLY_KILOBYTES} KB into a reply`;
  yield row(`${name}, where React parses it all`, [ours, theirs, empty], "ms", { atMost: 0.25 });
  yield row(`${name}, where it parses the last block`, [ours, theirsInBlocks, empty], "ms", {
    atMost: 0.5,
  });
}

/**
 * @param {Workbench} bench
 * @param {Server} server
 * @param {Viewer} viewer
 * @param {number} runs
 */
async function compare(bench, server, viewer, runs) {
  const reply = [...upTo(REPLY_KILOBYTES / 1000, markdown(5))];
  const sequel = [...upTo(0.01, markdown(6))].join("").match(TOKEN) ?? [];
  const tokensOf = (/** @type {number} */ run) =>
    sequel.slice(run * TOKENS_PER_RUN, (run + 1) * TOKENS_PER_RUN);

  // A browser that shows a workspace may never be idle, so the tabs are opened first.
  const tabs = [await bench.tabBeside(viewer), await bench.tabBeside(viewer)];
  const empty = { tab: await bench.tabBeside(viewer), workspace: await replying(server, reply) };
  const ringside = { tab: viewer, workspace: await replying(server, reply) };
  await follow(viewer, ringside.workspace);
  const reacts = [];
  for (const [index, tab] of tabs.entries()) {
    const workspace = await replying(server, reply);
    await watchDeltas(tab);
    await showInReact(tab, server, workspace.id, { splitsBlocks: index > 0 });
    reacts.push({ tab, workspace });
  }

  await watchDeltas(empty.tab);
  await showEmptyCanvas(empty.tab, server, empty.workspace.id);

  const sides = [ringside, ...reacts, empty];
  const samples = await takeTurns(
    1 + runs,
    sides.map(
      ({ tab, workspace }) =>
        (run) =>
          timePerToken(tab, workspace, tokensOf(run)),
    ),
  );

  const sent = sequel.slice(0, (1 + runs) * TOKENS_PER_RUN).join("");
  assert.ok((await viewer.settled()).rows.at(-1)?.text.endsWith(sent));
  for (const { tab } of reacts) await assertEndIsShown(tab, sent);
  // The first run lets the browser optimise each side's code.
  return samples.map((times) => median(times.slice(1)));
}

/**
 * @param {Viewer} react
 * @param {string} source
 */
async function assertEndIsShown({ page }, source) {
  const letters = (/** @type {string} */ text) => text.replace(/[^a-z]/g, "").slice(-12);
  const last = page.locator("article").last();
  assert.equal(letters(await last.innerText()), letters(source));
  const [row, list] = [await last.boundingBox(), await page.locator("main").boundingBox()];
  assert.ok(row && list && Math.abs(row.y + row.height - list.y - list.height) < list.height / 8);
}
