/** Starts a stock Firefox, headless and with Mesa's software WebGL. It can reach only loopback. */

import { firefox } from "playwright-core";
import { scratchFolder } from "./server.js";

/**
 * A browser that other processes connect to. Playwright drives it over WebDriver BiDi, and from
 * version 1.65 on needs commands that Firefox 153 lacks.
 * @param {string} executablePath
 */
export function serveFirefox(executablePath) {
  return firefox.launchServer({
    channel: "moz-firefox",
    executablePath,
    host: "127.0.0.1",
    env: {
      PATH: process.env.PATH,
      HOME: scratchFolder(),
      // Without these, WebGL needs an X server.
      MOZ_WEBGL_FORCE_EGL: "1",
      EGL_PLATFORM: "surfaceless",
      // Firefox then stops rather than connect to another machine.
      MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1",
    },
    firefoxUserPrefs: {
      "webgl.force-enabled": true,
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      // Firefox's stand-in for the clipboard permissions.
      "dom.events.testing.asyncClipboard": true,
      // BiDi cannot set a tab's colour scheme.
      "ui.systemUsesDarkTheme": 1,
    },
  });
}
