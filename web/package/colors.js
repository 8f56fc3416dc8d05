/** Reads the `--ringside-*` custom properties, in any colour syntax that the browser knows. */

import { create } from "./dom.js";

const NAMES = "ground panel raised hover border text strong muted accent onAccent warm selection";

/**
 * Gives the viewer the colours that the page sets, now and whenever they change.
 * @param {import("./host.js").Host} host
 */
export function followColors(host) {
  const probes = create("div", { className: "probes" });
  for (const name of NAMES.split(" ")) {
    const color = `var(--ringside-${name.replace(/[A-Z]/, "-$&").toLowerCase()})`;
    const probe = probes.appendChild(create("i"));
    probe.dataset.name = name;
    // A mix always computes to `color(srgb …)`, unless the property is unset.
    probe.style.backgroundColor = `color-mix(in srgb, ${color}, ${color})`;
  }
  host.root.append(probes);

  let last = "";
  const update = () => {
    for (const transition of probes.getAnimations({ subtree: true })) transition.finish();
    const colors = read([...probes.querySelectorAll("i")]);
    if (JSON.stringify(colors) === last) return;
    last = JSON.stringify(colors);
    host.bridge.setColors(colors);
    host.wake();
  };
  host.on(probes, "transitionrun", update);
  // No transition runs while the element is hidden.
  const observer = new ResizeObserver(update);
  observer.observe(host.root);
  host.signal.addEventListener("abort", () => observer.disconnect());
  update();
}

/** @param {HTMLElement[]} probes */
function read(probes) {
  const entries = probes.flatMap((probe) => {
    const parts = /^color\(srgb (.+)\)$/.exec(getComputedStyle(probe).backgroundColor)?.[1];
    if (!parts) return [];
    const [red, green, blue, alpha = 1] = parts.split(/[ /]+/).map(Number);
    const bytes = new Uint8ClampedArray([red, green, blue, alpha].map((share) => share * 255));
    return [[probe.dataset.name, [...bytes]]];
  });
  return Object.fromEntries(entries);
}
