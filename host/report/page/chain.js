// The frames of the selected instruction, out to its compiled function, and who calls that.

import { NONE, placeName } from "./data.js";
import { button, byId, element, withHint } from "./dom.js";
import { atInstruction } from "./places.js";
import { framesOf } from "./program.js";
import { adjust, go, shownFrames, shownProgram, view } from "./view.js";

// The chain ends at the compiled function. One step further are its callers, to choose from.
export function showFrame(level) {
  if (level >= shownFrames().length) byId("chain").querySelector(".caller")?.focus();
  else if (level >= 0) adjust(atInstruction(view.program, view.row, level));
}

function frameButton(className, frame, onClick) {
  const place = element("span", "where", placeName(frame));
  return button(className, onClick, `${frame.scope?.of.name ?? ""} `, place);
}

// One for each place in the source, the busiest first.
function callerButtons(root) {
  const { rows } = shownProgram();
  const buttons = new Map();
  for (const row of root.callers.toSorted((a, b) => rows[b].count - rows[a].count)) {
    const [frame] = framesOf(rows[row], view.library);
    const key = frame && `${frame.file}:${frame.line}`;
    if (!frame || buttons.has(key)) continue;
    buttons.set(
      key,
      frameButton("caller", frame, () => go(atInstruction(view.program, row))),
    );
  }
  return [...buttons.values()];
}

const words = (text) => element("span", "faint", text);

function chainParts() {
  if (view.row === NONE) return [words("Click an instruction, or a line of the source.")];
  const frames = shownFrames();
  if (!frames.length) return [words("The compiler gives no source for this instruction.")];
  const parts = frames.flatMap((frame, level) => {
    const made = frameButton("frame", frame, () => showFrame(level));
    made.setAttribute("aria-current", level === view.level);
    if (level === frames.length - 1) return [made];
    const label = `${frame.scope.label} is this call's number in its compiled function`;
    return [made, withHint(label, words("inlined into"))];
  });
  const root = shownProgram().rows[view.row].scope?.root;
  if (!root) return parts;
  if (frames.at(-1).scope !== root) parts.push(words(`inlined into ${root.of.name},`));
  const callers = callerButtons(root);
  return [
    ...parts,
    words(callers.length ? "called from" : "which no function here calls"),
    ...callers,
  ];
}

export function drawChain() {
  const chain = byId("chain");
  const hadFocus = chain.contains(document.activeElement);
  chain.replaceChildren(...chainParts());
  const current = chain.querySelector('[aria-current="true"]');
  current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus) byId("code").focus();
  byId("unpin").hidden = !view.pinned || view.row === NONE;
}

export const unpin = () => adjust({ pinned: false });

byId("unpin").onclick = unpin;
