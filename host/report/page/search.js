// Finds what the page prints: runs, functions, addresses, files, source and instructions.

import { originOf } from "./code.js";
import { costsAt } from "./costs.js";
import { coveredFunctions } from "./counts.js";
import { data, linesOf, NONE } from "./data.js";
import { byId } from "./dom.js";
import { figure } from "./format.js";
import { holdsMatch, queryAddress, queryPattern } from "./matches.js";
import { functionsOf } from "./pickers.js";
import { atFunction, atInstruction, atLine } from "./places.js";
import { programAt } from "./program.js";
import { adjust, go, view } from "./view.js";

// A result is a function that gives the change of the view that leads to it.

function findFunctions(has) {
  const compiled = data.programs.flatMap((_, index) => functionsOf(programAt(index)));
  const named = [...compiled, ...coveredFunctions].filter(({ name }) => has(name));
  const distinct = new Map(named.map((each) => [`${each.name} ${each.file} ${each.line}`, each]));
  const isLibrary = ({ file }) => Number(data.files[file].library);
  const rank = (a, b) => isLibrary(a) - isLibrary(b) || a.name.length - b.name.length;
  return [...distinct.values()].sort(rank).map((each) => () => atFunction(each));
}

// Methods, and the frames of a profile that are no function.
function findInProfile(has, library) {
  if (!data.profile) return [];
  const methods = data.profile.methods.filter(
    ({ name, method, program }) => has(name) && (program === NONE || !has(method)),
  );
  const frames = costsAt(library).functions.filter(({ name, file }) => file === NONE && has(name));
  return [...methods, ...frames].map(() => () => ({ tab: "summary" }));
}

// As in `money.sw:8` or `src/money.sw`.
function findPlaces() {
  const [, name, line = 1] = /^(.+\.sw)(?::(\d+))?(?::\d+)?$/.exec(view.query.trim()) ?? [];
  return data.files.flatMap((source, file) => {
    const isNamed = name && (source.name === name || `/${source.title}`.endsWith(`/${name}`));
    const place = { file, line: Number(line) };
    return isNamed && linesOf(file)[line - 1] ? [() => atLine(place)] : [];
  });
}

function findSource(has, library) {
  return data.files.flatMap((source, file) => {
    if ((source.library && !library && file !== view.file) || !has(source.text ?? "")) return [];
    return linesOf(file).flatMap(({ text }, index) =>
      has(text) ? [() => atLine({ file, line: index + 1 })] : [],
    );
  });
}

function findRows(matches) {
  return [...new Set([view.program, ...data.programs.keys()])].flatMap((program) =>
    programAt(program).rows.flatMap((row, index, rows) =>
      row.at && matches(row, rows[index - 1]) ? [() => atInstruction(program, index)] : [],
    ),
  );
}

const findRuns = (pattern) =>
  (data.runs ?? []).flatMap((whole, run) =>
    holdsMatch(whole, pattern) ? [() => ({ tab: "run", run })] : [],
  );

function findAll(library) {
  const pattern = queryPattern();
  if (!pattern) return [];
  const has = (text) => text.search(pattern) >= 0;
  const address = queryAddress();
  const byLabel = /^\s*inl\d/i.test(view.query);
  const hasLabel = (row) => has(originOf(row, library).inlined);
  return [
    ...findRuns(pattern),
    ...findRows((row) => row.address === address),
    ...findFunctions(has),
    ...findInProfile(has, library),
    ...findPlaces(),
    ...findSource(has, library),
    ...findRows(
      (row, last) =>
        has(row.text) || has(row.callee ?? "") || (byLabel && hasLabel(row) && !hasLabel(last)),
    ),
  ];
}

let search = { query: "", results: [], last: NONE };

function results() {
  const { query, library } = view;
  if (search.query !== query || search.library !== library)
    search = { query, library, results: findAll(library), last: NONE };
  return search.results;
}

export function goToMatch(step) {
  const { length } = results();
  if (!length) return;
  search.last =
    search.last === NONE && step < 0 ? length - 1 : (search.last + step + length) % length;
  const found = { ...search.results[search.last](), match: search.last };
  (found.tab === view.tab ? adjust : go)(found);
}

export const hasResults = () => results().length > 0;

function searchNote() {
  const { length } = results();
  if (view.match !== NONE) return `${figure(view.match + 1)} of ${figure(length)}`;
  if (length) return `${figure(length)} ${length === 1 ? "match" : "matches"}`;
  search.deeper ??= view.library ? 0 : findAll(true).length;
  return search.deeper ? `${figure(search.deeper)} at library depth` : "no match";
}

export function drawSearch() {
  if (byId("search").value !== view.query) byId("search").value = view.query;
  byId("matches").textContent = view.query.trim() ? searchNote() : "";
}

byId("search").oninput = ({ target }) => {
  adjust({ query: target.value });
  goToMatch(1);
};
