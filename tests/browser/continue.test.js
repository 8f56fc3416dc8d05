/** Going on with a log that a real agent began in a terminal. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../support/chromium.js";
import { run, Server, scratchFolder } from "../support/server.js";
import { AGENTS, scriptedModel } from "./harness/acp-agents.js";
import { slowTest } from "./harness/browser.js";
import { textsOn } from "./harness/fixtures.js";
import { Reader } from "./harness/reader.js";

for (const [name, agent] of Object.entries(AGENTS)) {
  slowTest(`${name} goes on under its own log, in its own folder`, async (context) => {
    const home = scratchFolder();
    const project = join(home, "the boat");
    mkdirSync(project);
    const env = agent.settle(home, await scriptedModel(join(project, "crew.txt")));
    await once(run(agent.program, agent.once, { cwd: project, env, stdio: "ignore" }), "exit");

    const server = await Server.start(home, ["--agent", `'${agent.program}' ${agent.acp}`], env);
    const browser = await launchChromium();
    context.after(() => Promise.all([browser.close(), server.stop()]));
    const reader = await Reader.create(browser);
    const id = await server.idOf("Begin.");
    await reader.load(`${server.address}#session=${id}`);
    await reader.endsWith("Begun.");

    await reader.click("continue");
    await reader.says(/will go on with it here, and work in this folder:\s.*the boat$/);
    assert.match(await reader.copied(() => reader.click("copyResume")), /^cd '.*the boat' && /);
    await reader.click("continue");
    await reader.click("confirm");
    await reader.says(/is ready/);
    await reader.send("Again.");
    const said = textsOn(await reader.endsWith("Begun.", "Again.", "I remember."));
    assert.equal(said.filter((text) => text === "Begun.").length, 1);

    await reader.send("Write.");
    await reader.says(/asks: .*skipper/s);
    assert.equal((await server.get(`sessions/${id}`)).state, "needs_you");
    await reader.clickTarget(/^Allow( once)?$/);
    await reader.endsWith("Written.");
    assert.equal(readFileSync(join(project, "crew.txt"), "utf8"), "skipper\n");

    await reader.click("agentSettings");
    await reader.clickTarget(/^Mode ·/);
    await reader.clickTarget(/^plan/i);
    await reader.says(/^plan mode · .*the boat$/);
    await reader.target("Write a prompt", "textbox").fill("/ini");
    await reader.clickTarget("/init");
    assert.equal(await reader.target("Write a prompt", "textbox").inputValue(), "/init ");
    assert.equal((await server.sessions("Begin.")).length, 1);
    assert.deepEqual(reader.errors, []);
  });
}
