/** Real agents that speak the Agent Client Protocol, with nothing of the user's and a scripted model. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { BINARY, Completion, settleOpenCode } from "./opencode.js";
import { otherSite } from "./stage.js";

const QWEN = fileURLToPath(new URL("../../../node_modules/.bin/qwen", import.meta.url));

/** Writes `file` when it is told "Write.", and otherwise says whether it knows of "Begin." from before. */
export async function scriptedModel(file) {
  const { origin } = await otherSite(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    const completion = new Completion(body, response);
    const offers = (name) => body.tools.some((tool) => tool.function.name === name);
    if (!body.tools) return completion.finish("Begin.");
    if (body.messages.at(-1).role === "tool") return completion.finish("Written.");
    if (completion.heard.includes("Write.")) {
      return offers("write")
        ? completion.call("write", { filePath: file, content: "skipper\n" })
        : completion.call("write_file", { file_path: file, content: "skipper\n" });
    }
    completion.finish(JSON.stringify(body.messages).includes("Begun.") ? "I remember." : "Begun.");
  });
  return origin;
}

/** For each: its program, the arguments for one turn in a terminal and for the protocol, and its set-up. */
export const AGENTS = {
  OpenCode: { program: BINARY, once: ["run", "Begin."], acp: "acp", settle: settleOpenCode },
  "Qwen Code": {
    program: QWEN,
    once: ["--auth-type", "openai", "Begin."],
    acp: "--acp --auth-type openai",
    settle(home, model) {
      const settings = {
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        memory: { enableManagedAutoMemory: false },
        tools: { approvalMode: "default" },
      };
      mkdirSync(join(home, ".qwen"));
      writeFileSync(join(home, ".qwen/settings.json"), JSON.stringify(settings));
      const openAi = {
        OPENAI_API_KEY: "unused",
        OPENAI_BASE_URL: `${model}/v1`,
        OPENAI_MODEL: "m",
      };
      return { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...openAi };
    },
  },
};
