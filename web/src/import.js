/** Imports files that are dropped on the page or chosen, opens the result, and says what came in. */

import { browserKey, TOKEN_HEADER } from "./access.js";
import { create } from "./dom.js";

/**
 * @import { Host } from "./host.js"
 * @typedef {{ id: string, title: string, problem?: string }} Imported
 */

/** So many titles are named, and the rest are counted. */
const NAMED = 3;

/** @param {Host} host */
export function listenForDrops(host) {
  host.on(window, "dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    host.notify("Drop to import");
  });
  host.on(window, "drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    importFiles(host, files);
  });
}

/** @param {Host} host */
export function chooseFiles(host) {
  const input = create("input", { type: "file", multiple: true });
  input.addEventListener("change", () => importFiles(host, [...(input.files ?? [])]));
  input.click();
}

/**
 * @param {Host} host
 * @param {File[]} files
 */
async function importFiles(host, files) {
  const [sources, titles, problems] = /** @type {string[][]} */ ([[], [], []]);
  for (const file of files) {
    try {
      const entries = await upload(file, (share) => {
        host.notify(`Importing ${file.name}… ${Math.floor(share * 100)}%`);
      });
      host.bridge.refreshList();
      if (entries[0]) host.bridge.open(entries[0].id);
      sources.push(file.name);
      titles.push(...entries.filter(({ problem }) => !problem).map(({ title }) => title));
      problems.push(...entries.flatMap(({ problem }) => problem ?? []));
    } catch (error) {
      problems.push(error instanceof Error ? error.message : String(error));
    }
  }
  const lines = sources.length > 0 ? [whatCameIn(sources, titles), ...problems] : problems;
  if (lines.length > 0) host.notify(lines.join("\n"));
}

/**
 * @param {string[]} sources
 * @param {string[]} titles
 */
function whatCameIn(sources, titles) {
  const source = sources.length === 1 ? sources[0] : `${sources.length} files`;
  const named = titles.slice(0, NAMED).map((title) => `“${title}”`);
  if (titles.length > NAMED) named.push(`${titles.length - NAMED} more`);
  const count = titles.length === 1 ? "1 transcript" : `${titles.length} transcripts`;
  return `Imported ${source}, with ${count}: ${new Intl.ListFormat("en").format(named)}`;
}

/**
 * Streams a file to the server. Unlike `fetch`, this reports how far it has got.
 * @param {File} file
 * @param {(share: number) => void} progress
 * @returns {Promise<Imported[]>} Its transcripts, then what was skipped.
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
