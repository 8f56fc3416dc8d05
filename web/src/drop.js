/** Imports files that are dropped on the page, and opens the result. */

import { browserKey, TOKEN_HEADER } from "./access.js";

/** @param {import("./host.js").Host} host */
export function listenForDrops(host) {
  host.on(window, "dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    host.notify("Drop to import");
  });
  host.on(window, "drop", async (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length > 0) event.preventDefault();

    const problems = [];
    for (const file of files) {
      try {
        const entries = await upload(file, (share) => {
          host.notify(`Importing ${file.name}… ${Math.floor(share * 100)}%`);
        });
        host.bridge.refreshList();
        if (entries[0]) host.bridge.open(entries[0].id);
        problems.push(...entries.flatMap(({ problem }) => problem ?? []));
        host.notify(`Imported ${file.name}`);
      } catch (error) {
        problems.push(error instanceof Error ? error.message : String(error));
      }
    }
    if (problems.length > 0) host.notify(problems.join("\n"));
  });
}

/**
 * Streams a file to the server. Unlike `fetch`, this reports how far it has got.
 * @param {File} file
 * @param {(share: number) => void} progress
 * @returns {Promise<{ id: string, problem?: string }[]>} Its transcripts, then what was skipped.
 */
function upload(file, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `api/imports?${new URLSearchParams({ name: file.name })}`);
    if (browserKey()) request.setRequestHeader(TOKEN_HEADER, browserKey());
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => progress(loaded / (total || 1));
    request.onloadend = () => {
      const { sessions, error } = request.response ?? {};
      if (sessions) resolve(sessions);
      else reject(new Error(error?.message ?? `${file.name} could not be sent to the server.`));
    };
    request.send(file);
  });
}
