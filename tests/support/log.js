/** Writes Claude Code logs: a few given records, or a working day's mix of any size. */

import { closeSync, openSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { Prose } from "./prose.js";

const START = Date.UTC(2026, 0, 1);
const STEPS_PER_CHECKPOINT = 12;
const USAGE = { input_tokens: 4, cache_read_input_tokens: 48211, output_tokens: 212 };

export const prompt = (/** @type {unknown} */ content) => ({
  type: "user",
  message: { role: "user", content },
});

const fromAssistant = (/** @type {object} */ block) => ({
  type: "assistant",
  message: { model: "model-1", role: "assistant", content: [block], usage: USAGE },
});

export const reply = (/** @type {string} */ text) => fromAssistant({ type: "text", text });

export const thought = (/** @type {string} */ thinking) =>
  fromAssistant({ type: "thinking", thinking, signature: btoa(thinking).repeat(2) });

let calls = 0;

/**
 * A call and its result. As in real logs, the result is there twice.
 * @param {string} name
 * @param {object} input
 * @param {string} output
 */
export function toolRun(name, input, output) {
  const id = `toolu_${++calls}`;
  const result = prompt([{ type: "tool_result", tool_use_id: id, content: output }]);
  return [
    fromAssistant({ type: "tool_use", id, name, input }),
    { ...result, toolUseResult: { stdout: output, stderr: "" } },
  ];
}

/**
 * A PNG of one colour.
 * @param {number} width
 * @param {number} height
 * @param {number[]} colour Red, green and blue.
 */
export function png(width, height, colour) {
  const image = new PNG({ width, height });
  image.data.fill(Buffer.from([...colour, 255]));
  return PNG.sync.write(image, { filterType: 1 });
}

export const attachment = (/** @type {Buffer} */ image) =>
  prompt([
    { type: "text", text: "This is what I see." },
    {
      type: "image",
      source: { type: "base64", media_type: "image/png", data: image.toString("base64") },
    },
  ]);

/**
 * An endless session, in which prompts named "checkpoint 1", "checkpoint 2"… show whether anything
 * was lost, repeated or reordered. Most of its bytes are tool results.
 * @returns {Generator<object>}
 */
export function* workingDay(prose = new Prose(), stockSize = 1000) {
  // Drawing on a stock of text is what makes a gigabyte quick to write.
  const stock = (/** @type {() => string} */ make) => Array.from({ length: stockSize }, make);
  const replies = stock(() => prose.reply());
  const files = stock(() => prose.code(120));
  const edits = stock(() => prose.code(30));
  const outputs = stock(() => prose.terminal());
  const path = () => `src/${prose.name()}.rs`;

  const speak = () => [reply(prose.pick(replies))];
  const think = () => [thought(prose.some(8, () => prose.paragraph()).join("\n\n"))];
  const run = () => toolRun("Bash", { command: `cargo test ${prose.name()}` }, prose.pick(outputs));
  const read = () => toolRun("Read", { file_path: path() }, prose.pick(files));
  const edit = () => {
    const change = { old_string: prose.pick(edits), new_string: prose.pick(edits) };
    return toolRun("Edit", { file_path: path(), ...change }, "The file has been updated.");
  };
  const steps = [speak, speak, speak, speak, think, run, run, run, read, read, read, edit];
  for (let checkpoint = 1; ; checkpoint++) {
    yield prompt(`checkpoint ${checkpoint}`);
    for (let step = 0; step < STEPS_PER_CHECKPOINT; step++) yield* prose.pick(steps)();
  }
}

/**
 * The lines of a log, each with its newline.
 * @param {string} title
 * @param {Iterable<object>} records
 */
export function* logLines(title, records) {
  yield `${JSON.stringify({ type: "custom-title", customTitle: title })}\n`;
  const uuid = (/** @type {number} */ number) =>
    `00000000-0000-4000-8000-${number.toString(16).padStart(12, "0")}`;
  let number = 0;
  for (const record of records) {
    const envelope = {
      parentUuid: number > 0 ? uuid(number) : null,
      uuid: uuid(++number),
      timestamp: new Date(START + number * 1000).toISOString(),
      sessionId: uuid(0),
      isSidechain: false,
      cwd: "/home/dev/orchard",
    };
    yield `${JSON.stringify(Object.assign(envelope, record))}\n`;
  }
}

/**
 * The first `pieces` that reach a size.
 * @param {number} megabytes
 * @param {Iterable<string>} pieces
 */
export function* upTo(megabytes, pieces) {
  let size = 0;
  for (const piece of pieces) {
    yield piece;
    size += Buffer.byteLength(piece);
    if (size >= megabytes * 1e6) return;
  }
}

/**
 * @param {string} path
 * @param {Iterable<string | Buffer>} pieces
 */
export function writePieces(path, pieces) {
  const file = openSync(path, "w");
  for (const piece of pieces) writeFileSync(file, piece);
  closeSync(file);
  return path;
}
