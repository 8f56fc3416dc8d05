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
 * @param {NodeJS.ProcessEnv} [env]
 */
export function ringside(home, args, env) {
  return run(BINARY, [...args, "--data", join(home, "data")], { env: { HOME: home, ...env } });
}

/**
 * Starts a program that ends with this process, at the latest.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptionsWithoutStdio} options
 */
export function run(program, args, options) {
  const child = spawn(program, args, options);
  const stop = () => child.kill();
  process.prependListener("exit", stop);
  child.on("exit", () => process.off("exit", stop));
  return child;
}

export class Server {
  /**
   * Resolves once the server has printed its address.
   * @param {string} home
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} [env]
   */
  static async start(home, args, env) {
    const port = args.includes("--port") ? [] : ["--port", "0"];
    const child = ringside(home, [...args, ...port, "--no-open"], env);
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
    this.token = address.searchParams.get("token") ?? "";
  }

  /** The WebSocket address of a route under `/api`. @param {string} route */
  socketUrl(route) {
    return `ws://${this.address.host}/api/${route}`;
  }

  /**
   * Asks a route under `/api`, with a POST if there is a body.
   * @param {string} route
   * @param {string} [body]
   */
  async ask(route, body) {
    const headers = { authorization: `Bearer ${this.token}` };
    const method = body === undefined ? "GET" : "POST";
    const response = await fetch(new URL(`/api/${route}`, this.address), { method, headers, body });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return response;
  }

  /**
   * The JSON answer of a route under `/api`.
   * @param {string} route
   * @param {Record<string, string>} [query]
   * @returns {Promise<any>}
   */
  async get(route, query) {
    return (await this.ask(`${route}?${new URLSearchParams(query)}`)).json();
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
