/**
 * Loads the Wasm and starts the page, or says plainly why it cannot. This imports little, so that
 * the download, the compiler, the GPU and the server all start work before the other scripts come.
 */

import { signIn } from "./access.js";
import { prefetch } from "./prefetch.js";
import { takePlace } from "./reload.js";
import { createContext } from "./screen.js";

/** Milliseconds for which the start waits for the list, which names the page to ask for. */
const LIST_WAIT = 30;

const splash = required("#splash", HTMLElement);
const progress = required("#progress", HTMLProgressElement);

/**
 * An element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
function required(selector, type) {
  const element = document.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

/** @param {string} message */
function fail(message) {
  required("#message", HTMLElement).textContent = message;
  progress.hidden = true;
  splash.hidden = false;
}

/** Shows how much of a response has come, without getting in the way of its streaming compile. */
async function showProgress(/** @type {Response} */ response) {
  const length = Number(response.headers.get("x-uncompressed-length"));
  if (!length || !response.body) return;
  progress.max = length;
  await response.body.pipeTo(
    new WritableStream({
      write(/** @type {Uint8Array} */ chunk) {
        progress.value += chunk.length;
      },
    }),
  );
}

async function loadWasm() {
  const response = await fetch("ringside_bg.wasm");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const [, module, glue] = await Promise.all([
    showProgress(response.clone()),
    WebAssembly.compileStreaming(response),
    import("./ringside.js"),
  ]);
  await glue.default({ module_or_path: module });
  return glue;
}

async function start() {
  history.replaceState(null, "", location.pathname + location.search + takePlace());

  const signingIn = signIn();
  const prefetching = prefetch();
  const loading = Promise.all([loadWasm(), import("./page.js"), signingIn]);
  const root = required("#viewer", HTMLElement);
  const context = createContext(root);
  if (!context) {
    return fail("Ringside needs WebGL2, which this browser lacks or has turned off.");
  }
  const loaded = await loading.catch((error) => {
    const cause = error instanceof Error ? error.message : error;
    fail(`Ringside's viewer could not be loaded (${cause}). Reload to try again.`);
  });
  if (!loaded) return;
  const [{ bridgeVersion, onPanic }, { runPage }] = loaded;
  if (required("[name=ringside-bridge]", HTMLMetaElement).content !== String(bridgeVersion())) {
    return fail("This page and its viewer are different versions of Ringside. Reload the page.");
  }

  // Starting takes the thread for a while, in which the server can read the first page.
  await Promise.race([prefetching, new Promise((resolve) => setTimeout(resolve, LIST_WAIT))]);
  const host = runPage(root, context);
  onPanic((/** @type {string} */ place) => {
    host.halt();
    fail(`Ringside stopped because of a bug at ${place}. Reload to return to your place.`);
  });
  splash.hidden = true;
  host.frameNow();
}

start().catch((error) => fail(`Ringside could not start (${error}).`));
