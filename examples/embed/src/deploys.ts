/** A viewer with no backend: its rows are an array in the page. */

import type { Page, Row } from "ringside-viewer";
import { find } from "./dom";

const PAGE_ROWS = 100;
const rows: Row[] = [];

function addRow() {
  const index = rows.length;
  const release = `v2.${Math.floor(index / 2)}`;
  const [role, text] =
    index % 2
      ? (["assistant", `**${release}** is live.\n\n- [x] Canary\n- [x] All regions`] as const)
      : (["user", `Deploy ${release}`] as const);
  rows.push({ rawStart: index, rawEnd: index + 1, role, text });
}

/** The whole array is one object. */
function page(start: number, end: number): Page {
  const sourceRange = { start, end, totalRows: rows.length };
  return { objectId: "all", rows: rows.slice(start, end), sourceRange };
}

while (rows.length < 300) addRow();

export const deploys = find("#deploys", "ringside-viewer");
deploys.source = {
  title: "Deploys",
  page({ atRow, beforeRow = rows.length }) {
    const end = Math.min(atRow === undefined ? beforeRow : atRow + PAGE_ROWS, rows.length);
    return page(Math.min(atRow ?? Math.max(0, end - PAGE_ROWS), end), end);
  },
};

find("#deploys", "button", "add").onclick = () => {
  addRow();
  deploys.push({ type: "rows", page: page(rows.length - 1, rows.length) });
};

const toggle = find("#deploys", "button", "toggle");
toggle.onclick = () => {
  if (deploys.isConnected) deploys.remove();
  else find("#deploys", "footer").before(deploys);
  toggle.textContent = deploys.isConnected ? "Remove" : "Put back";
};
