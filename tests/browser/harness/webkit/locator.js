/** Elements, found anew at each use by a chain of selectors, roles and texts. */

import { eventually } from "../../../support/viewer.js";

const ROLES = {
  button: "button:not([role=link])",
  textbox: "textarea, input:not([type=range], [type=file])",
  slider: "input[type=range]",
};

/** Runs in the page. */
function find(steps) {
  let found = [document];
  for (const { selector, name, isLast } of steps) {
    if (selector) found = found.flatMap((parent) => [...parent.querySelectorAll(selector)]);
    if (name) found = found.filter((it) => RegExp(...name).test(it.ariaLabel ?? it.textContent));
    if (isLast) found = found.slice(-1);
  }
  return found;
}

function patternOf(name, isExact) {
  if (name instanceof RegExp) return [name.source, name.flags];
  const escaped = name?.replace(/[^\w\s]/g, "\\$&");
  return name && (isExact ? [`^${escaped}$`, ""] : [escaped, "i"]);
}

export class Locator {
  #page;
  #steps;

  constructor(page, steps) {
    [this.#page, this.#steps] = [page, steps];
  }

  #then = (step) => new Locator(this.#page, [...this.#steps, step]);
  locator = (selector) => this.#then({ selector });
  last = () => this.#then({ isLast: true });
  getByText = (text) => this.#then({ name: patternOf(text) });
  getByRole = (role, { name, exact } = {}) =>
    this.#then({ selector: ROLES[role] ?? `[role=${role}]`, name: patternOf(name, exact) });

  #all(action, argument) {
    return this.#page.run(`(${action})((${find})(it[0]), it[1])`, [this.#steps, argument ?? null]);
  }

  count = () => this.#all((all) => all.length);
  allTextContents = () => this.#all((all) => all.map((element) => element.textContent));

  async waitFor({ state } = {}) {
    const isHidden = () => this.#all((all) => all.every((element) => element.hidden));
    await eventually(state === "hidden" ? isHidden : this.count);
  }

  async evaluate(action, argument) {
    await this.waitFor();
    return this.#all(`([element], argument) => (${action})(element, argument)`, argument);
  }

  focus = () => this.evaluate((element) => element.focus());
  selectText = () => this.evaluate((field) => field.select());
  clear = () => this.fill("");
  inputValue = () => this.evaluate((element) => element.value);
  getAttribute = (name) => this.evaluate((element, name) => element.getAttribute(name), name);
  boundingBox = () => this.evaluate((element) => element.getBoundingClientRect());
  fill = (text) =>
    this.evaluate((field, text) => {
      field.focus();
      field.select();
      document.execCommand(text ? "insertText" : "delete", false, text);
    }, text);
}
