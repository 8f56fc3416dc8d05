/**
 * WebKitGTK, which has Safari's engine, behind as much of Playwright's interface as the main tests
 * use. Playwright drives only a WebKit that it has patched, so this speaks WebDriver.
 */

import { once } from "node:events";
import { createServer } from "node:net";
import { run, scratchFolder } from "../../../support/server.js";
import { eventually } from "../../../support/viewer.js";
import { Page } from "./page.js";
import { LoopbackProxy } from "./proxy.js";

export function launchWebKit() {
  const contexts = [];
  const browser = {
    browserType: () => ({ name: () => "webkit" }),
    async newContext(options) {
      contexts.push(await startContext(browser, options));
      return contexts.at(-1);
    },
    close: () => Promise.all(contexts.map((context) => context.close())),
  };
  return browser;
}

/** A browser of its own, with one window. */
async function startContext(browser, { viewport, colorScheme, deviceScaleFactor = 1 }) {
  const [port, proxy] = [await freePort(), await LoopbackProxy.start()];
  const env = {
    ...process.env,
    HOME: scratchFolder(),
    TZ: "UTC",
    GDK_SCALE: String(deviceScaleFactor),
    GTK_THEME: colorScheme === "dark" ? "Adwaita:dark" : "Adwaita",
  };
  const driver = run("WebKitWebDriver", [`--port=${port}`], { env, stdio: "ignore" });
  const send = async (path, body, method = body ? "POST" : "GET") => {
    const address = `http://127.0.0.1:${port}${path}`;
    const { value } = await (await fetch(address, { method, body: JSON.stringify(body) })).json();
    if (value?.error) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
  await eventually(() => send("/status").catch(() => false));
  const alwaysMatch = { proxy: { proxyType: "manual", httpProxy: proxy.host } };
  const { sessionId } = await send("/session", { capabilities: { alwaysMatch } });
  // The driver takes one at a time.
  let last = Promise.resolve();
  const command = (path, ...rest) => {
    const answer = last.then(() => send(`/session/${sessionId}${path}`, ...rest));
    last = answer.catch(() => {});
    return answer;
  };

  let closing;
  const context = {
    browser: () => browser,
    setDefaultTimeout() {},
    async newPage() {
      const page = new Page(context, command, proxy);
      await page.setViewportSize(viewport);
      return page;
    },
    close() {
      const stop = () => {
        driver.kill();
        proxy.close();
      };
      // The driver may go before it answers.
      closing ??= command("", undefined, "DELETE").then(stop, stop);
      return closing;
    },
  };
  return context;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
