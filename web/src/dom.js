/** Small helpers for the few elements that there are. */

/** @typedef {{ x: number, y: number, width: number, height: number }} Bounds */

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
 * The element inside `parent` that has the keyboard, also within a shadow root.
 * @param {HTMLElement} parent
 */
export function focusedIn(parent) {
  const { activeElement } = /** @type {Document | ShadowRoot} */ (parent.getRootNode());
  return activeElement instanceof HTMLElement && parent.contains(activeElement)
    ? activeElement
    : null;
}

/** Gives an element the keyboard, and leaves the page where it is. */
export function focus(/** @type {HTMLElement | null} */ element) {
  element?.focus({ preventScroll: true });
}
