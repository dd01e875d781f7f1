// One test or transaction: its failure, its calls, and what it changed.

import { abridged, callTree } from "./call-tree.js";
import { data } from "./data.js";
import { button, element } from "./dom.js";
import { failureSection } from "./failure.js";
import { figure } from "./format.js";
import { withMatches } from "./matches.js";
import { outcomeOf, verdictBadge } from "./run-list.js";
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
    withMatches(
      element("span", "faint fills", run.onNode ? "" : `${figure(run.gas)} gas; ${outcomeOf(run)}`),
    ),
  );
  if (data.runs.length > 1)
    heading.append(
      `${figure(view.run + 1)} of ${figure(data.runs.length)}`,
      button("", () => stepToRun(-1), "Previous (←)"),
      button("", () => stepToRun(1), "Next (→)"),
    );
  return heading;
}

function replayNotes({ block, heading, receipts, wasSent, difference, remarks }, isChanged) {
  const where = wasSent ? `In block ${block}.` : `Not sent; as it would run in block ${block}.`;
  const warning = `The receipts differ from the node's, so this may not be what happened there: ${difference}`;
  const match = receipts
    ? `${isChanged ? "Without the changes, its" : "Its"} receipts match the node's.`
    : "The node gave no receipts to compare with.";
  const check = difference ? element("p", "reason bad", warning) : match;
  return [
    element(
      "div",
      "card",
      withMatches(element("div", "", heading ?? where)),
      check,
      element("pre", "notes", remarks),
    ),
  ];
}

function noChangesText({ isUndone, isCut }) {
  if (isUndone) return "None: a run that fails is undone.";
  return isCut ? "Not known, as the tree of calls met a limit." : "None.";
}

// A change is a list of texts and ids, one under each title.
function changeSection(run, title, changes, titles) {
  const columns = titles.map((heading, index) => {
    const part = ({ [index]: own = "not known" }) =>
      typeof own === "string" ? { text: own } : own;
    const show = (change) => abridged(part(change));
    return { ...textColumn(heading, (change) => part(change).text, show), kind: "value" };
  });
  return section(
    title,
    changes.length ? table(columns, changes, FIRST_CHANGES) : noChangesText(run),
  );
}

export function runReport() {
  const run = data.runs[view.run];
  if (run.onNode) return [runHeading(run), withMatches(element("p", "reason", run.outcome))];
  return [
    runHeading(run),
    ...(run.replay ? replayNotes(run.replay, "comparison" in run) : []),
    withMatches(element("pre", "card reason", run.premises.trim())),
    run.comparison
      ? section("What the changes did", withMatches(element("pre", "", run.comparison)))
      : "",
    run.remark ? withMatches(element("p", "card reason bad", run.remark)) : "",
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
    run.notes.length
      ? section(
          "Notes and __dbg output",
          withMatches(element("pre", "notes", run.notes.join("\n"))),
        )
      : "",
  ];
}
