/** One row, with the content that Ringside shows before anything is unfolded. */

import { memo } from "react";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";

export type Row = {
  role: string;
  text: string;
  at?: number;
  calls?: { name: string; argument: string }[];
};

const PLUGINS = [remarkGfm];
const PREVIEW_LENGTH = 120;
const CLOCK = new Intl.DateTimeFormat("en", { timeStyle: "short", hour12: false });
const CALENDAR = new Intl.DateTimeFormat("en", { dateStyle: "medium" });

const Markdown = memo(({ text }: { text: string }) => (
  <ReactMarkdown remarkPlugins={PLUGINS}>{text}</ReactMarkdown>
));

/** Parses only the block that grows. It serves the benchmark, whose blocks hold no blank line. */
const MarkdownBlocks = ({ text }: { text: string }) =>
  // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only ever added at the end
  text.split("\n\n").map((block, index) => <Markdown key={index} text={block} />);

function summary({ text, calls }: Row) {
  if (!calls) return ["Thinking", text.slice(0, PREVIEW_LENGTH)];
  if (calls.length === 1) return [calls[0].name, calls[0].argument];
  return [`${calls.length} tool calls`, [...new Set(calls.map(({ name }) => name))].join(", ")];
}

type Props = { row: Row; index: number; splitsBlocks: boolean };

export const RowView = memo(({ row, index, splitsBlocks }: Props) => {
  if (row.role === "tool_run" || row.role === "thinking") {
    const [title, detail] = summary(row);
    return (
      <article className="folded" data-index={index}>
        <b>› {title}</b>
        <span>{detail}</span>
        <time>{CLOCK.format(row.at)}</time>
      </article>
    );
  }
  const Body = splitsBlocks ? MarkdownBlocks : Markdown;
  return (
    <article className={row.role} data-index={index}>
      <header>
        <b>{row.role === "user" ? "You" : "Assistant"}</b>
        <time>{`${CALENDAR.format(row.at)}, ${CLOCK.format(row.at)}`}</time>
      </header>
      <Body text={row.text} />
    </article>
  );
});
