/** Keeps the browser's own work, and Playwright's, out of the measurements. */

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, Viewer } from "../support/viewer.js";
import { sum } from "./figures.js";

/** @import { Browser, Page } from "playwright-core" */

const WATCH_SECONDS = 0.15;
const IDLE_SHARE = 0.1;

export const browserOf = (/** @type {Page} */ page) =>
  page.context().browser() ?? assert.fail("the page has no browser");

/** @param {Browser} browser */
export async function processesOf(browser) {
  const devtools = await browser.newBrowserCDPSession();
  const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
  await devtools.detach();
  return processInfo;
}

/** @param {number} pid */
function processorSeconds(pid) {
  const path = `/proc/${pid}/stat`;
  const fields = existsSync(path) ? readFileSync(path, "utf8").split(") ")[1].split(" ") : [];
  const [user = 0, system = 0] = fields.slice(11, 13).map(Number);
  return (user + system) / 100;
}

/**
 * A blank tab, once the browser has finished setting up its window.
 * @param {Browser} browser
 */
export async function quietTab(browser) {
  // The browser takes a page that a benchmark supplies for one from the internet.
  const tab = await Viewer.create(browser, { permissions: ["local-network-access"] });
  await untilQuiet(browser);
  return tab;
}

/** @param {Browser} browser */
export async function untilQuiet(browser) {
  // Asking the browser each time would itself keep its GPU process busy.
  const processes = await processesOf(browser);
  const used = () => sum(processes.map(({ id }) => processorSeconds(id)));
  await eventually(async () => {
    const before = used();
    await sleep(1000 * WATCH_SECONDS);
    return used() - before < IDLE_SHARE * WATCH_SECONDS;
  });
}

/**
 * Playwright has the tab keep a copy of every response, which would count as the page's memory and
 * time. No public method turns that off.
 * @param {Viewer} tab
 */
export async function stopRecordingRequests({ page }) {
  const { delegate } = Reflect.get(page, "_connection").toImpl(page);
  await delegate._mainFrameSession._client.send("Network.disable");
}
