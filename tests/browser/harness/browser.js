/** The browser that the tests run in: Chromium, unless `firefox.js` has started them. */

import { test } from "node:test";
import { firefox } from "playwright-core";
import { launchChromium } from "../../support/chromium.js";

const { FIREFOX_ENDPOINT } = process.env;

export const openBrowser = () =>
  FIREFOX_ENDPOINT ? firefox.connect(FIREFOX_ENDPOINT) : launchChromium();

/** A test that needs Chromium's DevTools protocol, for what WebDriver BiDi cannot do in Firefox. */
export const chromiumTest = (name, body) =>
  test(name, { skip: FIREFOX_ENDPOINT !== undefined && "needs the DevTools protocol" }, body);
