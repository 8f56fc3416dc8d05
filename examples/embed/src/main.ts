import "ringside-viewer";
import type { Theme } from "ringside-viewer";
import { deploys } from "./deploys";
import { find } from "./dom";
import { onCall } from "./on-call";

const theme = find("header", "select");
theme.onchange = () => {
  document.documentElement.dataset.theme = theme.value;
  for (const viewer of [onCall, deploys]) viewer.theme = theme.value as Theme;
};
