/**
 * Carries the reader's place across a reload. The address lags behind a scroll, and a browser has
 * chosen what to load before it tells the page.
 */

import { attempt, PREFIX } from "./storage.js";

const KEY = `${PREFIX}place`;

export function keepPlace() {
  attempt(() => sessionStorage.setItem(KEY, location.hash));
}

/** The fragment that the page should start from. */
export function takePlace() {
  const kept = attempt(() => sessionStorage.getItem(KEY));
  attempt(() => sessionStorage.removeItem(KEY));
  const [visit] = performance.getEntriesByType("navigation");
  const isReload = visit instanceof PerformanceNavigationTiming && visit.type === "reload";
  return (isReload && kept) || location.hash;
}
