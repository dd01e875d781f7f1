// The bar at the top: the title, the tabs, the depth, the theme and help.

import { costsAt } from "./costs.js";
import { coveredShare } from "./coverage-summary.js";
import { data } from "./data.js";
import { button, byId } from "./dom.js";
import { counted, figure } from "./format.js";
import { atDepth } from "./places.js";
import { runsNoun } from "./run-list.js";
import { goToMatch, hasResults } from "./search.js";
import { go, hasSummary, view } from "./view.js";

function summaryText() {
  if (data.profile)
    return `${figure(costsAt().gas)} gas in ${counted(data.profile.instructions, "instruction")}`;
  if (data.coverage)
    return ["lines", "functions", "branches"]
      .map((kind) => `${kind} ${coveredShare(data.coverage.totals[kind])}`)
      .join(", ");
  if (data.runs)
    return data.runs.length > 1
      ? `${figure(data.failedRuns)} of ${figure(data.runs.length)} failed`
      : "";
  return counted(data.programs[0]?.instructions.length ?? 0, "instruction");
}

export const tabs = [
  hasSummary && { tab: "summary", title: "Summary" },
  data.runs?.length > 1 && { tab: "runs", title: runsNoun },
  data.runs && { tab: "run", title: "Details" },
  data.files.length && { tab: "source", title: data.profile ? "Flame graph and source" : "Source" },
].filter(Boolean);

export function setDepth(library) {
  const hadResults = hasResults();
  go(atDepth(library));
  if (!hadResults) goToMatch(1);
}

export function toggleTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

export function drawHeader() {
  tabs.forEach(({ tab }, index) => {
    byId("tabs").children[index].setAttribute("aria-current", tab === view.tab);
  });
  byId("depth").checked = view.library;
}

// `open` shows a tab.
export function startHeader(open) {
  document.title = `${data.title} · fueldbg`;
  byId("title").textContent = byId("title").title = data.title;
  byId("headline").textContent = byId("headline").title = summaryText();
  byId("tabs").append(...tabs.map(({ tab, title }) => button("", () => open(tab), title)));
  byId("tabs").hidden = tabs.length < 2;
  byId("depth").onchange = ({ target }) => setDepth(target.checked);
  byId("theme").onclick = toggleTheme;
  byId("open-help").onclick = () => byId("help").showModal();
  byId("close-help").onclick = () => byId("help").close();
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}
