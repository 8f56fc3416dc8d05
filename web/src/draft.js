/** The composer's text, saved for each transcript together with the id under which it is sent. */

const ID_LENGTH = 24;

export class Drafts {
  #storage;
  /** These outlast a storage that is blocked or full. @type {Map<string, string>} */
  #own = new Map();

  /** @param {import("./host.js").Storage} storage */
  constructor(storage) {
    this.#storage = storage;
  }

  /** @param {string} session */
  load(session) {
    const saved = this.#own.get(session) ?? this.#storage.recall(`draft.${session}`);
    return { id: saved.slice(0, ID_LENGTH), text: saved.slice(ID_LENGTH) };
  }

  /**
   * Saves a new draft. Every edit gets a new id, and sending an id twice prompts once.
   * @param {string} session
   * @param {string} text
   */
  save(session, text) {
    // `randomUUID` is missing where a phone reaches Ringside over plain HTTP.
    const bytes = crypto.getRandomValues(new Uint8Array(ID_LENGTH / 2));
    const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    this.#own.set(session, id + text);
    this.#storage.remember(`draft.${session}`, text && id + text);
    return { id, text };
  }
}
