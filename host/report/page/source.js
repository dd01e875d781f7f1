// The source side: one file, with figures beside its lines and a range highlighted.

import { costOfLine, costsAt, SELF_HINT, TOTAL_HINT } from "./costs.js";
import { countsText, countText, coverageOf, misses, missText, waysTaken } from "./counts.js";
import { columnIn, data, linesOf, NONE } from "./data.js";
import { byId, element, markText, withHeat } from "./dom.js";
import { figure, largest, percent } from "./format.js";
import { cell, headingCell, VirtualList } from "./list.js";
import { withMatches } from "./matches.js";
import { atLine } from "./places.js";
import { coloured } from "./syntax.js";
import { go, shownFrames, view } from "./view.js";

let gutter = []; // the columns before the text; `fill` gives a line's cell
let range = null; // in bytes of the file

function gasColumn(title, hint, key) {
  const { gas } = costsAt();
  const column = { title, hint, kind: "figure", width: figure(gas).length };
  column.fill = (line) => {
    const cost = costOfLine(view.file, line)?.[key];
    return cost ? withHeat(cost / gas, cell(column, figure(cost))) : cell(column);
  };
  return column;
}

function coverageColumn(title, hint, textOf) {
  const { coverage } = data.files[view.file];
  const textAt = (line) => (coverage.lines[line] ? textOf(coverageOf(view.file, line)) : "");
  const width = largest(Object.keys(coverage.lines), (line) => textAt(line).length);
  const column = { title, hint, kind: "figure", width: Math.max(1, width) };
  column.fill = (line) => cell(column, textAt(line));
  return column;
}

function gutterColumns() {
  const width = `${linesOf(view.file).length}`.length;
  const number = { title: "Line", hint: "The line's number", kind: "number", width };
  number.fill = (line) => cell(number, line);
  if (data.profile)
    return [number, gasColumn("Total", TOTAL_HINT, "total"), gasColumn("Self", SELF_HINT, "self")];
  if (!data.files[view.file].coverage) return [number];
  return [
    number,
    coverageColumn("Runs", "The times that the line ran", countText),
    coverageColumn("Ways", "How many of the ways out of its choices were taken", waysTaken),
  ];
}

function sourceRow(index) {
  const line = linesOf(view.file)[index];
  const text = coloured(line.text);
  if (range) {
    const from = Math.max(columnIn(line, range.start), line.text.search(/\S/));
    markText(text, from, columnIn(line, range.end), "range");
  }
  const cells = element("span", "gutter", ...gutter.map(({ fill }) => fill(index + 1)));
  const row = element("div", "row", cells, withMatches(text));
  const counts = coverageOf(view.file, index + 1);
  if (counts) row.classList.add(counts.state);
  if (counts?.state === "partial") row.append(element("span", "missed-way", missText(counts)));
  row.classList.toggle("current", index + 1 === view.line);
  return row;
}

export const sourceList = new VirtualList(byId("source"), sourceRow);

function lineNote() {
  if (data.files[view.file].text === null) return "The debug object lacks this file's text";
  const counts = coverageOf(view.file, view.line);
  if (counts) return `Line ${view.line} ${countsText(counts)}`;
  if (!data.profile) return "";
  const declared = costsAt().functions.find(
    ({ file, line }) => file === view.file && line === view.line,
  );
  const cost = declared ?? costOfLine(view.file, view.line);
  if (!cost) return "";
  const total = `${figure(cost.total)} gas (${percent(cost.total, costsAt().gas)})`;
  return `${declared?.name ?? `Line ${view.line}`} costs ${total} with all that it calls, and ${figure(cost.self)} itself`;
}

export function drawSource(before) {
  const frame = shownFrames()[view.level];
  range = frame?.file === view.file && frame.line === view.line ? frame : null;
  if (!gutter.length || before.file !== view.file || before.tab !== view.tab)
    gutter = gutterColumns();
  byId("file").value = view.file;
  byId("line-note").textContent = byId("line-note").title = lineNote();
  byId("line-note").hidden = !data.profile && !data.coverage && !lineNote();

  const cells = element("span", "gutter", ...gutter.map(headingCell));
  const headings = [cells, element("span", "text", "Source")];
  sourceList.show(view.file, linesOf(view.file).length, headings, Math.max(0, view.line - 1));
  const marks = (kind) => byId("source").querySelectorAll(`.current mark.${kind}`);
  const shown = marks("match").length ? [marks("match")[0]] : marks("range");
  sourceList.scrollSidewaysTo(shown, cells.offsetWidth);
}

// Browsers differ on how rows become text, and drop the empty ones.
function copyLines(event) {
  if (getSelection().isCollapsed) return;
  const selected = getSelection().getRangeAt(0);
  const texts = [...sourceList.content.querySelectorAll(".text")];
  const lines = texts
    .filter((text) => selected.intersectsNode(text))
    .map((text) => {
      const part = new Range();
      part.selectNodeContents(text);
      const { startContainer, startOffset, endContainer, endOffset } = selected;
      if (text.contains(startContainer)) part.setStart(startContainer, startOffset);
      if (text.contains(endContainer)) part.setEnd(endContainer, endOffset);
      return part.toString();
    });
  event.clipboardData.setData("text/plain", lines.join("\n"));
  event.preventDefault();
}

export function goToFile(file) {
  const miss = misses.find((miss) => miss.file === file);
  go(miss ? atLine(miss) : { tab: "source", file, line: 0, level: NONE });
}

for (const library of [false, true]) {
  const group = element("optgroup", "");
  group.label = library ? "Library and generated code" : "Your code";
  const files = [...data.files.entries()].filter(([, file]) => file.library === library);
  files.sort(([, a], [, b]) => (a.title < b.title ? -1 : 1));
  for (const [index, { title }] of files) group.append(new Option(title, index));
  if (files.length) byId("file").append(group);
}
byId("file").onchange = ({ target }) => goToFile(Number(target.value));
byId("source").oncopy = copyLines;
sourceList.on("click", (index) => go(atLine({ file: view.file, line: index + 1 })));
