/** The real `opencode serve`, with nothing of the user's and a model whose words the test gives. */

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { run, scratchFolder } from "../../support/server.js";
import { eventually } from "../../support/viewer.js";
import { otherSite } from "./stage.js";

const INSTALLED = `../../../node_modules/opencode-${process.platform}-${process.arch}/bin/opencode`;
export const BINARY = process.env.OPENCODE ?? fileURLToPath(new URL(INSTALLED, import.meta.url));
const SWITCHED_OFF = `AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE
  EXTERNAL_SKILLS PROJECT_CONFIG`.split(/\s+/);

/** One request to the model, which stays open until the test ends it. */
export class Completion {
  #response;

  constructor({ messages }, response) {
    this.heard = JSON.stringify(messages.at(-1).content);
    this.#response = response.writeHead(200, { "content-type": "text/event-stream" });
  }

  get isAbandoned() {
    return this.#response.destroyed;
  }

  say(content) {
    this.#send({ delta: { content } });
  }

  finish(content) {
    this.#end({ content }, "stop");
  }

  call(name, input) {
    const call = { name, arguments: JSON.stringify(input) };
    const calls = [{ index: 0, id: `call_${Date.now()}`, type: "function", function: call }];
    this.#end({ tool_calls: calls }, "tool_calls");
  }

  #end(delta, reason) {
    this.#send({ delta });
    this.#send({ delta: {}, finish_reason: reason });
    this.#response.end();
  }

  #send(choice) {
    this.#response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
  }
}

const config = (model) => ({
  autoupdate: false,
  share: "disabled",
  snapshot: false,
  lsp: false,
  formatter: false,
  enabled_providers: ["mock"],
  model: "mock/m",
  small_model: "mock/m",
  permission: { bash: "ask", edit: "ask", webfetch: "deny", websearch: "deny" },
  provider: {
    mock: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${model}/v1`, apiKey: "unused" },
      models: { m: { tool_call: true, limit: { context: 100_000, output: 4000 } } },
    },
  },
});

/** Writes its settings in a home folder, and gives its environment. */
export function settleOpenCode(home, model) {
  writeFileSync(join(home, "config.json"), JSON.stringify(config(model)));
  return {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    OPENCODE_CONFIG: join(home, "config.json"),
    OPENCODE_PURE: "1",
    npm_config_offline: "true",
    npm_config_registry: model,
    ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
  };
}

export async function startOpenCode() {
  const waiting = [];
  const model = await otherSite(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    const completion = new Completion(body, response);
    // Only the request for a session's title offers no tools.
    if (body.tools) waiting.push(completion);
    else completion.finish("A title");
  });

  const home = scratchFolder();
  const env = settleOpenCode(home, model.origin);
  const flags = ["--hostname", "127.0.0.1", "--port", String(await freePort())];
  const child = run(BINARY, ["serve", ...flags], { cwd: home, env });
  after(() => child.kill("SIGKILL") && once(child, "exit"));

  const url = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      if (line.includes("listening")) resolve(/http:\S+/.exec(line)[0]);
    });
    child.on("error", reject).on("close", () => reject(new Error("OpenCode did not start")));
  });
  return { url, waiting, nextCompletion: () => eventually(() => waiting.shift()) };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
