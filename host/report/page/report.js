// The tabs that are tables and text. Each stays as it was left: scrolled, sorted and focused.

import { coverageSummary } from "./coverage-summary.js";
import { data } from "./data.js";
import { byId, element } from "./dom.js";
import { counted, figure } from "./format.js";
import { profileSummary } from "./profile-summary.js";
import { runReport } from "./run.js";
import { runList } from "./run-list.js";
import { view } from "./view.js";

function summary() {
  const parts = data.profile ? profileSummary() : coverageSummary();
  const failed = `${figure(data.failedRuns)} of ${counted(data.runCount, "run")} failed`;
  const note = element("p", "notice", `${failed}. A run counts up to its failure.`);
  return data.failedRuns ? [note, ...parts] : parts;
}

const report = byId("report");
const kept = {}; // by tab

export function drawReport(before) {
  const { tab } = view;
  const key = JSON.stringify([tab === "run" && view.run, view.library, view.query]);
  const isNew = kept[tab]?.key !== key;
  if (!isNew && before.tab === tab) return;
  if (isNew) kept[tab] = { key, top: 0, parts: { runs: runList, run: runReport, summary }[tab]() };
  const { parts, top, focused } = kept[tab];
  report.replaceChildren(...parts);
  report.scrollTop = top;
  if (isNew) report.querySelector("mark.match")?.scrollIntoView({ block: "center" });
  else focused?.focus({ preventScroll: true });
}

// Before the page changes to another tab.
export function leaveReport(tab) {
  const focused = report.contains(document.activeElement) ? document.activeElement : null;
  if (kept[tab]) Object.assign(kept[tab], { top: report.scrollTop, focused });
}
