// The changes of the view that lead to an instruction, a frame, a line or a function.

import { data, NONE } from "./data.js";
import { framesOf, programAt, rowsOfMark } from "./program.js";
import { view } from "./view.js";

export function atInstruction(program, row, level = 0, library = view.library) {
  const frame = framesOf(programAt(program).rows[row], library)[level];
  return {
    tab: "source",
    program,
    row,
    level: frame ? level : NONE,
    pinned: true,
    ...(frame && { file: frame.file, line: frame.line }),
    ...(program !== view.program && { mark: null }),
  };
}

// In the preferred program, unless only another has code for the mark, or ran it.
function firstMarked(mark, preferred) {
  let unrun = null;
  for (const program of new Set([preferred, ...data.programs.keys()])) {
    const { rows } = programAt(program);
    const marked = rowsOfMark(programAt(program), mark);
    const ran = marked.find((row) => rows[row].count);
    if (ran !== undefined) return { program, row: ran };
    if (marked.length) unrun ??= { program, row: marked[0] };
  }
  return unrun ?? { program: preferred, row: NONE };
}

function atMark(mark, preferred = view.program) {
  const { file, line } = mark;
  const { program, row } = firstMarked(mark, preferred);
  const frames = framesOf(programAt(program).rows[row], view.library);
  const level = frames.findIndex((frame) => frame.file === file && frame.line === line);
  return { tab: "source", file, line, mark, program, row, level, pinned: true };
}

export const atLine = ({ file, line }) => atMark({ file, line });
export const atFunction = ({ file, line, name }) => atMark({ file, line, name });

// The first instruction of the user's own code, of those that ran if any did.
export function atProgram(program) {
  const { rows } = programAt(program);
  const isOwn = (row) => framesOf(row, false).some(({ file }) => !data.files[file].library);
  const tests = [(row) => row.count && isOwn(row), isOwn, (row) => row.at];
  const row = tests.reduce((found, test) => (found === NONE ? rows.findIndex(test) : found), NONE);
  return { file: 0, line: 0, ...atInstruction(program, row), mark: null, pinned: false };
}

// Where a call from outside enters: the test, `main` or the contract's method. Another function may
// have its name, but only the user's code calls that.
export function atEntry(program, name) {
  const { scopes, rows } = programAt(program);
  const isOwnAbove = (scope) => Boolean(scope) && (!scope.of.library || isOwnAbove(scope.parent));
  const isEntered = ({ parent, callers }) =>
    parent
      ? !isOwnAbove(parent)
      : !callers.length || callers.some((row) => !isOwnAbove(rows[row].scope));
  const named = scopes.filter(({ of }) => !of.library && `::${of.name}`.endsWith(`::${name}`));
  const scope = named.find(isEntered) ?? named[0];
  return scope ? atMark(scope.of, program) : atProgram(program);
}

// A frame of a failure, at its very instruction.
export function atFrame({ program, offset, place }) {
  const isHere = ({ file, line }) => file === place.file && line === place.line;
  for (const [row, instruction] of programAt(program).rows.entries()) {
    const level =
      instruction.address === offset ? framesOf(instruction, view.library).findIndex(isHere) : NONE;
    if (level !== NONE) return { ...atInstruction(program, row, level), mark: null };
  }
  return atLine(place);
}

export function atDepth(library) {
  if (view.row === NONE || view.level === NONE) return { library };
  const { tab, pinned } = view;
  return { ...atInstruction(view.program, view.row, 0, library), library, tab, pinned };
}
