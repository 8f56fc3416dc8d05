/** The viewer as a whole page: the address, the title, the browser's storage and dropped files. */

import { access, accessChanges, signOut } from "./access.js";
import { AddressBar } from "./address.js";
import { forgetDeletedTranscripts, request } from "./api.js";
import { Attention } from "./attention.js";
import { Connection } from "./connection.js";
import { Host } from "./host.js";
import { loadImage } from "./image.js";
import { chooseFiles, listenForDrops } from "./import.js";
import { fetchOrTake } from "./prefetch.js";
import * as storage from "./storage.js";
import { listen } from "./stream.js";
import { Voice } from "./voice.js";

/**
 * Sets the viewer up, as far as its first frame.
 * @param {HTMLElement} root
 * @param {WebGL2RenderingContext} context
 * @returns {Host}
 */
export function runPage(root, context) {
  const host = new Host(root, context, {
    transport: {
      fetch: fetchOrTake,
      async listen(url, ...listener) {
        const connection = new Connection(url);
        await listen(connection, ...listener);
        return connection.refusal;
      },
      loadImage: (url) => loadImage(url, request),
    },
    storage,
    ownsPage: true,
    signIn: () => location.reload(),
    signOut,
    chooseFiles: () => chooseFiles(host),
    share: (session) =>
      import("./share.js").then(
        ({ showShareDialog }) => showShareDialog(host, session),
        () => host.notify("The server cannot be reached."),
      ),
    onPage({ jumps, title, light, session, microphone, preferences }, addressBefore) {
      address.noteJumps(jumps, addressBefore);
      attention.show(title, preferences.notifies);
      voice.set(session, microphone);
      document.documentElement.style.colorScheme = light ? "light" : "dark";
    },
    onSettled() {
      address.update();
      attention.start();
    },
  });
  host.bridge.setFeatures({ hasList: true, find: true });
  host.bridge.setAccess(access());
  host.on(accessChanges, "change", () => {
    host.bridge.setAccess(access());
    // A hidden tab gets no frames, and must not be left with rows to show or to save.
    host.frameNow();
  });
  host.bridge.useCachedTail(storage.recall("tail"));
  const address = new AddressBar(host);
  const attention = new Attention(host);
  const voice = new Voice(host);

  listenForDrops(host);
  keepAboveSoftKeyboard(host);
  host.on(window, "focus", () => {
    host.bridge.refreshList();
    host.wake();
    forgetDeletedTranscripts();
  });
  forgetDeletedTranscripts();
  // This is also the last event that a page gets before a reload.
  host.on(document, "visibilitychange", () => {
    if (document.hidden) storage.remember("tail", host.bridge.tailToCache());
  });

  Object.assign(window, { ringside: { state: () => host.bridge.state() } });
  host.canvas.focus();
  return host;
}

/** Safari lays a soft keyboard over the page, and only the visual viewport tells of it. */
function keepAboveSoftKeyboard(/** @type {Host} */ host) {
  const viewport = visualViewport;
  if (!viewport) return;
  host.on(viewport, "resize", () => {
    const covered = viewport.scale === 1 ? innerHeight - viewport.height : 0;
    host.root.style.bottom = covered > 1 ? `${covered}px` : "";
  });
}
