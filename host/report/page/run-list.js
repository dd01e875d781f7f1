// The tests or transactions of a page that has several, the failed ones first.

import { callTitle } from "./call-tree.js";
import { data, NONE } from "./data.js";
import { element } from "./dom.js";
import { figure } from "./format.js";
import { figureColumn, link, section, table, textColumn } from "./table.js";
import { go } from "./view.js";

const FIRST_FAILED = 8;
const FIRST_RUNS = 100;

const allAre = (kind) => data.runs?.every((run) => run[kind]);
export const runsNoun =
  (allAre("isTest") && "Tests") || (allAre("isCall") && "Calls") || "Transactions";

function verdictOf({ isTest, passed, onNode, replay }) {
  if (onNode) return `${onNode} on the node`;
  if (replay?.difference) return "unlike the node";
  if (!passed) return "failed";
  return isTest ? "passed" : "succeeded";
}

// What a test returns says nothing, and nor does the script that an SDK wraps a call in.
export function outcomeOf({ passed, outcome, isTest, lines = [] }) {
  if (!passed) return outcome;
  if (isTest)
    return outcome.startsWith("failed:")
      ? outcome.replace("failed", "failed as it should")
      : "returned";
  const isWrapper = lines.find(({ kind }) => kind === "script")?.program === NONE;
  const result =
    isWrapper && lines.findLast(({ depth, kind }) => depth === 2 && kind === "returned");
  return result ? `returned ${result.text}` : outcome;
}

export const verdictBadge = (run) =>
  element(
    "span",
    `badge ${run.passed && !run.replay?.difference ? "good" : "bad"}`,
    verdictOf(run),
  );

function methodsOf({ lines = [] }) {
  const called = lines.filter(({ depth, kind }) => depth === 1 && kind === "call");
  return [...new Set(called.map(callTitle))].join(", ");
}

// The paths of Rust's tests would fill the column with what they share.
const withoutOuterModules = (name) => name.replace(/^(\w+::)+(?=\w+::\w+)/, "…");

function runTable(numbers, firstCount) {
  const of = (read) => (number) => read(data.runs[number]);
  const open = (run) =>
    link(() => go({ tab: "run", run }), withoutOuterModules(data.runs[run].name));
  const columns = [
    figureColumn(
      "Number",
      "",
      (number) => -number,
      (number) => figure(number + 1),
    ),
    { ...textColumn("Result", of(verdictOf), of(verdictBadge)), kind: "whole" },
    figureColumn(
      "Gas",
      "",
      of(({ gas = 0 }) => gas),
      of(({ gas }) => (gas === undefined ? "" : figure(gas))),
    ),
    textColumn(
      "Name",
      of(({ name }) => name),
      open,
    ),
    textColumn("Calls", of(methodsOf)),
    textColumn("How it ended", of(outcomeOf)),
  ];
  return table(columns, numbers, firstCount);
}

export function runList() {
  const all = [...data.runs.keys()];
  const failed = all.filter((number) => !data.runs[number].passed);
  const whole = section(
    `All ${runsNoun.toLowerCase()}: ${figure(all.length)}`,
    runTable(all, FIRST_RUNS),
  );
  if (!failed.length || failed.length === all.length) return [whole];
  return [section(`Failed: ${figure(failed.length)}`, runTable(failed, FIRST_FAILED)), whole];
}
