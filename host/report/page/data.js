// What html.c wrote into the page, and the lines of its source files.

import { byId } from "./dom.js";

export const NONE = -1;
export const data = JSON.parse(byId("data").textContent);

// Links name files and programs, so no two may read alike.
function numberNamesakes(items, key) {
  const seen = new Map();
  for (const item of items) {
    const count = (seen.get(item[key]) ?? 0) + 1;
    seen.set(item[key], count);
    if (count > 1) item[key] += ` (${count})`;
  }
}
numberNamesakes(data.files, "title");
numberNamesakes(data.programs, "name");
data.runs?.sort((a, b) => a.number - b.number);

// Several of the user's packages have a main.sw.
const ownNames = data.files.filter(({ library }) => !library).map(({ name }) => name);
for (const file of data.files)
  if (!file.library && ownNames.indexOf(file.name) !== ownNames.lastIndexOf(file.name))
    file.name = file.title.replace(/(^|\/)src\//, "$1");

export const placeName = ({ file, line }) => `${data.files[file].name}:${line}`;

// Positions count bytes of UTF-8, and JavaScript counts units of UTF-16.
function splitLines(text) {
  const encoder = new TextEncoder();
  let next = 0;
  return text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => {
      const [start, bytes] = [next, encoder.encode(line)];
      next += bytes.length + 1;
      return { text: line.replace(/\r$/, ""), bytes, start };
    });
}

export function linesOf(file) {
  data.files[file].lines ??= splitLines(data.files[file].text ?? "");
  return data.files[file].lines;
}

export const lineText = ({ file, line }) => linesOf(file)[line - 1]?.text.trim() ?? "";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

// The index in the line's text of a byte of the file.
export const columnIn = (line, offset) =>
  decoder.decode(line.bytes.subarray(0, Math.max(0, offset - line.start))).length;
