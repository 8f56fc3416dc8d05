/** Streams a reply to a tab token by token, with as little as possible added to the tab's work. */

import { setTimeout as sleep } from "node:timers/promises";
import { Prose } from "../support/prose.js";
import { eventually } from "../support/viewer.js";
import { delta, message, Workspace } from "../support/workspace.js";
import { stopRecordingRequests } from "./browser.js";
import { mainThreadTime } from "./main-thread.js";

/** @import { Server } from "../support/server.js" */
/** @import { Viewer } from "../support/viewer.js" */

const TOKENS_PER_SECOND = 40;

/**
 * A workspace whose last row is an unfinished reply. Earlier rows fill the screen.
 * @param {Server} server
 * @param {string[]} pieces
 */
export async function replying(server, pieces) {
  const prose = new Prose(3);
  const workspace = await Workspace.create(server);
  const history = Array.from({ length: 20 }, () => message(prose.paragraph()));
  await workspace.feed(...history, ...pieces.map(delta));
  return workspace;
}

/**
 * Makes the next page in this tab tell of the frame that follows each delta.
 * @param {Viewer} tab
 */
export async function watchDeltas({ page, devtools }) {
  await devtools.send("Runtime.enable");
  await devtools.send("Runtime.addBinding", { name: "deltaDrawn" });
  await page.addInitScript(() => {
    const tell = () => Reflect.get(window, "deltaDrawn")("");
    const onMessage = (/** @type {MessageEvent<string>} */ { data }) => {
      if (data.includes('"type":"delta"')) requestAnimationFrame(tell);
    };
    window.WebSocket = class extends WebSocket {
      /** @param {ConstructorParameters<typeof WebSocket>} parameters */
      constructor(...parameters) {
        super(...parameters);
        this.addEventListener("message", onMessage);
      }
    };
  });
}

/**
 * @param {Viewer} viewer
 * @param {Workspace} workspace
 */
export async function follow(viewer, workspace) {
  await watchDeltas(viewer);
  await viewer.load(workspace.address);
  // The stream brings this status, so it is open.
  await viewer.page.getByRole("status").getByText("No agent").waitFor({ state: "attached" });
  await viewer.settled();
  await stopRecordingRequests(viewer);
}

/**
 * The main thread's milliseconds for each token. None is sent before the last one has had a frame.
 * @param {Viewer} tab
 * @param {Workspace} workspace
 * @param {string[]} tokens
 */
export async function timePerToken(tab, workspace, tokens) {
  let drawn = 0;
  const count = () => drawn++;
  tab.devtools.on("Runtime.bindingCalled", count);
  const spent = await mainThreadTime(tab, async () => {
    for (const [index, token] of tokens.entries()) {
      await Promise.all([workspace.feed(delta(token)), sleep(1000 / TOKENS_PER_SECOND)]);
      await eventually(() => drawn > index);
    }
  });
  tab.devtools.off("Runtime.bindingCalled", count);
  return spent / tokens.length;
}
