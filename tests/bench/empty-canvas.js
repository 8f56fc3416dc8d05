/** A page that does no more than clear a WebGL canvas, which shows what the browser itself costs. */

import { stopRecordingRequests } from "./browser.js";

/**
 * It draws a frame for each turn of the wheel, and for each event of a transcript's stream.
 * @param {import("../support/viewer.js").Viewer} tab
 * @param {import("../support/server.js").Server} server
 * @param {string} id
 */
export async function showEmptyCanvas(tab, server, id) {
  const { page } = tab;
  await page.goto(await supply(page, server, ""));
  await page.unrouteAll();
  const stream = server.socketUrl(`sessions/${id}/stream`);
  await page.evaluate(clearOnEvents, [stream, server.token]);
  await stopRecordingRequests(tab);
}

/**
 * The address of one that draws a single frame, and then shows a line of a log.
 * @param {import("playwright-core").Page} page
 * @param {import("../support/server.js").Server} server
 */
export const emptyVisit = (page, server) => supply(page, server, `(${clearOnce})()`);

/**
 * @param {import("playwright-core").Page} page
 * @param {import("../support/server.js").Server} server
 * @param {string} script
 */
async function supply(page, server, script) {
  const body = `<body style="margin: 0"><canvas style="display: block"></canvas><script>${script}</script>`;
  await page.route("**/empty", (route) => route.fulfill({ contentType: "text/html", body }));
  return String(new URL("/empty", server.address));
}

/** Runs in the page. */
function clearOnce() {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  Object.assign(canvas, { width: innerWidth, height: innerHeight });
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  gl?.clear(gl.COLOR_BUFFER_BIT);
  document.body.insertAdjacentHTML(
    "beforeend",
    '<p style="position: fixed; inset: 0">cargo test --all</p>',
  );
}

/** Runs in the page. @param {string[]} setup */
function clearOnEvents([stream, token]) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  Object.assign(canvas, { width: innerWidth, height: innerHeight });
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  let isAsked = false;
  const draw = () => {
    isAsked = false;
    gl?.clear(gl.COLOR_BUFFER_BIT);
  };
  const wake = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (!isAsked) requestAnimationFrame(draw);
    isAsked = true;
  };
  canvas.addEventListener("wheel", wake, { passive: false });
  const socket = new WebSocket(stream, ["ringside", token]);
  socket.onmessage = wake;
  return new Promise((resolve) => socket.addEventListener("open", () => resolve(true)));
}
