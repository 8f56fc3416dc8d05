// The page protocol. Times are milliseconds since the Unix epoch, and lengths are bytes of UTF-8.

export type Role =
  "user" | "assistant" | "thinking" | "tool_run" | "error" | "skill_attached" | "system";

/** One thing to read. It stands for the raw rows `rawStart..rawEnd` of its page's object. */
export interface Row {
  rawStart: number;
  rawEnd: number;
  role: Role;
  /** Markdown, but a prompt is as it was typed. */
  text: string;
  at?: number;
  /** A few words shown beside the role. */
  label?: string;
  /** Whether it is a reply that follows another in the same turn, and so needs no header. */
  continues?: boolean;
  /** Whether `text` is only the start of `totalBytes`. */
  excerpt?: boolean;
  totalBytes?: number;
  /** The calls of a `tool_run`. */
  calls?: ToolCall[];
  images?: ImageRef[];
  /** Whether a rewind took it back. */
  undone?: boolean;
}

export interface ToolCall {
  name: string;
  /** The main argument on one line. */
  argument: string;
  /** What the call is for. */
  purpose?: string;
  status: "done" | "failed" | "refused" | "unanswered";
  exitCode?: number;
  /** What it changes in a file, if it is an edit. */
  lines?: { added: number; removed: number };
  input?: ToolBody;
  output?: ToolBody;
  images?: ImageRef[];
  /** The id of a transcript that the call started. */
  subagent?: string;
  /** The transcripts of a call that started several. */
  agents?: { id: string; title: string }[];
}

/** The start of a call's input or output, which is the text of the raw row `row`. */
export interface ToolBody {
  row: number;
  kind: "terminal" | "code" | "diff" | "markdown";
  language?: string;
  preview: string;
  totalBytes: number;
}

export interface ImageRef {
  row: number;
  index: number;
  size?: [width: number, height: number];
}

/** Without `objectId` it means the newest object, and without a row the object's last page. */
export interface PageQuery {
  objectId?: string;
  beforeRow?: number;
  atRow?: number;
}

/** The rows of one range of one object: at most 512 raw rows, and 2 MiB. */
export interface Page {
  objectId: string;
  rows: Row[];
  sourceRange: { start: number; end: number; totalRows: number };
  prevObjectId?: string | null;
  nextObjectId?: string | null;
  /** Where the whole object lies in the transcript, from 0 to 1. It needs `locate`. */
  share?: { start: number; end: number };
  /** Whether neighbouring objects may hold the same rows. */
  mayRepeat?: boolean;
  /** `sourceRange.start`, unless that is 0. */
  nextBeforeRow?: number;
  /** On the last page: comes back as the `cursor` of a backend's stream. */
  streamCursor?: string;
  /** Always 1. */
  version?: number;
  /** Always false. */
  historyComplete?: boolean;
  /** Always true. */
  incomplete?: boolean;
}

/** A raw row. */
export interface Place {
  objectId: string;
  row: number;
}

export interface SearchQuery {
  q: string;
  regex: boolean;
  matchCase: boolean;
  /** With `row`, the reader's place. A search may ignore it, and start at the end. */
  objectId?: string;
  row?: number;
  /** Whether to search from that place to the end, and not to the start. */
  forward?: boolean;
  cursor?: string;
}

export interface SearchResults {
  /** Newest first. A `position`, from 0 to 1, marks a hit on the rail. */
  hits: (Place & { offset?: number; length?: number; snippet: string; position?: number })[];
  cursor?: string;
  progress?: number;
  /** Whether the search started at the query's place. */
  placed?: boolean;
}

/** The bytes `start..end` of a raw row's text. */
export interface Piece {
  text: string;
  start: number;
  end: number;
  totalBytes: number;
}

export type TokenClass =
  | "comment"
  | "keyword"
  | "string"
  | "constant"
  | "function"
  | "type"
  | "property"
  | "inserted"
  | "deleted"
  | "plain";

export interface Prompt {
  /** The same when a draft is sent again, so that a repeat can be dropped. */
  id: string;
  text: string;
  /** The agent's name. */
  target?: string;
  /** Pasted images as `data:` addresses, if the agent's `abilities` say that it takes them. */
  images?: string[];
}

/** A setting's value, or a command. */
export interface Offer {
  id: string;
  name: string;
  /** What it is for, on one line. */
  about?: string;
}

/** What the composer shows. */
export interface Status {
  agents?: {
    name: string;
    state: "connecting" | "idle" | "working" | "down";
    problem?: string;
    /** The folder that it works in. */
    folder?: string;
    /** The mode that its next turn runs in, such as `plan`. */
    mode?: string;
    /** What the command `set` can change, such as `mode` and `model`. */
    settings?: { id: string; name: string; current: string; values: Offer[] }[];
    /** What it takes besides text. Only Ringside's own page has a microphone. */
    abilities?: { commands?: Offer[]; images?: boolean; voice?: boolean };
  }[];
  queue?: Prompt[];
  paused?: boolean;
  asks?: {
    id: string;
    agent: string;
    title: string;
    /** All that it is about: a whole command, or a file's path and its diff. */
    detail?: string;
    /** `diff` if the detail holds one. */
    kind?: "terminal" | "diff" | "markdown" | "code";
    choices: {
      id: string;
      label: string;
      /** What it allows beyond this one request, in a sentence. */
      grants?: string;
      /** Whether it allows nothing, and so may be chosen before all of the request has been read. */
      declines?: boolean;
    }[];
    /** Whether the command `reply` can answer it in the reader's own words. */
    takesText?: boolean;
  }[];
  /** How many further questions wait behind those. */
  moreAsks?: number;
  /** Why a queued prompt would not go even if it were next, by the prompt's id. */
  obstacles?: Record<string, string>;
  /** The prompt that was removed last, for as long as it can be restored. */
  removed?: Prompt;
  /** Whether the commands `hold` and `release` are understood. */
  canHold?: boolean;
  /** Why the workspace cannot be steered from here, or is not being saved. */
  problem?: string;
}

/** What the reader can do about a `Status`. */
export type Command =
  | { command: "stop" | "pause" | "resume" }
  | { command: "promote" | "remove" | "restore" | "hold" | "release"; id: string }
  | { command: "edit" | "reply"; id: string; text: string }
  | { command: "set"; target?: string; setting: string; value: string }
  | { command: "answer"; id: string; choice: string };

export type LiveEvent =
  /** The transcript's last page, to start again from. */
  | { type: "snapshot"; page: Page }
  /** Rows that replace those of their `sourceRange`, or follow the last one. */
  | { type: "rows"; page: Page }
  /** More text for a row, which was `offset` bytes long before. */
  | { type: "delta"; objectId: string; rawStart: number; offset: number; text: string }
  /** All the rows that rewinds have taken back, for the pages that were read before. */
  | { type: "undone"; spans: { objectId: string; start: number; end: number }[] }
  | ({ type: "status" } & Status);
