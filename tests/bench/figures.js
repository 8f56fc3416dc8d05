/** Measurements, their targets, and the table that reports them. */

/**
 * @typedef {object} Figure One row of a table. Those with the same columns share a table.
 * @property {string} name
 * @property {Record<string, string>} cells By the heading of their column.
 * @property {string} [target] Of the last cell.
 * @property {boolean} [isMet]
 *
 * @typedef {{ under?: number, atMost?: number, atLeast?: number }} Target
 * @typedef {{ file: string, title: string, svg: string }} Plot
 */

/**
 * @param {number} value
 * @param {string} unit
 */
export function format(value, unit) {
  if (Number.isNaN(value)) return "–";
  const digits = value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  const number = value.toLocaleString("en", digits);
  return unit === "×" || unit === "" ? number + unit : `${number} ${unit}`;
}

/**
 * @param {number} value
 * @param {string} unit
 * @param {Target} [target]
 */
function judged(value, unit, { under, atMost, atLeast } = {}) {
  /** @type {(sign: string, bound: number, isMet: boolean) => Pick<Figure, "target" | "isMet">} */
  const verdict = (sign, bound, isMet) => ({ target: `${sign} ${format(bound, unit)}`, isMet });
  if (under !== undefined) return verdict("<", under, value < under);
  if (atMost !== undefined) return verdict("≤", atMost, value <= atMost);
  if (atLeast !== undefined) return verdict("≥", atLeast, value >= atLeast);
}

/**
 * @param {string} name
 * @param {number} value
 * @param {string} unit
 * @param {Target} [target]
 * @returns {Figure}
 */
export function figure(name, value, unit, target) {
  return { name, cells: { Result: format(value, unit) }, ...judged(value, unit, target) };
}

/**
 * Makes rows that have one measure in several columns, and then a ratio of the first two.
 * @param {string[]} columns
 * @param {string} heading
 * @param {(first: number, second: number) => number} divide
 */
function comparison(columns, heading, divide) {
  /** @type {(name: string, values: number[], unit: string, target?: Target) => Figure} */
  return (name, values, unit, target) => {
    const ratio = divide(values[0], values[1]);
    const cells = columns.map((column, at) => [column, format(values[at], unit)]);
    const all = Object.fromEntries([...cells, [heading, format(ratio, "×")]]);
    return { name, cells: all, ...judged(ratio, "×", target) };
  };
}

/** Ringside beside peers, over the first of them. @param {string[]} peers */
export const beside = (...peers) => comparison(["Ringside", ...peers], "Ratio", (a, b) => a / b);

/** The same, with how many times sooner Ringside is. @param {string[]} peers */
export const aheadOf = (...peers) => comparison(["Ringside", ...peers], "Lead", (a, b) => b / a);

/** Ringside in two cases, the second over the first. @param {string[]} cases */
export const growth = (...cases) => comparison(cases, "Ratio", (a, b) => b / a);

/** As Markdown, one for each set of columns. @param {Figure[]} figures */
export function tables(figures) {
  const line = (/** @type {string[]} */ cells) => `| ${cells.join(" | ")} |`;
  const headOf = (/** @type {Figure} */ { cells }) => line(["Measure", ...Object.keys(cells)]);
  return [...new Set(figures.map(headOf))].map((head) => {
    const rows = figures.filter((it) => headOf(it) === head);
    const hasTargets = rows.some(({ target }) => target);
    const verdict = (/** @type {Figure} */ { target, isMet }) =>
      hasTargets ? [target ? `${target}, ${isMet ? "met" : "**missed**"}` : ""] : [];
    const columns = [...Object.keys(rows[0].cells), ...(hasTargets ? ["Target"] : [])];
    return [
      line(["Measure", ...columns]),
      line(["---", ...columns.map(() => "---:")]),
      ...rows.map((it) => line([it.name, ...Object.values(it.cells), ...verdict(it)])),
    ].join("\n");
  });
}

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
