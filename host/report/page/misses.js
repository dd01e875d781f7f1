// Going from miss to miss in the source.

import { coveredFiles, misses } from "./counts.js";
import { NONE } from "./data.js";
import { byId } from "./dom.js";
import { figure } from "./format.js";
import { atLine } from "./places.js";
import { go, view } from "./view.js";

// Negative if the miss lies before the line that is shown, and 0 if it holds that line.
function sideOf({ file, line, last }) {
  if (file !== view.file) return coveredFiles.indexOf(file) - coveredFiles.indexOf(view.file);
  return line > view.line ? 1 : Math.min(0, last - view.line);
}

export function goToMiss(backwards) {
  const next = backwards
    ? (misses.findLast((miss) => sideOf(miss) < 0) ?? misses.at(-1))
    : (misses.find((miss) => sideOf(miss) > 0) ?? misses[0]);
  if (next) go(atLine(next));
}

export function drawMisses() {
  const index = misses.findIndex((miss) => sideOf(miss) === 0);
  const all = figure(misses.length);
  byId("misses").hidden = !misses.length;
  byId("miss-number").textContent =
    index === NONE ? `Misses: ${all}` : `Miss ${figure(index + 1)} of ${all}`;
}

byId("previous-miss").onclick = () => goToMiss(true);
byId("next-miss").onclick = () => goToMiss(false);
