// The coverage of each line, in words, and the places that the runs missed.

import { data } from "./data.js";
import { figure, shortened } from "./format.js";

// A count is {known, open}: `open` says that the compiler left too little to rule out more.
export const countText = ({ known, open }) =>
  open ? (known ? `≥${figure(known)}` : "?") : figure(known);
export const isMissed = ({ known, open }) => !known && !open;

const SUBJECT_LENGTH = 32;

function unpackLine([known, open, packedWays]) {
  const ways = packedWays.map(([known, open, subject, outcome]) => {
    return { known, open, subject: shortened(subject, SUBJECT_LENGTH), outcome };
  });
  let state = open ? "unknown" : "missed";
  if (known) state = ways.some(isMissed) ? "partial" : "covered";
  return { known, open, ways, state };
}

// Undefined for a line with no code.
export function coverageOf(file, line) {
  const packed = data.files[file].coverage?.lines[line];
  return packed && unpackLine(packed);
}

export function waysTaken({ ways }) {
  const isOpen = ways.some(({ known, open }) => open && !known);
  const taken = ways.filter(({ known }) => known).length;
  return ways.length ? `${isOpen ? "≥" : ""}${taken} of ${ways.length}` : "";
}

export function missText({ state, ways }) {
  if (state === "missed") return "not run";
  if (state !== "partial") return "";
  const missed = ways.filter(isMissed);
  return missed.map(({ subject, outcome }) => `\`${subject}\` never ${outcome}`).join("; ");
}

export function countsText(line) {
  if (line.state === "missed") return "never ran";
  if (line.state === "unknown") return "left too little code to tell whether it ran";
  const ways = line.ways.map((way, index) => {
    const isSame = way.subject === line.ways[index - 1]?.subject;
    return `${isSame ? ", " : `; \`${way.subject}\` `}${way.outcome} ${countText(way)}×`;
  });
  return `ran ${countText(line)}×${ways.join("")}`;
}

// Each is {file, line, last, text}. Lines that were not run are one miss while they follow each
// other within a function.
function missesIn({ coverage }, file) {
  const starts = new Set(coverage?.functions.map(([, line]) => line));
  const found = [];
  let stretch = null;
  for (const line of Object.keys(coverage?.lines ?? {}).map(Number)) {
    const counts = coverageOf(file, line);
    if (counts.state !== "missed" || starts.has(line)) stretch = null;
    const text =
      counts.state === "missed" && starts.has(line) ? "function never entered" : missText(counts);
    if (stretch) stretch.last = line;
    else if (text) found.push({ file, line, last: line, text });
    if (counts.state === "missed") stretch = found.at(-1);
  }
  return found;
}

function linesMissedIn(file) {
  const { hit, all } = data.files[file].coverage.totals.lines;
  return all - hit;
}

export const coveredFiles = (data.coverage?.files ?? []).toSorted(
  (a, b) => linesMissedIn(b) - linesMissedIn(a),
);
export const misses = coveredFiles.flatMap((file) => missesIn(data.files[file], file));

export const coveredFunctions = coveredFiles.flatMap((file) =>
  data.files[file].coverage.functions.map(([name, line, known, open]) => {
    return { name, file, line, known, open };
  }),
);
