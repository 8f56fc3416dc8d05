/** Runs the real `ringside` binary, with a home folder and a store of its own. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BINARY = resolve(
  process.env.RINGSIDE ?? fileURLToPath(new URL("../../dist/ringside", import.meta.url)),
);

/** A new folder that goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "ringside-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * @param {string} home
 * @param {string[]} args
 */
export function ringside(home, args) {
  const child = spawn(BINARY, [...args, "--data", join(home, "data")], { env: { HOME: home } });
  const stop = () => child.kill();
  process.prependListener("exit", stop);
  child.on("exit", () => process.off("exit", stop));
  return child;
}

export class Server {
  /**
   * Resolves once the server has printed its address.
   * @param {string} home
   * @param {string[]} paths
   */
  static async start(home, paths) {
    const child = ringside(home, [...paths, "--port", "0", "--no-open"]);
    let complaints = "";
    child.stderr.on("data", (chunk) => {
      complaints += chunk;
    });
    const address = await new Promise((resolve, reject) => {
      createInterface(child.stdout).once("line", resolve);
      child.on("error", reject).on("close", () => reject(new Error(complaints)));
    });
    return new Server(child, new URL(address));
  }

  /**
   * @param {import("node:child_process").ChildProcess} child
   * @param {URL} address
   */
  constructor(child, address) {
    this.child = child;
    this.address = address;
  }

  /**
   * The JSON answer of a route under `/api`.
   * @param {string} route
   * @param {Record<string, string>} [query]
   * @returns {Promise<any>}
   */
  async get(route, query) {
    const url = new URL(`/api/${route}?${new URLSearchParams(query)}`, this.address);
    const authorization = `Bearer ${this.address.searchParams.get("token")}`;
    const response = await fetch(url, { headers: { authorization } });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return response.json();
  }

  /** @returns {Promise<{ id: string, title: string }[]>} */
  async sessions(q = "") {
    return (await this.get("sessions", { q })).sessions;
  }

  /** @param {string} title */
  async idOf(title) {
    const session = (await this.sessions(title)).find((session) => session.title === title);
    if (!session) throw new Error(`no transcript is called "${title}"`);
    return session.id;
  }

  async stop() {
    if (this.child.kill()) await once(this.child, "exit");
  }
}
