/** The composer's text, saved for each transcript together with the id under which it is sent. */

import { recall, remember } from "./storage.js";

const ID_LENGTH = 24;

/** This tab's drafts, which outlast a storage that is blocked or full. @type {Map<string, string>} */
const drafts = new Map();

/** @param {string} session */
export function loadDraft(session) {
  const saved = drafts.get(session) ?? recall(`draft.${session}`);
  return { id: saved.slice(0, ID_LENGTH), text: saved.slice(ID_LENGTH) };
}

/**
 * Saves a new draft. Every edit gets a new id, and sending an id twice prompts once.
 * @param {string} session
 * @param {string} text
 */
export function saveDraft(session, text) {
  // `randomUUID` is missing where a phone reaches Ringside over plain HTTP.
  const bytes = crypto.getRandomValues(new Uint8Array(ID_LENGTH / 2));
  const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  drafts.set(session, id + text);
  remember(`draft.${session}`, text && id + text);
  return { id, text };
}
