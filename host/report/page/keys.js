// The keyboard. page.html lists these keys in its help.

import { showFrame, unpin } from "./chain.js";
import { codeList, goToMark, instructionNear } from "./code.js";
import { data } from "./data.js";
import { byId } from "./dom.js";
import { toggleFlame, zoomOut } from "./flame.js";
import { setDepth, tabs, toggleTheme } from "./header.js";
import { goToMiss } from "./misses.js";
import { atInstruction, atLine } from "./places.js";
import { stepToRun } from "./run.js";
import { goToMatch } from "./search.js";
import { sourceList } from "./source.js";
import { adjust, view } from "./view.js";

function moveIn(target, key) {
  if (target === sourceList.pane) {
    const index = sourceList.target(key, view.line - 1);
    return index >= 0 && (() => adjust(atLine({ file: view.file, line: index + 1 })));
  }
  const index = codeList.length ? codeList.target(key, view.row) : undefined;
  return index >= 0 && (() => adjust(atInstruction(view.program, instructionNear(index))));
}

function sourceAction({ key, target, shiftKey }, letter) {
  const actions = {
    ArrowLeft: () => showFrame(view.level + 1),
    ArrowRight: () => showFrame(view.level - 1),
    Enter: !target.matches("button") && (() => showFrame(view.level + 1)),
    Escape: unpin,
    n: () => goToMark(shiftKey),
    z: data.profile && zoomOut,
    f: data.profile && toggleFlame,
  };
  return moveIn(target, key) || actions[letter];
}

function actionOf(event, open) {
  const { key, target, shiftKey } = event;
  if (target === byId("search"))
    return { Enter: () => goToMatch(shiftKey ? -1 : 1), Escape: () => focusTab() }[key];
  if (target.matches("select")) return null;
  const letter = key.length === 1 ? key.toLowerCase() : key;
  const anywhere = {
    "/": () => byId("search").select(),
    "?": () => byId("help").showModal(),
    l: () => setDepth(!view.library),
    t: toggleTheme,
    m: () => goToMiss(shiftKey),
    ...Object.fromEntries(tabs.map(({ tab }, index) => [index + 1, () => open(tab)])),
  };
  const inRun = { ArrowLeft: () => stepToRun(-1), ArrowRight: () => stepToRun(1) };
  if (view.tab === "run" && inRun[key]) return inRun[key];
  return anywhere[letter] ?? (view.tab === "source" && sourceAction(event, letter));
}

export function focusTab() {
  const side = data.coverage || !codeList.length ? sourceList : codeList;
  (view.tab === "source" ? side.pane : byId("report")).focus({ preventScroll: true });
}

// `open` shows a tab.
export function startKeys(open) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return;
    const action = actionOf(event, open);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
