/** The keyboard alone, and what a screen reader finds. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { logLines, prompt, reply, thought, toolRun } from "../support/log.js";
import { eventually } from "../support/viewer.js";
import { chromiumTest } from "./harness/browser.js";
import { numbered, numbersOn } from "./harness/fixtures.js";
import { stage } from "./harness/stage.js";

const app = stage({
  "talk.jsonl": logLines("Talk", [
    prompt("Why is the build red?"),
    thought("The lock file may be stale."),
    ...toolRun("Bash", { command: "cargo check" }, "\x1b[31merror\x1b[0m: stale lock"),
    ...toolRun("Read", { file_path: "Cargo.lock" }, "version = 4"),
    reply("The **lock file** was stale."),
  ]),
  "lines.jsonl": logLines("Lines", numbered(200, 60)),
});

const rolesOn = ({ rows }) => rows.map(({ role }) => role);

/** Starts from the canvas, because past the page's last control Firefox goes on to its toolbar. */
async function tabTo(reader, name) {
  await reader.caughtUp();
  await reader.page.locator("canvas").focus();
  for (let presses = 0; presses < 60; presses++) {
    await reader.page.keyboard.press("Tab");
    if (name.test(await reader.focused())) return;
  }
  assert.fail(`Tab never reaches ${name}`);
}

chromiumTest(
  "the accessibility tree has the visible rows, and a name for every control",
  async () => {
    const reader = await app.open("Talk");
    await reader.caughtUp();
    const { nodes } = await reader.devtools.send("Accessibility.getFullAXTree");
    const named = (role) =>
      nodes
        .filter((node) => !node.ignored && node.role.value === role)
        .map(({ name }) => name.value);

    const speakers = named("article").map((name) => name.split(",")[0]);
    assert.deepEqual(speakers, ["Prompt", "Thinking", "Tool calls", "Reply"]);
    assert.ok(named("StaticText").includes("The lock file was stale."));
    for (const name of ["Latest", "Find", "Options", "Keys", "Talk", "Lines"]) {
      assert.ok(
        named("button").some((button) => button.split(/,| · /)[0] === name),
        name,
      );
    }
    assert.deepEqual(named("textbox"), ["Filter transcripts"]);
    assert.ok(![...named("button"), ...named("slider")].includes(""));
  },
);

test("the list takes the scrolling keys while it has the focus", async () => {
  const reader = await app.open("Lines");
  await tabTo(reader, /^Transcripts$/);
  await reader.page.keyboard.press("Home");
  await reader.caughtUp();
  assert.equal((await reader.settled()).followLatest, true);
});

test("the mirror follows the screen", async () => {
  const reader = await app.open("Lines");
  const state = await reader.press("PageUp");
  const shown = numbersOn(state).map((n) => `line ${n}`);
  assert.equal(await reader.shownText(), shown.join("\n"));
});

test("Tab, Enter and Space open a tool group and then a call", async () => {
  const reader = await app.open("Talk");
  await tabTo(reader, /^2 tool calls/);
  assert.doesNotMatch(await reader.shownText(), /cargo check/);
  await reader.press("Enter");
  assert.match(await reader.focused(), /^2 tool calls/);
  assert.equal(await reader.target(/^2 tool calls/).getAttribute("aria-expanded"), "true");
  assert.doesNotMatch(await reader.shownText(), /stale lock/);

  await tabTo(reader, /cargo check/);
  await reader.press("Space");
  assert.match(await reader.shownText(), /error: stale lock/);
});

test("the buttons and sliders work by keyboard", async () => {
  const reader = await app.open("Lines");
  await tabTo(reader, /Position in the transcript/);
  assert.equal(numbersOn(await reader.press("Home"))[0], 1);
  await reader.caughtUp();
  assert.ok(numbersOn(await reader.press("PageUp"))[0] > 10);

  await tabTo(reader, /^Latest$/);
  assert.ok((await reader.press("Space")).followLatest);
});

test("a menu takes the focus, and gives it back", async () => {
  const reader = await app.open("Talk");
  await tabTo(reader, /^Options$/);
  await reader.press("Enter");
  assert.equal(await reader.focused(), "Conversation only");
  await reader.page.keyboard.press("Tab");
  assert.deepEqual(rolesOn(await reader.press("Enter")), ["user", "thinking", "assistant"]);
  assert.equal(await reader.target("Show tools").getAttribute("aria-pressed"), "false");
  await reader.press("Enter");
  await reader.press("Escape");
  await eventually(async () => (await reader.focused()) === "Options");
});

test("keys hide tools and thinking, and ? lists the keys", async () => {
  const reader = await app.open("Talk");
  assert.deepEqual(rolesOn(await reader.press("h")), ["user", "tool_run", "assistant"]);
  assert.deepEqual(rolesOn(await reader.press("t")), ["user", "assistant"]);
  await reader.press("h");
  assert.equal((await reader.press("t")).rows.length, 4);

  await reader.press("?");
  await reader.says(/Previous prompt: p\./);
  assert.equal((await reader.press("Escape")).controls.close, undefined);
});

test("an apostrophe does not hand the keys to Firefox's quick find, and can be typed", async () => {
  const reader = await app.open("Talk");
  const taken = await reader.page.evaluateHandle(() => {
    const taken = [];
    addEventListener("keydown", (event) => taken.push(event.defaultPrevented));
    return taken;
  });
  await reader.page.keyboard.type("'/'");
  assert.deepEqual(await taken.jsonValue(), [true, true, false]);
  await reader.press("Backspace");
});

test("the browser keeps its own keys, and its zoom", async () => {
  const reader = await app.open("Lines");
  const taken = await reader.page.locator("canvas").evaluate((canvas) => {
    const isTaken = (Type, type, init) =>
      !canvas.dispatchEvent(new Type(type, { ...init, bubbles: true, cancelable: true }));
    const keys = [
      ...["F5", "F12", "PageUp"].map((key) => ({ key })),
      ...["r", "l", "t", "+", "-", "0"].map((key) => ({ key, ctrlKey: true })),
      ...["ArrowLeft", "Home"].map((key) => ({ key, altKey: true })),
    ];
    return {
      keys: keys.filter((init) => isTaken(KeyboardEvent, "keydown", init)),
      zoom: isTaken(WheelEvent, "wheel", { deltaY: 100, ctrlKey: true }),
    };
  });
  assert.deepEqual(taken, { keys: [{ key: "PageUp" }], zoom: false });
});
