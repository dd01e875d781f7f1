// What the page shows, as one object. Every pane draws itself from it, so none can disagree.

import { data, NONE } from "./data.js";
import { framesOf, programAt } from "./program.js";

export const hasSummary = Boolean(data.profile || data.coverage);

function firstTab() {
  if (hasSummary) return "summary";
  if (data.runs) return data.runs.length === 1 ? "run" : "runs";
  return "source";
}

export const FIRST_VIEW = {
  tab: firstTab(),
  run: data.runs
    ? Math.max(
        0,
        data.runs.findIndex(({ passed }) => !passed),
      )
    : NONE,
  library: data.libraryDepth,
  file: NONE,
  line: 0,
  program: 0,
  row: NONE, // the selected instruction
  level: 0, // its frame that the source shows, or NONE
  pinned: false, // until then the selection follows the mouse
  mark: null, // the line or function whose instructions are marked
  zoom: [], // the names down to the flame graph's widest box
  query: "",
  match: NONE, // the search result that led here
};

export const view = { ...FIRST_VIEW };

const observers = [];

// `observe` gets the view as it was, and whether the change is a step that Back should undo.
export const onChange = (observe) => observers.push(observe);

function change(changes, isStep) {
  const before = { ...view };
  Object.assign(view, { match: NONE }, changes);
  for (const observe of observers) observe(before, isStep);
}

export const go = (changes) => change(changes, true);
export const adjust = (changes) => change(changes, false);

export const shownProgram = () => programAt(view.program);
export const shownFrames = () => framesOf(shownProgram().rows[view.row], view.library);
