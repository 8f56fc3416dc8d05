/** Seeded text that reads, wraps and escapes like an agent's. */

export const NOUNS =
  `anchor batch buffer cache checksum cursor deadline fixture handler index journal
  lease manifest parser queue reader retry schema shard socket timeout token worker`.split(/\s+/);
const VERBS = `accepts blocks checks drains drops flushes holds ignores opens replaces reports
  returns skips splits wraps`.split(/\s+/);
const TRAITS = "cached empty first idle last malformed nested oldest partial stale".split(" ");
const JOINS = ["and then", "because", "but only after", "so", "unless", "while"];

export class Prose {
  #state;
  #nouns;

  constructor(seed = 1, nouns = NOUNS) {
    this.#nouns = nouns;
    this.#state = seed;
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(/** @type {number} */ limit) {
    this.#state = (this.#state * 48271) % 0x7fffffff;
    return this.#state % limit;
  }

  /**
   * @template T
   * @param {T[]} choices
   */
  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /**
   * From one to `most` results of `make`.
   * @param {number} most
   * @param {(index: number) => string} make
   */
  some(most, make) {
    return Array.from({ length: 1 + this.below(most) }, (_, index) => make(index));
  }

  name() {
    return `${this.pick(TRAITS)}_${this.pick(this.#nouns)}`;
  }

  clause() {
    const thing = `${this.pick(TRAITS)} ${this.pick(this.#nouns)}`;
    const object = this.pick([thing, thing, thing, `**${thing}**`, `\`${this.name()}\``]);
    return `${this.pick(this.#nouns)} ${this.pick(VERBS)} the ${object}`;
  }

  sentence() {
    return `The ${this.some(2, () => this.clause()).join(`, ${this.pick(JOINS)} the `)}.`;
  }

  paragraph() {
    return this.some(4, () => this.sentence()).join(" ");
  }

  code(mostLines = 12) {
    const statement = () =>
      `    let ${this.name()} = ${this.name()}.${this.pick(VERBS)}("${this.pick(this.#nouns)}")?;`;
    return [`fn ${this.name()}() {`, ...this.some(mostLines, statement), "}"].join("\n");
  }

  /** Output of a test run, with ANSI colours. */
  terminal() {
    const line = () => `test ${this.name()} ... \x1b[32mok\x1b[0m (${this.below(900)} ms)`;
    return this.some(100, line).join("\n");
  }

  /** Markdown: mostly one short paragraph, sometimes a report. */
  reply() {
    if (this.below(4) > 0) return this.paragraph();
    const cells = () => `| \`${this.name()}\` | ${this.below(5000)} | ${this.clause()} |`;
    const blocks = [
      () => `## Why the ${this.clause()}\n\n${this.paragraph()}`,
      () => this.some(5, () => `- ${this.sentence()}`).join("\n"),
      () => `\`\`\`rust\n${this.code()}\n\`\`\``,
      () => ["| Name | Calls | Note |", "| --- | ---: | --- |", ...this.some(4, cells)].join("\n"),
    ];
    return [this.paragraph(), ...this.some(4, () => this.pick(blocks)())].join("\n\n");
  }
}
