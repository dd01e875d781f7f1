// Keeps the view in the URL's fragment, so that it can be linked and Back returns to it.

import { data, NONE } from "./data.js";
import { hex } from "./format.js";
import { programAt } from "./program.js";
import { adjust, FIRST_VIEW, hasSummary, onChange, view } from "./view.js";

// Merged functions share addresses, so an address may have several rows.
const rowsAt = (program, address) =>
  programAt(program).rows.flatMap((row, index) => (row.address === address ? [index] : []));

function fragmentOfView() {
  const fields = new URLSearchParams();
  const put = (name, isSet, value) => isSet && fields.append(name, value);
  const { file, line, program, row, mark } = view;
  put("view", view.tab !== FIRST_VIEW.tab, view.tab);
  put("run", view.run !== FIRST_VIEW.run, view.run + 1);
  put("depth", view.library !== FIRST_VIEW.library, view.library ? "library" : "application");
  if (file !== NONE) fields.append("source", `${data.files[file].title}:${line}`);
  put("program", program > 0, data.programs[program]?.name);
  if (row !== NONE && view.pinned) {
    const { address } = programAt(program).rows[row];
    const twin = rowsAt(program, address).indexOf(row);
    fields.append("at", hex(address));
    put("twin", twin > 0, twin);
    put("frame", view.level !== 0, view.level);
  }
  if (mark && mark.file !== NONE) {
    fields.append("mark", `${data.files[mark.file].title}:${mark.line}`);
    put("function", mark.name, mark.name);
  }
  for (const name of view.zoom) fields.append("zoom", name);
  put("search", view.query, view.query);
  return `#${fields}`.replaceAll("%2F", "/").replaceAll("%3A", ":");
}

function readPlace(text) {
  const [, title, line] = /^(.*):(\d{1,9})$/s.exec(text ?? "") ?? [];
  const file = data.files.findIndex((known) => known.title === title);
  return file === NONE ? null : { file, line: Number(line) };
}

// What this page does not have, as in a link to an older one, is left as it first was.
function viewOfFragment() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const number = (name) => Number.parseInt(fields.get(name), 10) || 0;
  const named = data.programs.findIndex(({ name }) => name === fields.get("program"));
  const program = Math.max(0, named);
  const rows = fields.has("at") ? rowsAt(program, Number(fields.get("at"))) : [];
  const row = rows[number("twin")] ?? NONE;
  const run = data.runs?.[number("run") - 1] ? number("run") - 1 : FIRST_VIEW.run;
  const has = {
    summary: hasSummary,
    runs: data.runs?.length > 1,
    run: run !== NONE,
    source: data.files.length > 0,
  };
  const mark = readPlace(fields.get("mark"));
  return {
    ...FIRST_VIEW,
    ...readPlace(fields.get("source")),
    tab: has[fields.get("view")] === true ? fields.get("view") : FIRST_VIEW.tab,
    run,
    library: fields.has("depth") ? fields.get("depth") === "library" : FIRST_VIEW.library,
    program,
    row,
    pinned: row !== NONE,
    level: number("frame"),
    mark: mark && { ...mark, name: fields.get("function") },
    zoom: fields.getAll("zoom"),
    query: fields.get("search") ?? "",
  };
}

// Browsers refuse more than a few changes of history a second, and a held key makes thirty.
const WRITE_DELAY_MS = 350;
let unwritten = null;

function writeUnwritten() {
  if (unwritten !== null) history.replaceState(null, "", unwritten);
  unwritten = null;
}

function remember(_before, isStep) {
  const fragment = fragmentOfView();
  if (!isStep) {
    if (unwritten === null) setTimeout(writeUnwritten, WRITE_DELAY_MS);
    unwritten = fragment;
    return;
  }
  writeUnwritten();
  if (fragment !== (location.hash || "#")) history.pushState(null, "", fragment);
}

// `complete` fills in what a view leaves open.
export function followFragment(complete) {
  const follow = () => adjust(complete(viewOfFragment()));
  follow();
  onChange(remember);
  addEventListener("popstate", follow);
}
