/** The browser that the tests run in: Chromium, unless `firefox.js` has started them. */

import { test } from "node:test";
import { firefox } from "playwright-core";
import { launchChromium } from "../../support/chromium.js";

const { FIREFOX_ENDPOINT } = process.env;

export const openBrowser = () =>
  FIREFOX_ENDPOINT ? firefox.connect(FIREFOX_ENDPOINT) : launchChromium();

const onlyInChromium = (reason) => (name, body) =>
  test(name, { skip: FIREFOX_ENDPOINT !== undefined && reason }, body);

/** A test that uses what WebDriver BiDi lacks: input methods, media features, request bodies. */
export const chromiumTest = onlyInChromium("needs Chromium's DevTools protocol");

/** A test that takes seconds, and uses nothing of the browser that a quicker one does not. */
export const slowTest = onlyInChromium("slow, so Chromium alone runs it");
