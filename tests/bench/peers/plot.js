/** Open time against log size, on logarithmic axes. Its colours read on white and on black. */

import { format } from "../figures.js";
import { sizeName } from "../workbench.js";

/**
 * @typedef {{ megabytes: number, seconds: number, isCapped: boolean }} Point
 * @typedef {{ name: string, colour: string, isDashed?: boolean, points: Point[] }} Series
 */

const [WIDTH, HEIGHT] = [800, 440];
const FRAME = { left: 56, right: 560, top: 76, bottom: 400 };
/** Keeps the first and last points off the ends of the grid. */
const INSET = 28;
const LABEL_HEIGHT = 40;
const GREY = "#7d8590";
const FONTS = "-apple-system, 'Segoe UI', 'Noto Sans', Helvetica, Arial, sans-serif";

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function tag(name, attributes, content = "") {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === "number" ? +value.toFixed(2) : value}"`,
  );
  return `<${name}${pairs.join("")}>${content}</${name}>`;
}

/**
 * @param {number[]} values The least of them goes to `from`, and the greatest to `to`.
 * @param {number} from
 * @param {number} to
 */
function logScale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (/** @type {number} */ value) =>
    from + ((to - from) * Math.log(value / least)) / Math.log(most / least);
}

/** The powers of ten from below the least value up to the greatest. @param {number[]} values */
function decades(values) {
  const [first, last] = [Math.min(...values), Math.max(...values)].map(Math.log10).map(Math.floor);
  return Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
}

/** @param {Series[]} series */
export function plot(series) {
  const points = series.flatMap(({ points }) => points);
  const sizes = [...new Set(points.map(({ megabytes }) => megabytes))];
  const times = points.map(({ seconds }) => seconds);
  const ticks = decades(times);
  const x = logScale(sizes, FRAME.left + INSET, FRAME.right - INSET);
  const y = logScale([...ticks, ...times], FRAME.bottom, FRAME.top + INSET / 2);

  const axes = [
    ...ticks.flatMap((seconds) => [
      tag("path", {
        d: `M${FRAME.left} ${Math.round(y(seconds))}H${FRAME.right}`,
        stroke: GREY,
        opacity: 0.3,
      }),
      tag(
        "text",
        { x: FRAME.left - 10, y: y(seconds) + 4, "text-anchor": "end" },
        format(seconds, "s"),
      ),
    ]),
    ...sizes.map((size) =>
      tag("text", { x: x(size), y: FRAME.bottom + 24, "text-anchor": "middle" }, sizeName(size)),
    ),
  ];
  const heading = [
    tag(
      "text",
      { x: 12, y: 26, "font-size": 18, "font-weight": 600 },
      "From launch to readable text in the browser",
    ),
    tag(
      "text",
      { x: 12, y: 48 },
      "By size of log, on logarithmic axes. Lower is better. A hollow point was stopped unfinished.",
    ),
  ];
  const content = [
    ...heading,
    ...axes,
    ...series.flatMap((it) => line(it, x, y)),
    ...labels(series, y),
  ];
  const root = {
    xmlns: "http://www.w3.org/2000/svg",
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    width: WIDTH,
    role: "img",
  };
  const style = { "font-family": FONTS, "font-size": 13, fill: GREY };
  return `${tag("svg", { ...root, ...style }, `\n${content.join("\n")}\n`)}\n`;
}

/**
 * @param {Series} series
 * @param {(megabytes: number) => number} x
 * @param {(seconds: number) => number} y
 */
function line({ colour, isDashed, points }, x, y) {
  const places = points.map(({ megabytes, seconds }) => ({ cx: x(megabytes), cy: y(seconds) }));
  const pen = { stroke: colour, "stroke-width": 2.5, "stroke-linecap": "round" };
  const segments = places.slice(1).map((to, index) => {
    const [from, { isCapped }] = [places[index], points[index + 1]];
    // The way to a point that was stopped is only a bound, and ends at the point's rim.
    const share = isCapped ? 1 - 8 / Math.hypot(to.cx - from.cx, to.cy - from.cy) : 1;
    const [x2, y2] = [from.cx + share * (to.cx - from.cx), from.cy + share * (to.cy - from.cy)];
    const dashes = isCapped ? "0 6" : isDashed ? "7 7" : "none";
    return tag("line", { x1: from.cx, y1: from.cy, x2, y2, ...pen, "stroke-dasharray": dashes });
  });
  const dots = places.map((place, index) =>
    tag("circle", {
      ...place,
      ...pen,
      ...(points[index].isCapped ? { r: 5, fill: "none" } : { r: 3, fill: colour }),
    }),
  );
  return [...segments, ...dots];
}

/**
 * Each name goes level with its line's end, or as little below as the one above it allows.
 * @param {Series[]} series
 * @param {(seconds: number) => number} y
 */
function labels(series, y) {
  const ends = series.flatMap((it) => it.points.slice(-1).map((end) => ({ ...it, ...end })));
  let level = 0;
  return ends
    .sort((a, b) => b.seconds - a.seconds)
    .flatMap(({ name, colour, megabytes, seconds, isCapped }) => {
      level = Math.max(y(seconds), level + LABEL_HEIGHT);
      const x = FRAME.right + 14;
      const time = `${isCapped ? "over " : ""}${format(seconds, "s")} at ${sizeName(megabytes)}`;
      return [
        tag("text", { x, y: level - 3, fill: colour, "font-size": 15, "font-weight": 600 }, name),
        tag("text", { x, y: level + 14 }, time),
      ];
    });
}
