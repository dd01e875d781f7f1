// The instruction side: one program, with the instructions of a line or a function marked.

import { showFrame } from "./chain.js";
import { data, NONE, placeName } from "./data.js";
import { byId, element, markText, withHeat } from "./dom.js";
import { counted, figure, hex, largest } from "./format.js";
import { cell, headingCell, VirtualList } from "./list.js";
import { queryAddress, withMatches } from "./matches.js";
import { atInstruction } from "./places.js";
import { framesOf, rowsOfMark } from "./program.js";
import { adjust, go, shownProgram, view } from "./view.js";

const INLINED_HINT =
  "The function that the compiler copied in here. INL04 is the fourth such call in its " +
  "compiled function. After › comes the library function that it calls";

const PLACE_WIDTHS = { least: 16, most: 24 };

let marked = new Set();

function columnsOf({ rows }, withLibrary) {
  const most = (key) => largest(rows, (row) => row[key] ?? 0);
  const figures = (title, hint, key) => {
    return { title, hint, kind: "figure", width: figure(most(key)).length, most: most(key) };
  };
  const textWidth = largest(rows, ({ text = "" }) => text.length);
  const fileWidth = largest(data.files, ({ library, name }) =>
    library && !withLibrary ? 0 : name.length,
  );
  const placeWidth = Math.max(PLACE_WIDTHS.least, Math.min(fileWidth + 5, PLACE_WIDTHS.most));
  return {
    address: { title: "Address", hint: "In bytes", kind: "number", width: 7 },
    ...(data.profile && { gas: figures("Gas", "Over all the times that it ran", "gas") }),
    ...((data.profile || data.coverage) && { count: figures("Runs", "Times run", "count") }),
    text: { title: "Instruction", hint: "", kind: "instruction", width: textWidth },
    place: {
      title: "From",
      hint: "Its file and line",
      kind: "where",
      width: placeWidth,
    },
    inlined: { title: "INL: inlined call", hint: INLINED_HINT, kind: "scope" },
  };
}

function shownColumns() {
  const program = shownProgram();
  program.columns ??= [false, true].map((library) => columnsOf(program, library));
  return program.columns[Number(view.library)];
}

// What a row prints of its innermost frame.
export function originOf(row, library) {
  const [frame] = framesOf(row, library);
  const own = frame?.scope?.label ? `${frame.scope.label} ${frame.scope.of.name}` : "";
  const folded = frame?.folded && !library ? `› ${frame.folded.name}` : "";
  const inlined = [own, folded, row.callee && `calls ${row.callee}`].filter(Boolean).join(" ");
  return { place: frame ? placeName(frame) : "", inlined };
}

const endOf = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

function codeRow(index) {
  const row = shownProgram().rows[index];
  if (row.heading)
    return element("div", "row heading", withMatches(element("span", "", row.heading.of.name)));
  const { address, gas, count, text, place, inlined } = shownColumns();
  const cells = [cell(address, hex(row.address))];
  if (row.address === queryAddress()) markText(cells[0], 0, Infinity, "match");
  if (gas)
    cells.push(row.gas ? withHeat(row.gas / gas.most, cell(gas, figure(row.gas))) : cell(gas));
  if (count) cells.push(cell(count, figure(row.count)));
  const origin = originOf(row, view.library);
  const texts = [
    cell(text, row.text),
    cell(place, endOf(origin.place, place.width)),
    cell(inlined, origin.inlined),
  ];
  const made = element("div", "row", ...cells, ...texts.map(withMatches));
  made.classList.toggle("current", index === view.row);
  made.classList.toggle("marked", marked.has(index));
  return made;
}

export const codeList = new VirtualList(byId("code"), codeRow);

// The first rows of the stretches of marked instructions.
const markStarts = () => [...marked].filter((index) => !marked.has(index - 1));

export function goToMark(backwards) {
  const starts = markStarts();
  const next = backwards
    ? (starts.findLast((index) => index < view.row) ?? starts.at(-1))
    : (starts.find((index) => index > view.row) ?? starts[0]);
  if (next !== undefined) go(atInstruction(view.program, next));
}

function markNote() {
  if (!view.mark) return "";
  const subject = view.mark.name || placeName(view.mark);
  if (!marked.size) return `No instruction comes from ${subject}`;
  const { length } = markStarts();
  const spread = length > 1 ? `, in ${figure(length)} places` : "";
  return `${counted(marked.size, "instruction")} from ${subject}${spread}`;
}

let markedFor = {};

export function drawCode(before) {
  const { program, mark } = view;
  if (markedFor.program !== program || markedFor.mark !== mark) {
    marked = new Set(mark ? rowsOfMark(shownProgram(), mark) : []);
    markedFor = { program, mark };
  }
  byId("marked").textContent = byId("marked").title = markNote();
  byId("marks").hidden = markStarts().length < 2;
  // A row under the mouse must not move away from it.
  const isFollowing = !view.pinned && before.program === program && before.tab === view.tab;
  const wanted = isFollowing && before.row !== NONE ? NONE : view.row;
  const headings = Object.values(shownColumns()).map(headingCell);
  codeList.show(program, shownProgram().rows.length, headings, wanted);
  const match = byId("code").querySelector(".current mark.match");
  if (view.match !== NONE) codeList.scrollSidewaysTo(match ? [match] : [], headings[0].offsetWidth);
}

// A heading stands for the instruction next to it.
export function instructionNear(index) {
  if (!shownProgram().rows[index].heading) return index;
  return index === view.row - 1 && index > 0 ? index - 1 : index + 1;
}

function follow(index) {
  if (!view.pinned && index !== view.row && shownProgram().rows[index]?.at)
    adjust({ ...atInstruction(view.program, index), pinned: false });
}

codeList.on("mousemove", follow);
codeList.on("click", (index) => {
  if (view.pinned && index === view.row) showFrame(view.level + 1);
  else go(atInstruction(view.program, shownProgram().rows[index].heading ? index + 1 : index));
});
byId("code").addEventListener("scroll", () => {
  const { first, pageLength } = codeList;
  if (view.row !== NONE && !codeList.shows(view.row))
    follow(view.row < first ? first : first + pageLength - 1);
});
byId("previous-mark").onclick = () => goToMark(true);
byId("next-mark").onclick = () => goToMark(false);
