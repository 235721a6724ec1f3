import { h } from "../dom.js";

// Strokes on a 20 by 20 grid.
const PATHS = {
  add: "M10 4v12M4 10h12",
  alert: "M10 3 2.5 16.5h15zM10 8.5v3.5M10 14.3v.1",
  check: "m4.5 10.5 3.5 3.5 7.5-8",
  clip: "m15.5 9.5-5.7 5.7a3.5 3.5 0 0 1-5-5l6.2-6.2a2.3 2.3 0 0 1 3.3 3.3l-6 6a1.1 1.1 0 0 1-1.6-1.6L12 6.4",
  close: "m5 5 10 10M15 5 5 15",
  copy: "M7 7h9.5v9.5H7zM13 4.5v-1H3.5V13h1",
  down: "M10 4v12M5 11l5 5 5-5",
  download: "M10 3v10M6 9l4 4 4-4M4 16.5h12",
  info: "M10 2.5a7.5 7.5 0 1 0 .01 0M10 9.5v4M10 6.7v.1",
  insert: "M16 4.5v7H5M8.5 8 5 11.5 8.5 15",
  logo: "M7.5 4a5.5 5.5 0 1 0 .01 0M16.5 11a2.2 2.2 0 1 0 .01 0",
  menu: "M3 5.5h14M3 10h14M3 14.5h14",
  pencil: "m4 16 .8-3.5L13.3 4 16 6.7l-8.5 8.5z",
  search: "M9 3.5a5.5 5.5 0 1 0 .01 0M13 13l4 4",
  settings: "M3 6h7M14 6h3M3 14h3M10 14h7M12 4a2 2 0 1 0 .01 0M8 12a2 2 0 1 0 .01 0",
  shield: "M10 2.5 4 5v5c0 3.5 2.5 6 6 7.5 3.5-1.5 6-4 6-7.5V5z",
  split: "M3 4h14v12H3zM10 4v12",
  stop: "M6 6h8v8H6z",
  trash: "M4 6h12M8 6V3.5h4V6M5.5 6l.7 10.5h7.6L14.5 6",
  up: "M10 16V4M5 9l5-5 5 5",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return h(
    "svg.icon",
    { class: name === "stop" && "solid", viewBox: "0 0 20 20", "aria-hidden": true },
    h("path", { d: PATHS[name] }),
  );
}
