/** Small helpers for the few elements that there are. */

/** @typedef {{ x: number, y: number, width: number, height: number }} Bounds */

/**
 * An element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function required(selector, type) {
  const element = document.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * @param {HTMLElement} element
 * @param {Bounds} bounds
 */
export function place(element, { x, y, width, height }) {
  const px = (/** @type {number} */ length) => `${length}px`;
  Object.assign(element.style, { left: px(x), top: px(y), width: px(width), height: px(height) });
}

/**
 * Gives `parent` one child for each item. A child whose name stays is neither replaced nor moved,
 * so it keeps the focus and a screen reader keeps its place.
 * @template Item
 * @template {HTMLElement} Child
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => string} nameOf
 * @param {(item: Item) => Child} make
 * @param {(child: Child, item: Item) => void} update
 */
export function reconcile(parent, items, nameOf, make, update) {
  const children = /** @type {Child[]} */ ([...parent.children]);
  const existing = new Map(children.map((child) => [child.dataset.name, child]));
  const names = new Set(items.map(nameOf));
  for (const child of children) {
    if (!names.has(child.dataset.name ?? "")) child.remove();
  }

  let next = parent.firstElementChild;
  for (const item of items) {
    const child = existing.get(nameOf(item)) ?? make(item);
    child.dataset.name = nameOf(item);
    update(child, item);
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Calls `action` at most once in `interval` milliseconds, and always after the last request.
 * @param {number} interval
 * @param {() => void} action
 */
export function throttled(interval, action) {
  let waiting = false;
  let last = -Infinity;
  return () => {
    if (waiting) return;
    waiting = true;
    setTimeout(
      () => {
        waiting = false;
        last = performance.now();
        action();
      },
      Math.max(0, last + interval - performance.now()),
    );
  };
}
