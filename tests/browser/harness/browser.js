/** The browser that the tests run in: Chromium, unless `firefox.js` has started them or `WEBKIT` is set. */

import { test } from "node:test";
import { firefox } from "playwright-core";
import { launchChromium } from "../../support/chromium.js";
import { launchWebKit } from "./webkit/index.js";

const { FIREFOX_ENDPOINT, WEBKIT } = process.env;

export function openBrowser() {
  if (WEBKIT) return launchWebKit();
  return FIREFOX_ENDPOINT ? firefox.connect(FIREFOX_ENDPOINT) : launchChromium();
}

const onlyInChromium = (reason) => (name, body) =>
  test(name, { skip: Boolean(FIREFOX_ENDPOINT || WEBKIT) && reason }, body);

/** A test that uses what WebDriver BiDi lacks: input methods, media features, request bodies. */
export const chromiumTest = onlyInChromium("needs Chromium's DevTools protocol");

/** A test that takes seconds, and uses nothing of the browser that a quicker one does not. */
export const slowTest = onlyInChromium("slow, so Chromium alone runs it");

/** A test that uses what WebKitGTK's driver lacks: a false clock, a fractional pixel ratio, or news of an aborted request. */
export const playwrightTest = (name, body) =>
  test(name, { skip: Boolean(WEBKIT) && "needs more than WebDriver gives" }, body);

/** A test that is slow, but stands in for one of those in WebKit. */
export const slowTestForWebKit = WEBKIT ? test : slowTest;
