/** A transcript as a web app would usually show it: a virtual list that follows a stream. */

import { useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { VList, type VListHandle } from "virtua";
import { type Row, RowView } from "./row.tsx";

type Setup = { rows: Row[]; stream: string; token: string; splitsBlocks: boolean };

function Transcript({ rows: history, stream, token, splitsBlocks }: Setup) {
  const [rows, setRows] = useState(history);
  const list = useRef<VListHandle>(null);

  useEffect(() => {
    const source = new WebSocket(stream, ["ringside", token]);
    source.onopen = () => document.body.classList.add("listening");
    source.onmessage = ({ data }) => {
      const { type, text } = JSON.parse(data.match(/^data: (.*)/m)?.[1] ?? "{}");
      if (type === "delta") setRows((rows) => appended(rows, text));
    };
    return () => source.close();
  }, [stream, token]);

  useEffect(() => {
    list.current?.scrollToIndex(rows.length - 1, { align: "end" });
  }, [rows]);

  return (
    <VList ref={list} data={rows}>
      {(row, index) => <RowView key={index} {...{ row, index, splitsBlocks }} />}
    </VList>
  );
}

function appended(rows: Row[], text: string) {
  const last = rows[rows.length - 1];
  return rows.with(-1, { ...last, text: last.text + text });
}

const setup: Setup = await (await fetch("setup.json")).json();
createRoot(document.getElementsByTagName("main")[0]).render(<Transcript {...setup} />);
