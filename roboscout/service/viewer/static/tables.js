// The parts that the report's sections are made of.

import { html } from "./dom.js";

export const section = (id, title, explanation, ...content) =>
  html("section", { id }, html("h2", {}, title), html("p", { class: "quiet" }, explanation), ...content);

/** The first cell of each row heads it. */
export function table(headings, rows) {
  const row = ([first, ...rest]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, first),
      rest.map((cell) => (cell?.tagName === "TD" ? cell : html("td", {}, cell))),
    );
  const head = html(
    "tr",
    {},
    headings.map((heading) => (heading ? html("th", { scope: "col" }, heading) : html("td", {}))),
  );
  return html("div", { class: "sheet" }, html("table", {}, html("thead", {}, head), html("tbody", {}, rows.map(row))));
}

export const bar = (share, colour) => html("span", { class: "bar", "--share": share, "--fill": colour });

export const secondsText = (seconds) =>
  seconds < 9.95 ? seconds.toFixed(1) : Math.round(seconds).toLocaleString("en");
