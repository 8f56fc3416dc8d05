/** Loads the Wasm and starts the viewer, or says plainly why it cannot. */

import { required } from "./dom.js";
import { Host } from "./host.js";
import init, { bridgeVersion } from "./ringside.js";

const splash = required("#splash", HTMLElement);
const progress = required("#progress", HTMLProgressElement);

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
  await Promise.all([showProgress(response.clone()), init({ module_or_path: response })]);
}

async function start() {
  // The cookie has the token now, and an address may be shared.
  history.replaceState(null, "", location.pathname + location.hash);

  const root = required("#viewer", HTMLElement);
  const canvas = required("canvas", HTMLCanvasElement);
  const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!context) {
    return fail("Ringside needs WebGL2, which this browser lacks or has turned off.");
  }
  try {
    await loadWasm();
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    return fail(`Ringside's viewer could not be loaded (${cause}). Reload to try again.`);
  }
  if (required("[name=ringside-bridge]", HTMLMetaElement).content !== String(bridgeVersion())) {
    return fail("This page and its viewer are different versions of Ringside. Reload the page.");
  }

  const host = new Host(root, canvas, context, fail);
  Object.assign(window, { ringside: { state: () => host.bridge.state() } });
  splash.hidden = true;
  host.frameNow();
}

start().catch((error) => fail(`Ringside could not start (${error}).`));
