/** Starts headless Chromium with software WebGL. It can reach nothing but loopback. */

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { pathOf } from "./program.js";

/** A name for loopback that the browser trusts no more than another machine's over plain HTTP. */
export const PLAIN_HOST = "ringside.test";

export const launchChromium = () => chromium.launch(options());

/** With a profile in a folder, where it keeps what it has downloaded and compiled. */
export const launchChromiumIn = (/** @type {string} */ folder) =>
  chromium.launchPersistentContext(folder, {
    ...options(),
    viewport: { width: 1280, height: 800 },
  });

function options() {
  const name = process.env.CHROMIUM ?? "chromium";
  const executablePath = pathOf(name);
  assert.ok(executablePath, `${name} is not installed. CHROMIUM can name another program.`);
  return {
    executablePath,
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      "--use-fake-device-for-media-stream",
      // The address bar's popup alone takes a second of processor time for each window.
      "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,MediaRouter,OptimizationHints,PaintHolding,Translate",
      "--no-proxy-server",
      `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  };
}
