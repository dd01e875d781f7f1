// What coverage opens on: the files, the functions never entered, and every miss.

import { coveredFiles, coveredFunctions, isMissed, misses } from "./counts.js";
import { data, lineText, placeName } from "./data.js";
import { button, element, withHint } from "./dom.js";
import { figure } from "./format.js";
import { atFunction, atLine } from "./places.js";
import { goToFile } from "./source.js";
import { coloured } from "./syntax.js";
import { figureColumn, link, section, table, textColumn } from "./table.js";
import { go } from "./view.js";

const FIRST_FILES = 8;
const FIRST_MISSES = 12;

// Rounded down, so that only whole coverage reads 100%.
export const coveredShare = ({ hit, all }) =>
  all ? `${(Math.floor((1000 * hit) / all) / 10).toFixed(1)}%` : "none";

function fractionCell(fraction) {
  const { hit, unknown, all } = fraction;
  if (!all) return element("span", "faint", "none");
  const bar = element("span", "meter");
  bar.style.setProperty("--hit", `${(100 * hit) / all}%`);
  bar.style.setProperty("--open", `${(100 * (hit + unknown)) / all}%`);
  const hint = `${figure(all - hit - unknown)} missed, and ${figure(unknown)} not known`;
  const share = element("span", "share", coveredShare(fraction));
  return withHint(hint, element("span", "", `${figure(hit)} of ${figure(all)}`, share, bar));
}

function fileTable() {
  const totalsOf = (file) => data.files[file].coverage.totals;
  const missed = ({ hit, all }) => all - hit;
  const column = (title, key) => {
    const order = (file) => missed(totalsOf(file)[key]);
    const hint = "Sorts by how many were missed";
    return figureColumn(title, hint, order, (file) => fractionCell(totalsOf(file)[key]));
  };
  const titleOf = (file) => data.files[file].title;
  const columns = [
    textColumn("File", titleOf, (file) => link(() => goToFile(file), titleOf(file))),
    column("Lines run", "lines"),
    column("Functions entered", "functions"),
    column("Branch ways taken", "branches"),
  ];
  return table(columns, coveredFiles, FIRST_FILES);
}

function neverEntered() {
  const functions = coveredFunctions.filter(isMissed);
  const name = (entry) => link(() => go(atFunction(entry)), entry.name);
  const columns = [
    textColumn("Function", (entry) => entry.name, name),
    { ...textColumn("At", placeName), kind: "whole" },
  ];
  const list = functions.length ? table(columns, functions, FIRST_MISSES) : "There are none.";
  return section(`Functions never entered: ${figure(functions.length)}`, list);
}

function missList() {
  const title = `Misses: ${figure(misses.length)}`;
  if (!misses.length) return section(title, "No line or way is known to have been missed.");
  const place = (miss) => {
    const text = placeName(miss) + (miss.last > miss.line ? `–${miss.last}` : "");
    return link(() => go(atLine(miss)), text);
  };
  const columns = [
    { ...textColumn("At", placeName, place), kind: "whole" },
    textColumn("What was missed", ({ text }) => text),
    textColumn("Source", lineText, (miss) => element("code", "", coloured(lineText(miss)))),
  ];
  const list = section(title, table(columns, misses, FIRST_MISSES));
  list.firstChild.append(button("", () => go(atLine(misses[0])), "Go from miss to miss (M)"));
  return list;
}

function fileSection() {
  const files = section("Files, those with most lines missed first", fileTable());
  const swatch = (kind, words) => [element("i", `swatch ${kind}`), words];
  const legend = [swatch("good", "ran"), swatch("open", "not known"), swatch("bad", "missed")];
  files.firstChild.append(element("span", "legend", ...legend.flat()));
  const { lines, functions, branches } = data.coverage.totals;
  const totals = [lines, functions, branches].map((all) =>
    element("td", "figure", fractionCell(all)),
  );
  const row = element("tr", "", element("td", "", "All files"), ...totals);
  files.querySelector("table").append(element("tfoot", "", row));
  return files;
}

export const coverageSummary = () => [
  fileSection(),
  element("div", "beside uneven", neverEntered(), missList()),
];
