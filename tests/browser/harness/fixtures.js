/** Logs that several files of tests use, and ways to read them back. */

import assert from "node:assert/strict";
import { logLines, prompt, reply, upTo, workingDay } from "../../support/log.js";

/** The name of the button that copies a listing, as against a whole row. */
export const COPY_LISTING = /^Copy(?! as| all)/;

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** A realistic log of some size. */
export const day = (title, megabytes) => [...upTo(megabytes, logLines(title, workingDay()))];

/** The rows "line 1", "line 2"…, padded so that one slice of the log holds about `perSlice`. */
export function numbered(count, perSlice = Infinity) {
  const padding = " ".repeat(2 ** 20 / perSlice);
  return range(1, count).map((n) => ({ ...(n % 5 === 1 ? prompt : reply)(`line ${n}`), padding }));
}

export const numbersOn = ({ rows }) =>
  rows.flatMap(({ text }) => /^line (\d+)$/.exec(text)?.slice(1) ?? []).map(Number);

export const textsOn = ({ rows }) => rows.map(({ text }) => text);

/** A row's rectangle, cut to the viewport. */
export function boundsOfRow({ rows, viewport }, start) {
  const row = rows.find(({ text }) => text.startsWith(start));
  assert.ok(row, `no row on screen starts with "${start}"`);
  const y = Math.max(row.top, viewport.y);
  const bottom = Math.min(row.top + row.height, viewport.y + viewport.height);
  return { ...viewport, y, height: bottom - y };
}

export function assertNear(actual, expected, tolerance = 1) {
  const message = `${actual} is not within ${tolerance} of ${expected}`;
  assert.ok(Math.abs(actual - expected) < tolerance, message);
}
