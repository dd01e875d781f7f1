// Why a run failed, and its frames, each with its source and variables.

import { placeLink } from "./call-tree.js";
import { linesOf } from "./data.js";
import { element } from "./dom.js";
import { fold, inPortions } from "./folds.js";
import { hex } from "./format.js";
import { holdsMatch, withMatches } from "./matches.js";
import { atFrame } from "./places.js";
import { coloured } from "./syntax.js";
import { section } from "./table.js";

const LINES_AROUND = 3;

function excerpt({ file, line }) {
  const first = Math.max(1, line - LINES_AROUND);
  const lines = linesOf(file).slice(first - 1, line + LINES_AROUND);
  const rows = lines.map(({ text }, index) => {
    const number = element("span", "number", first + index);
    return element("div", first + index === line ? "here" : "", number, coloured(text));
  });
  return element("div", "excerpt", ...rows);
}

function variableList({ variables }) {
  if (!variables.length) return element("p", "faint", "No variables are known here.");
  const parts = variables.flatMap(([name, value]) => [
    withMatches(element("dt", "", name)),
    withMatches(element("dd", value.startsWith("<") ? "faint" : "", value)),
  ]);
  return element("dl", "variables", ...parts);
}

function frameNode(frame, number) {
  const summary = [
    element("span", "faint", `#${number}`),
    withMatches(element("b", "", frame.function)),
    frame.place ? placeLink(frame.place, () => atFrame(frame)) : `at ${hex(frame.offset)}`,
    element("span", "faint", frame.code),
  ];
  const details = () => [
    element(
      "div",
      "beside inner",
      frame.place ? excerpt(frame.place) : "No source",
      variableList(frame),
    ),
  ];
  return fold(summary, number === 0 || holdsMatch(frame), details);
}

export function failureSection({ reason, detail, frames }, isExpected) {
  const numbered = [...frames.keys()];
  return section(
    isExpected ? "The failure that the test expects" : "Failure",
    withMatches(element("p", `reason ${isExpected ? "" : "bad"}`, reason)),
    withMatches(element("pre", "", detail)),
    element(
      "div",
      "frames",
      ...inPortions(numbered, (number) => frameNode(frames[number], number)),
    ),
  );
}
