// Tables whose headings sort them, and that start with their first rows.

import { button, element, withHint } from "./dom.js";
import { figure } from "./format.js";
import { holdsMatch, withMatches } from "./matches.js";

const MORE_ROWS = 500;

export const link = (onClick, ...children) => button("link", onClick, ...children);

export function section(title, ...children) {
  return element("section", "card", element("h2", "", title), ...children);
}

// A column is {title, hint, kind, show, order}. `show` gives a row's cell, and `order` what it is
// sorted by: numbers from the largest down, and text from A.
export const textColumn = (title, order, show = order) => ({ title, kind: "name", order, show });

export const figureColumn = (title, hint, order, show = (row) => figure(order(row))) => {
  return { title, hint, kind: "figure", order, show };
};

function sortedBy({ order }, rows) {
  return rows.toSorted((left, right) => {
    const [a, b] = [order(left), order(right)];
    return typeof a === "string" ? a.localeCompare(b) : b - a;
  });
}

function tableRow(columns, row) {
  const cells = columns.map(({ kind, show }) => {
    const made = element("td", kind, show(row));
    return kind === "figure" ? made : withHint(made.textContent, withMatches(made));
  });
  return element("tr", "", ...cells);
}

export function table(columns, allRows, firstCount = Infinity) {
  // A match is not to hide behind "Show more".
  const matched = allRows.findIndex((row) => holdsMatch(row.name));
  let [rows, count] = [allRows, Math.max(firstCount, matched + 1)];
  const body = element("tbody", "");
  const more = link(() => {
    const firstNew = count;
    count += MORE_ROWS;
    drawRows();
    body.children[firstNew].querySelector("button")?.focus();
  });
  function drawRows() {
    body.replaceChildren(...rows.slice(0, count).map((row) => tableRow(columns, row)));
    more.hidden = rows.length <= count;
    if (!more.hidden)
      more.textContent = `Show ${figure(Math.min(MORE_ROWS, rows.length - count))} more`;
  }
  const nameCount = columns.filter(({ kind }) => kind === "name").length;
  const headings = columns.map((column) => {
    const heading = withHint(column.hint ?? "", element("th", column.kind));
    const sort = () => {
      const isAgain = heading.classList.contains("sorted");
      for (const other of headings) other.classList.toggle("sorted", other === heading);
      rows = isAgain ? rows.toReversed() : sortedBy(column, allRows);
      drawRows();
    };
    if (column.kind === "name") heading.style.width = `${(100 - columns.length) / nameCount}%`;
    heading.append(column.order ? button("", sort, column.title) : column.title);
    return heading;
  });
  drawRows();
  const head = element("thead", "", element("tr", "", ...headings));
  return element("div", "table", element("table", "", head, body), more);
}
