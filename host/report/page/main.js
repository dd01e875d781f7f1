// Starts the page, and draws the tab that the view names.

import { drawChain } from "./chain.js";
import { drawCode } from "./code.js";
import { costsAt, dearestFirst } from "./costs.js";
import { misses } from "./counts.js";
import { data, NONE } from "./data.js";
import { drawFlame } from "./flame.js";
import { followFragment } from "./fragment.js";
import { drawHeader, startHeader } from "./header.js";
import { focusTab, startKeys } from "./keys.js";
import { drawMisses } from "./misses.js";
import { drawPickers } from "./pickers.js";
import { atFrame, atFunction, atLine, atProgram } from "./places.js";
import { drawReport, leaveReport } from "./report.js";
import { drawSearch } from "./search.js";
import { drawSource } from "./source.js";
import { go, onChange, view } from "./view.js";

// Where the source opens if nothing has led there: on what the page was made to show.
function firstPlace() {
  if (data.focus) return atFunction(data.focus);
  const frame = data.runs?.[view.run].failures?.at(-1)?.frames[0];
  if (frame?.place) return atFrame(frame);
  const [line] = data.profile ? dearestFirst(costsAt().lines) : misses;
  return line ? atLine(line) : atProgram(0);
}

function withPlace(wanted) {
  return wanted.tab === "source" && wanted.file === NONE ? { ...wanted, ...firstPlace() } : wanted;
}

const openTab = (tab) => go(withPlace({ tab, file: view.file }));

function drawSides(before) {
  if (data.profile) drawFlame(before);
  drawMisses();
  drawPickers();
  drawChain();
  drawCode(before);
  drawSource(before);
}

function draw(before) {
  if (before.tab !== view.tab) leaveReport(before.tab);
  document.body.dataset.tab = view.tab;
  drawHeader();
  drawSearch();
  if (view.tab === "source") drawSides(before);
  else drawReport(before);
  const focused = document.activeElement;
  if (focused === document.body || !focused.offsetParent) focusTab();
}

document.body.dataset.kind = ["profile", "coverage", "runs"].find((kind) => data[kind]) ?? "code";
startHeader(openTab);
startKeys(openTab);
onChange(draw);
followFragment(withPlace);
