// What a profile opens on: the costliest methods, functions and lines.

import { costsAt, dearestFirst, SELF_HINT, TOTAL_HINT } from "./costs.js";
import { data, lineText, NONE, placeName } from "./data.js";
import { element, withHeat } from "./dom.js";
import { figure, percent } from "./format.js";
import { atEntry, atFunction, atLine } from "./places.js";
import { coloured } from "./syntax.js";
import { figureColumn, link, section, table, textColumn } from "./table.js";
import { go } from "./view.js";

const FIRST_METHODS = 6;
const FIRST_ROWS = 14;

function gasColumns() {
  const { gas } = costsAt();
  const column = (title, hint, key) => {
    const show = (entry) => {
      const share = element("span", "share", percent(entry[key], gas));
      return element("span", "", figure(entry[key]), withHeat(entry[key] / gas, share));
    };
    return figureColumn(title, hint, (entry) => entry[key], show);
  };
  return [column("Self gas", SELF_HINT, "self"), column("Total gas", TOTAL_HINT, "total")];
}

function functionLink(entry) {
  if (entry.file === NONE) return entry.name;
  const place = element("span", "where", ` ${placeName(entry)}`);
  return element(
    "span",
    "",
    link(() => go(atFunction(entry)), entry.name),
    place,
  );
}

function lineLink(entry) {
  const place = link(() => go(atLine(entry)), placeName(entry));
  return element("span", "", place, element("code", "", coloured(lineText(entry))));
}

function methodLink({ name, method, program }) {
  return program === NONE ? name : link(() => go(atEntry(program, method)), name);
}

function methodTable(methods) {
  const gas = (title, hint, key) => figureColumn(title, hint, (method) => method[key]);
  const columns = [
    gas("Total gas", "Of all its calls, with the calls that it makes", "total"),
    gas("Calls", "", "calls"),
    gas("Failed", "Of those calls. Their gas counts too", "failed"),
    gas("Least", "Gas of its cheapest call", "least"),
    gas("Median", "Gas of its middle call", "median"),
    gas("Most", "Gas of its dearest call", "most"),
    textColumn("Method", ({ name }) => name, methodLink),
  ];
  return table(columns, methods, FIRST_METHODS);
}

export function profileSummary() {
  const { functions, lines } = costsAt();
  const { methods } = data.profile;
  const byFunction = textColumn(
    "Function",
    ({ name }) => name,
    (entry) => functionLink(entry),
  );
  const byLine = textColumn("Line", placeName, lineLink);
  const costliest = (column, entries) =>
    table([...gasColumns(), column], dearestFirst(entries), FIRST_ROWS);
  const note =
    "Self is the gas of a function's or line's own instructions, and total adds all that it " +
    "calls. Library code counts for your line that called it, unless Library depth is on. " +
    "<NAME entry> is the decoding of arguments and the choice of the method. " +
    "The stronger a figure's colour, the larger its share of all gas.";
  return [
    ...(methods.length ? [section("Costliest contract methods", methodTable(methods))] : []),
    element(
      "div",
      "beside",
      section("Costliest functions", costliest(byFunction, functions)),
      section("Costliest lines", costliest(byLine, lines)),
    ),
    element("p", "faint", note),
  ];
}
