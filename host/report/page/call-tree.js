// The calls of a run, each with what it did. A call leads to its method, and to where it was made.

import { NONE, placeName } from "./data.js";
import { element, withHeat, withHint } from "./dom.js";
import { fold, inPortions } from "./folds.js";
import { figure } from "./format.js";
import { holdsMatch, withMatches } from "./matches.js";
import { atEntry, atLine } from "./places.js";
import { link } from "./table.js";
import { go } from "./view.js";

const LINES_OPEN_AT_FIRST = 400;

export const placeLink = (place, where = () => atLine(place)) =>
  place ? link(() => go(where()), placeName(place)) : "";

// Text whose ids are shortened. A click shows it whole, and so does a match.
export function abridged({ text, whole = text }) {
  if (whole === text || (holdsMatch(whole) && !holdsMatch(text))) return whole;
  // No <button>, which would not wrap with the line.
  const made = Object.assign(element("span", "abridged", text), { role: "button", tabIndex: 0 });
  made.onclick = made.onkeydown = (event) => {
    if (event.type !== "click" && event.key !== "Enter") return;
    event.preventDefault();
    made.replaceWith(whole);
  };
  return withHint(`${whole}\n(click to show it whole)`, made);
}

export const callTitle = (call) => [call.package, call.entry].filter(Boolean).join("::");

const tag = (kind) => element("span", `tag ${kind}`, kind);

function callHeading(call, wholeGas) {
  const title = callTitle(call) || element("span", "faint", "with no source");
  const open = () => go(atEntry(call.program, call.entry));
  const text = element(
    "span",
    "what",
    element("b", "", call.program === NONE ? title : link(open, title)),
  );
  if (call.entry && call.kind !== "test")
    text.append("(", "text" in call ? abridged(call) : "…", ")");
  if (call.coins) text.append(` with ${call.coins} coins of `, abridged(call.asset));
  if (call.contract) text.append(element("span", "faint", " on ", abridged(call.contract)));
  const gas = element("span", "gas");
  if ("gas" in call) withHeat(call.gas / wholeGas, gas).append(figure(call.gas));
  return [tag(call.kind), withMatches(text), gas, element("span", "site", placeLink(call.site))];
}

function eventLine({ kind, text, whole }) {
  const untagged = (words) => (kind === "log" ? words.replace(/^log /, "") : words);
  const shown = abridged({ text: untagged(text), whole: untagged(whole ?? text) });
  return element("div", "line", tag(kind), withMatches(element("span", "what", shown)));
}

const standsOut = (line) => line.failed || line.kind === "failed" || holdsMatch(line);

// The way to a failure or a match is always open, and the rest until the page is long.
function callNode(call, tree) {
  const isOpen = tree.room > 0 || standsOut(call);
  tree.room -= call.inner.length;
  const make = (line) => ("program" in line ? callNode(line, tree) : eventLine(line));
  const children = () => [element("div", "inner", ...inPortions(call.inner, make, standsOut))];
  return fold(callHeading(call, tree.gas), isOpen, children);
}

// Puts each line into the last one of a lesser depth.
function nested(lines) {
  const open = [{ inner: [] }];
  for (const line of lines) {
    open[line.depth + 1] = { ...line, inner: [] };
    open[line.depth].inner.push(open[line.depth + 1]);
  }
  return open[0].inner;
}

export function callTree({ lines, gas }) {
  const tree = { gas, room: LINES_OPEN_AT_FIRST };
  const headings = element(
    "div",
    "line headings",
    element("span", "what", "Each call, and what it did"),
    withHint(
      "With that of the calls under it. The stronger its colour, the larger its share",
      element("span", "gas", "Gas"),
    ),
    element("span", "site", "Called at"),
  );
  return element("div", "tree", headings, ...nested(lines).map((call) => callNode(call, tree)));
}
