/** Measurements, their targets, and the table that reports them. */

/**
 * @typedef {object} Figure
 * @property {string} name
 * @property {string} value
 * @property {string} [target]
 * @property {boolean} [isMet]
 *
 * @typedef {{ file: string, title: string, svg: string }} Plot
 */

/**
 * @param {number} value
 * @param {string} unit
 */
export function format(value, unit) {
  const digits = value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  const number = value.toLocaleString("en", digits);
  return unit === "×" || unit === "" ? number + unit : `${number} ${unit}`;
}

/**
 * @param {string} name
 * @param {number} value
 * @param {string} unit
 * @param {{ under?: number, atMost?: number, atLeast?: number }} [target]
 * @returns {Figure}
 */
export function figure(name, value, unit, { under, atMost, atLeast } = {}) {
  /** @type {(sign: string, bound: number, isMet: boolean) => Figure} */
  const judged = (sign, bound, isMet) => ({
    ...figure(name, value, unit),
    target: `${sign} ${format(bound, unit)}`,
    isMet,
  });
  if (under !== undefined) return judged("<", under, value < under);
  if (atMost !== undefined) return judged("≤", atMost, value <= atMost);
  if (atLeast !== undefined) return judged("≥", atLeast, value >= atLeast);
  return { name, value: format(value, unit) };
}

export const TABLE_HEAD = "| Measure | Result | Target | |\n| --- | ---: | ---: | --- |";

export const tableRow = (/** @type {Figure} */ { name, value, target, isMet }) =>
  `| ${name} | ${value} | ${target ?? ""} | ${target ? (isMet ? "pass" : "**miss**") : ""} |`;

export const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0);

/**
 * @param {number} rank Below 100.
 * @param {number[]} values
 */
export const percentile = (rank, values) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length * rank) / 100)];

export const median = (/** @type {number[]} */ values) => percentile(50, values);

/** The milliseconds that `action` takes. */
export async function time(/** @type {() => Promise<unknown>} */ action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/**
 * The results of each measure. They take turns, so that a change of load falls on all alike.
 * @template T
 * @param {number} runs
 * @param {((run: number) => Promise<T>)[]} measures
 */
export async function takeTurns(runs, measures) {
  const samples = measures.map(() => /** @type {T[]} */ ([]));
  for (let run = 0; run < runs; run++) {
    for (const [index, measure] of measures.entries()) samples[index].push(await measure(run));
  }
  return samples;
}

/** @type {(...turns: Parameters<typeof takeTurns<number>>) => Promise<number[]>} */
export const medians = async (runs, measures) => (await takeTurns(runs, measures)).map(median);
