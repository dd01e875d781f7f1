// A program's instructions under the headings of its compiled functions, and their frames.

import { data, NONE } from "./data.js";

// Positions, functions and scopes come as arrays, which keeps large pages small.
const positionOf = ([file, line, start, end]) => ({ file, line, start, end });

// A scope is one copy of a function: compiled on its own, or inlined into its parent.
function unpackScopes(packed, functions) {
  const scopes = [];
  for (const [index, parent, label, ...call] of packed) {
    const scope = { of: functions[index], parent: scopes[parent], label, call: positionOf(call) };
    scope.root = scope.parent?.root ?? scope;
    if (!scope.parent) scope.callers = [];
    scopes.push(scope);
  }
  return scopes;
}

function unpack(packed) {
  const functions = packed.functions.map(([name, file, line, library]) => {
    return { name, file, line, library };
  });
  const scopes = unpackScopes(packed.scopes, functions);
  const rows = [];
  const rowOfInstruction = [];
  let heading;
  packed.instructions.forEach(([text, index, count, gas, ...at], number) => {
    const scope = scopes[index];
    if (scope && scope.root !== heading) {
      heading = scope.root;
      rows.push({ heading });
    }
    rowOfInstruction.push(rows.length);
    // Merged functions follow the rest, each with the addresses that it shares.
    rows.push({ address: at[4] ?? 4 * number, text, scope, count, gas, at: positionOf(at) });
    if (scope) scope.size = (scope.size ?? 0) + 1;
  });
  for (const { parent, size = 0 } of scopes.toReversed())
    if (parent) parent.size = (parent.size ?? 0) + size;
  for (const [call, callee] of packed.calls) {
    const row = rows[rowOfInstruction[call]];
    scopes[callee].callers.push(rowOfInstruction[call]);
    if (!row.callee) [row.text, row.callee] = row.text.split(" -> ");
  }
  return { functions, scopes, rows };
}

export function programAt(index) {
  const packed = data.programs[index];
  if (!packed) return { functions: [], scopes: [], rows: [] };
  packed.unpacked ??= unpack(packed);
  return packed.unpacked;
}

// Innermost first. Without `library` the library's frames are left out, unless there are no others.
// `folded` is then the library function that a frame called.
export function framesOf(row, library) {
  if (!row?.at) return [];
  const frames = [{ ...row.at, scope: row.scope }];
  for (let { scope } = row; scope?.parent; scope = scope.parent)
    frames.push({ ...scope.call, scope: scope.parent, folded: scope.of.library && scope.of });
  const known = frames.filter((frame) => frame.file !== NONE);
  const own = known.filter((frame) => !frame.scope?.of.library);
  return library || !own.length ? known : own;
}

// A mark is a line, {file, line}, or a function, {file, line, name}. These are the rows that come
// from it, at any depth of inlining.
export function rowsOfMark(program, mark) {
  const isHere = ({ file, line }) => file === mark.file && line === mark.line;
  const isMarked = mark.name
    ? (scope) => scope.of.name === mark.name && isHere(scope.of)
    : (scope) => scope.parent && isHere(scope.call);
  const within = new Set();
  for (const scope of program.scopes)
    if (within.has(scope.parent) || isMarked(scope)) within.add(scope);
  const found = [];
  program.rows.forEach((row, index) => {
    if (row.at && (within.has(row.scope) || (!mark.name && isHere(row.at)))) found.push(index);
  });
  return found;
}
