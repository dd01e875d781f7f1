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

const tag = (kind) => element("span", `tag ${kind}`, kind);

function callHeading(call, wholeGas) {
  const title =
    call.program === NONE
      ? call.title
      : link(() => go(atEntry(call.program, call.entry)), call.title);
  const given = (call.arguments ?? []).flatMap(([name, value], index) => [
    element("span", "faint", `${index ? ", " : ""}${name}: `),
    value,
  ]);
  const text = element("span", "what", element("b", "", title));
  if (call.entry) text.append("(", ...(call.arguments ? given : ["…"]), ")");
  if (call.coins) text.append(element("span", "coins", ` with ${call.coins}`));
  if (call.contract)
    text.append(withHint(call.contract, element("span", "faint", ` on ${call.contractName}`)));
  const gas = element("span", "gas");
  if (call.gas !== null) withHeat(call.gas / wholeGas, gas).append(figure(call.gas));
  return [tag(call.kind), withMatches(text), gas, element("span", "site", placeLink(call.site))];
}

const eventLine = ({ kind, text, site }) =>
  element(
    "div",
    "line",
    tag(kind),
    withMatches(element("span", "what", text)),
    element("span", "site", placeLink(site)),
  );

const stands = (event) => event.call?.failed || event.kind === "failed" || holdsMatch(event);

// The way to a failure or a match is always open, and the rest until the page is long.
function callNode(call, tree) {
  const isOpen = tree.room > 0 || call.failed || holdsMatch(call.events);
  tree.room -= call.events.length;
  const make = (event) => (event.call ? callNode(event.call, tree) : eventLine(event));
  const children = () => [element("div", "inner", ...inPortions(call.events, make, stands))];
  return fold(callHeading(call, tree.gas), isOpen, children);
}

export function callTree({ calls, gas }) {
  const tree = { gas, room: LINES_OPEN_AT_FIRST };
  const headings = element(
    "div",
    "line headings",
    element("span", "what", "Calls, and what each did"),
    withHint("With that of the calls under it", element("span", "gas", "Gas")),
    element("span", "site", "At"),
  );
  return element("div", "tree", headings, ...calls.map((call) => callNode(call, tree)));
}
