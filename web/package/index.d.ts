import type {
  Command,
  LiveEvent,
  Page,
  PageQuery,
  Piece,
  Place,
  Prompt,
  Role,
  SearchQuery,
  SearchResults,
  TokenClass,
} from "./protocol.js";

export type * from "./protocol.js";

type Route<Query, Answer> = (
  query: Query,
  call: { sessionId: string; signal: AbortSignal },
) => Answer | Promise<Answer>;

/** Functions that stand in for a backend's routes. The reader sees the message of what they throw. */
export interface Source {
  title?: string;
  page: Route<PageQuery, Page>;
  /** For the rail and Home, if pages have a `share`. */
  locate?: Route<{ fraction: number }, Place>;
  /** For the `find` attribute. */
  search?: Route<SearchQuery, SearchResults>;
  /** For excerpts, and for tool bodies that are longer than their preview. */
  text?: Route<Place & { offset: number; bulk: boolean; plain?: boolean }, Piece>;
  image?: Route<Place & { index: number }, Blob>;
  highlight?: Route<
    { language: string; text: string },
    { spans: [start: number, end: number, kind: TokenClass][] }
  >;
}

export type Theme = "system" | "light" | "dark";

/** Names a row for good. Without `sessionId`, it is in the element's `session`. */
export interface Key {
  sessionId?: string;
  objectId: string;
  rawStart: number;
}

/** The top row, and whether the view follows the transcript's end. */
export interface Position extends Required<Key> {
  followLatest: boolean;
}

export interface Bounds {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** What is on screen, in CSS pixels from the element's top left. */
export interface State {
  /** Whether the first page, or the reason for there being none, is shown. */
  ready: boolean;
  sessionId: string | null;
  followLatest: boolean;
  loading: boolean;
  error: string | null;
  /** The top row, and how far into it the view starts. */
  anchor: { objectId: string; rawStart: number; offset: number } | null;
  /** The visible rows, top first. */
  rows: {
    objectId: string;
    rawStart: number;
    rawEnd: number;
    role: Role;
    text: string;
    undone?: boolean;
    top: number;
    height: number;
  }[];
  /** The column of rows. */
  viewport: Bounds;
  /** The controls that are shown, by name. */
  controls: Record<string, Bounds>;
  stats: Record<string, number>;
}

/** It goes on to a backend's workspace unless it is cancelled. */
export interface CommandEvent<Detail> extends CustomEvent<Detail & { sessionId: string }> {
  /** Holds the command open. If the promise rejects, its message is shown and a draft stays. */
  waitUntil(promise: Promise<unknown>): void;
}

export interface RingsideViewerEventMap extends HTMLElementEventMap {
  /** The view has moved. It comes at rest, and about twice a second until then. */
  position: CustomEvent<Position>;
  /** The reader sent a prompt. */
  send: CommandEvent<Prompt>;
  /** The reader pressed Stop, changed the queue or answered a question. */
  steer: CommandEvent<Command>;
  /** The viewer could not start, or has stopped. */
  error: ErrorEvent;
}

export class RingsideViewer extends HTMLElement {
  /** The address under which `sessions/…` lies, such as `/api`. */
  backend: string | null;
  /** The transcript's id. */
  session: string;
  /** Whether there is a composer. */
  composer: boolean;
  /** Whether there is Find, which needs the `search` route. */
  find: boolean;
  theme: Theme;
  /** Makes every request to the backend, its stream included. Add headers or credentials here. */
  fetch: ((url: string, init: RequestInit & { headers: Headers }) => Promise<Response>) | undefined;
  /** Takes the place of `backend`. */
  source: Source | undefined;

  /** Puts a row at the top. */
  goTo(key: Key): void;
  /** Goes to the end, and follows it. */
  latest(): void;
  /** What is on screen, or `null` while no viewer runs. It causes no frame. */
  state(): State | null;
  /** Applies a change that the transcript's pages already show. */
  push(event: LiveEvent, sessionId?: string): void;

  addEventListener<Type extends keyof RingsideViewerEventMap>(
    type: Type,
    listener: (this: RingsideViewer, event: RingsideViewerEventMap[Type]) => unknown,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...parameters: Parameters<HTMLElement["addEventListener"]>): void;
  removeEventListener<Type extends keyof RingsideViewerEventMap>(
    type: Type,
    listener: (this: RingsideViewer, event: RingsideViewerEventMap[Type]) => unknown,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(...parameters: Parameters<HTMLElement["removeEventListener"]>): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "ringside-viewer": RingsideViewer;
  }
}
