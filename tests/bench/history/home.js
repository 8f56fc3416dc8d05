/** Writes a home folder of Claude Code logs whose vocabulary keeps growing. */

import { mkdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { logLines, reply, upTo, workingDay, writePieces } from "../../support/log.js";
import { NOUNS, Prose } from "../../support/prose.js";
import { inFull } from "../workbench.js";

const START = Date.UTC(2025, 0, 1);
const PROJECTS = 40;
/** Each about as often as in English. */
const LETTERS = [
  ..."eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhrrrrrrddddllllcccuuummwwffggyyppbvkjxqz",
];
const VOCABULARY = 10_000_000;

/** The word of a rank. Rarer ones are longer. */
function word(/** @type {number} */ rank) {
  const letters = new Prose(1 + ((rank * 7919) % 0x7ffffffd));
  return Array.from({ length: 3 + Math.log10(rank) }, () => letters.pick(LETTERS)).join("");
}

/** A word that one reply of one session has. */
export const rareWord = (/** @type {number} */ session) => word(VOCABULARY + session);

/** A word that the title of one session has. */
export const rareTitle = (/** @type {number} */ session) => word(2 * VOCABULARY + session);

/**
 * A thousand words of ten million, by Zipf's law, and the few that all sessions share.
 * @param {Prose} random
 */
function nouns(random) {
  const rank = () => Math.floor(VOCABULARY ** (random.below(1e6) / 1e6));
  return [...Array.from({ length: 1000 }, () => word(rank())), ...Array(20).fill(NOUNS).flat()];
}

/**
 * @param {string} home
 * @param {number} number
 * @param {Iterable<object>} records
 * @param {number} megabytes
 * @returns {number} The megabytes that were written.
 */
export function writeSession(home, number, records, megabytes = Infinity) {
  const uuid = (/** @type {number} */ row) =>
    `${String(number).padStart(8, "0")}-0000-4000-8000-${String(row).padStart(12, "0")}`;
  const [sessionId, cwd] = [uuid(0), `/home/dev/project${number % PROJECTS}`];
  let [row, at] = [0, new Date(START)];
  function* placed() {
    for (const record of inFull(records, `msg_${number}_`)) {
      at = new Date(START + number * 600_000 + row * 100);
      const parentUuid = row > 0 ? uuid(row) : null;
      yield {
        ...record,
        parentUuid,
        uuid: uuid(++row),
        timestamp: at.toISOString(),
        sessionId,
        cwd,
      };
    }
  }
  const text = [...upTo(megabytes, logLines(`Task ${rareTitle(number)}`, placed()))].join("");
  const path = join(home, ".claude/projects", cwd.replaceAll("/", "-"), `${sessionId}.jsonl`);
  mkdirSync(dirname(path), { recursive: true });
  writePieces(path, [text]);
  utimesSync(path, at, at);
  return text.length / 1e6;
}

/**
 * Writes sessions of 0.1 to 1.3 MB, and gives their number.
 * @param {string} home
 * @param {number} megabytes
 */
export function writeHome(home, megabytes) {
  const random = new Prose();
  let [count, size] = [0, 0];
  while (size < megabytes) {
    const day = workingDay(new Prose(++count, nouns(random)), 20);
    const records = function* () {
      yield day.next().value;
      yield reply(`The ${rareWord(count)} is the cause.`);
      yield* day;
    };
    size += writeSession(home, count, records(), 0.1 + random.below(1200) / 1000);
  }
  return count;
}
