/**
 * Carries the reader's place across a reload. The address lags behind a scroll, and a browser has
 * chosen what to load before it tells the page.
 */

const KEY = "ringside.v1.place";

/** Storage may be blocked or full, and then the address alone must do. */
export function keepPlace() {
  try {
    sessionStorage.setItem(KEY, location.hash);
  } catch {}
}

/** The fragment that the page should start from. */
export function takePlace() {
  try {
    const kept = sessionStorage.getItem(KEY);
    sessionStorage.removeItem(KEY);
    const [visit] = performance.getEntriesByType("navigation");
    if (kept && visit instanceof PerformanceNavigationTiming && visit.type === "reload")
      return kept;
  } catch {}
  return location.hash;
}
