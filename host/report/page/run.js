// One test or transaction: its failure, its calls, and what it changed.

import { callTree } from "./call-tree.js";
import { data } from "./data.js";
import { button, element } from "./dom.js";
import { failureSection } from "./failure.js";
import { figure } from "./format.js";
import { withMatches } from "./matches.js";
import { verdictBadge } from "./run-list.js";
import { section, table, textColumn } from "./table.js";
import { go, view } from "./view.js";

const FIRST_CHANGES = 100;

export function stepToRun(step) {
  if (data.runs[view.run + step]) go({ run: view.run + step });
}

function runHeading(run) {
  const heading = element(
    "div",
    "run-heading",
    verdictBadge(run),
    withMatches(element("h2", "", run.name)),
    withMatches(element("span", "faint fills", `${figure(run.gas)} gas; ${run.outcome}`)),
  );
  if (data.runs.length > 1)
    heading.append(
      `${figure(view.run + 1)} of ${figure(data.runs.length)}`,
      button("", () => stepToRun(-1), "Previous (←)"),
      button("", () => stepToRun(1), "Next (→)"),
    );
  return heading;
}

// A change is a list of texts, one under each title.
function changeSection(run, title, changes, titles) {
  const columns = titles.map((heading, index) => {
    return { ...textColumn(heading, (change) => change[index]), kind: "value" };
  });
  const list = changes.length ? table(columns, changes, FIRST_CHANGES) : run.unchanged;
  return section(title, list);
}

export function runReport() {
  const run = data.runs[view.run];
  const notes = run.notes.map((note) => withMatches(element("p", "", note)));
  return [
    runHeading(run),
    ...notes,
    ...run.failures.map((failure) => failureSection(failure, run.passed)),
    section("Calls", callTree(run)),
    changeSection(run, "Changes to storage", run.storage, ["Contract", "Field", "Before", "After"]),
    changeSection(run, "Changes to balances", run.balances, [
      "Holder",
      "Asset",
      "Change",
      "Before",
      "After",
    ]),
  ];
}
