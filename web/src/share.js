/** The dialog that makes a file of a transcript. It is a form, so it is left to the browser. */

import { request } from "./api.js";
import { create } from "./dom.js";

/**
 * @import { Host } from "./host.js"
 * @typedef {{ kind: string, text: string, before: string, after: string }} Removal
 * @typedef {{ id: string, sessionId: string, objectId: string, row: number, index: number }} Picture
 * @typedef {{ prompts: string[], removals: Removal[], images: Picture[] }} Preview
 */

await new Promise((onload, onerror) => {
  document.head.append(create("link", { rel: "stylesheet", href: "share.css", onload, onerror }));
});

/** Of a removal's own text. */
const SHOWN_CHARACTERS = 80;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function holding(tag, className, ...children) {
  const element = create(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {(words: string, onclick: () => void, className?: string) => HTMLButtonElement} */
const button = (textContent, onclick, className = "") =>
  create("button", { type: "button", textContent, onclick, className });

/** @type {(checked: boolean, changed: (checked: boolean) => void, ...label: (Node | string)[]) => HTMLElement} */
function checkbox(checked, changed, ...label) {
  const box = create("input", { type: "checkbox", checked, onchange: () => changed(box.checked) });
  return holding("label", "", box, holding("span", "", ...label));
}

/** @type {(set: Set<string>, item: string, isIn: boolean) => unknown} */
const put = (set, item, isIn) => (isIn ? set.add(item) : set.delete(item));

/**
 * @param {Host} host
 * @param {string} session
 */
export function showShareDialog(host, session) {
  const base = `api/sessions/${encodeURIComponent(session)}`;
  const [restored, images, phrases] = /** @type {Set<string>[]} */ ([
    new Set(),
    new Set(),
    new Set(),
  ]);
  const parts = { noThinking: false, noTools: false, noSubagents: false };
  const [first, last] = ["First prompt", "Last prompt"].map((ariaLabel) =>
    create("select", { ariaLabel, onchange: preview }),
  );
  const phrase = create("input", {
    placeholder: "Another word or phrase to remove",
    ariaLabel: "Another word or phrase to remove",
  });
  const [removals, pictures] = [holding("div", "removals"), holding("div", "pictures")];
  const status = create("p", { role: "status" });
  const closed = new AbortController();
  /** @type {AbortController | undefined} */
  let previewing;

  const options = () => ({
    ...parts,
    first: first.selectedIndex > 0 ? first.selectedIndex + 1 : undefined,
    last: last.selectedIndex < last.length - 1 ? last.selectedIndex + 1 : undefined,
    images: [...images],
    phrases: [...phrases],
    restored: [...restored],
  });

  /** @type {(url: string, body?: object, signal?: AbortSignal) => Promise<Response>} */
  async function ask(url, body, signal = closed.signal) {
    const response = await request(
      url,
      body ? { method: "POST", body: JSON.stringify(body), signal } : { signal },
    );
    if (!response.ok) throw new Error((await response.json()).error.message);
    return response;
  }

  /** @param {Error} error */
  function report(error) {
    if (error.name !== "AbortError") status.textContent = error.message;
  }

  function preview() {
    previewing?.abort();
    previewing = new AbortController();
    status.textContent = "Looking for secrets…";
    ask(`${base}/share/preview`, options(), previewing.signal)
      .then((it) => it.json())
      .then(show)
      .catch(report);
  }

  /** @param {Preview} answer */
  function show(answer) {
    for (const select of first.length ? [] : [first, last]) {
      select.append(...answer.prompts.map((text, index) => new Option(`${index + 1}. ${text}`)));
      last.selectedIndex = last.length - 1;
    }
    turns.hidden = answer.prompts.length < 2;
    removals.replaceChildren(...answer.removals.map(removal));
    removals.dataset.empty = "No secrets were found.";
    pictures.replaceChildren(...answer.images.map(picture));
    status.textContent = "No check finds every secret, so read the file before you send it.";
  }

  /** @param {Removal} removal */
  function removal({ kind, text, before, after }) {
    const shown = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
    const line = holding("code", "", before, holding("mark", "", shown), after);
    return checkbox(
      !restored.has(text),
      (isRemoved) => put(restored, text, !isRemoved),
      holding("small", "", kind),
      line,
    );
  }

  /** @type {(picture: Picture, position: number) => HTMLElement} */
  function picture({ id, sessionId, objectId, row, index }, position) {
    const image = create("img", { alt: `Image ${position + 1}` });
    const query = new URLSearchParams({ objectId, row: `${row}`, index: `${index}` });
    const watcher = new IntersectionObserver((seen) => {
      if (!seen.some((it) => it.isIntersecting)) return;
      watcher.disconnect();
      ask(`api/sessions/${encodeURIComponent(sessionId)}/image?${query}`)
        .then(async (response) => {
          image.src = URL.createObjectURL(await response.blob());
          closed.signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));
        })
        .catch(report);
    });
    watcher.observe(image);
    return checkbox(images.has(id), (isChosen) => put(images, id, isChosen), image);
  }

  function addPhrase() {
    if (!phrase.value.trim()) return;
    phrases.add(phrase.value);
    phrase.value = "";
    preview();
  }

  /** @type {(ending: string, url: string, body?: object) => Promise<void>} */
  async function download(ending, url, body) {
    status.textContent = "Making the file…";
    const href = URL.createObjectURL(await (await ask(url, body)).blob());
    // A title may hold a secret, so the file is not named after it.
    const name = `session-${session.slice(0, 8)}.${ending}`;
    create("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    status.textContent = `Downloaded ${name}.`;
  }

  /** @type {(format: string, ending: string) => () => void} */
  const share = (format, ending) => () => {
    // A phrase that was only typed is meant too.
    if (phrase.value.trim()) phrases.add(phrase.value);
    download(ending, `${base}/share`, { ...options(), format }).catch(report);
  };
  /** @type {(format: string, ending: string) => () => void} */
  const exportWhole = (format, ending) => () =>
    download(`whole.${ending}`, `${base}/export?format=${format}`).catch(report);
  /** @type {(name: keyof typeof parts, words: string) => HTMLElement} */
  const part = (name, words) =>
    checkbox(
      true,
      (isIn) => {
        parts[name] = !isIn;
        preview();
      },
      words,
    );
  /** @type {(title: string, ...children: (Node | string)[]) => HTMLElement} */
  const section = (title, ...children) =>
    holding("section", "", holding("h3", "", title), ...children);

  const turns = section("Turns", holding("div", "line", "From", first, "to", last));
  const dialog = holding(
    "dialog",
    "share",
    holding(
      "header",
      "line",
      holding("h2", "", "Share this session"),
      Object.assign(
        button("×", () => dialog.close(), "close"),
        { ariaLabel: "Close" },
      ),
    ),
    holding(
      "div",
      "choices",
      turns,
      section(
        "Include",
        holding(
          "div",
          "line",
          part("noThinking", "Thinking"),
          part("noTools", "Tools"),
          part("noSubagents", "Subagents"),
        ),
      ),
      section("Remove", removals, holding("div", "line", phrase, button("Add", addPhrase))),
      section("Images cannot be checked. Choose those to include.", pictures),
      holding(
        "details",
        "",
        holding("summary", "", "Export all of it instead, with any secrets"),
        holding(
          "div",
          "line",
          button("Markdown export", exportWhole("markdown", "md")),
          button("JSON Lines export", exportWhole("jsonl", "jsonl")),
        ),
      ),
    ),
    holding(
      "footer",
      "",
      status,
      holding(
        "div",
        "line",
        button("Download Markdown", share("markdown", "md")),
        button("Download HTML", share("html", "html"), "prominent"),
      ),
    ),
  );
  Object.assign(dialog, { ariaLabel: "Share this session", tabIndex: -1 });
  // The viewer takes the page's keys.
  for (const type of ["keydown", "copy"])
    dialog.addEventListener(type, (event) => event.stopPropagation());
  phrase.addEventListener(
    "keydown",
    ({ key, isComposing }) => key === "Enter" && !isComposing && addPhrase(),
  );
  dialog.addEventListener("close", () => {
    for (const controller of [closed, previewing]) controller?.abort();
    dialog.remove();
    host.canvas.focus();
  });
  document.body.append(dialog);
  dialog.showModal();
  dialog.focus();
  preview();
}
