// The gas profile at the depth that is shown: functions, lines and the tree of stacks.

import { data } from "./data.js";
import { largest } from "./format.js";
import { view } from "./view.js";

export const SELF_HINT = "Gas spent here itself, with library code that is folded into it";
export const TOTAL_HINT = "Gas spent here and in all that it calls";

const unpackEntry = ([name, self, total, file, line]) => ({ name, self, total, file, line });

// A parent comes before its children, and the first stack is the whole run.
function unpackStacks(packed, functions) {
  const stacks = [];
  for (const [index, parent, self, total] of packed) {
    const { name = "all", file, line } = functions[index] ?? {};
    const stack = { name, file, line, self, total, parent: stacks[parent], children: [] };
    stack.parent?.children.push(stack);
    stacks.push(stack);
  }
  for (const { children } of stacks) children.sort((a, b) => b.total - a.total);
  return stacks;
}

function unpackCosts(packed) {
  const functions = packed.functions.map(unpackEntry);
  const lines = packed.lines.map(unpackEntry);
  const stacks = unpackStacks(packed.stacks, functions);
  const byLine = new Map(lines.map((entry) => [`${entry.file}:${entry.line}`, entry]));
  const hottestStack = largest(stacks, ({ self }) => self);
  return { gas: stacks[0].total, functions, lines, stacks, byLine, hottestStack };
}

export function costsAt(library = view.library) {
  const packed = data.profile[library ? "library" : "application"];
  packed.unpacked ??= unpackCosts(packed);
  return packed.unpacked;
}

export const costOfLine = (file, line) => costsAt().byLine.get(`${file}:${line}`);

export const dearestFirst = (entries) =>
  entries.toSorted((a, b) => b.self - a.self || b.total - a.total);

export const namesDownTo = (stack) =>
  stack.parent ? [...namesDownTo(stack.parent), stack.name] : [];

const heaviest = (stacks) => stacks.toSorted((a, b) => b.total - a.total)[0];

// The names may come from the other depth. Then only functions that both depths have are compared.
export function stackNamed(names) {
  const { stacks, functions } = costsAt();
  const childrenNamed = (parents, wanted) =>
    parents.flatMap(({ children }) => children.filter(({ name }) => name === wanted));
  const exact = names.reduce(childrenNamed, [stacks[0]]);
  if (exact.length) return heaviest(exact);

  const here = new Set(functions.map(({ name }) => name));
  const there = costsAt(!view.library).functions.map(({ name }) => name);
  const shared = new Set(there.filter((name) => here.has(name)));
  const below = ({ children }, wanted) =>
    children.flatMap((child) => {
      if (child.name === wanted) return [child];
      return shared.has(child.name) ? [] : below(child, wanted);
    });
  let found = [stacks[0]];
  for (const name of names.filter((name) => shared.has(name))) {
    const next = found.flatMap((stack) => below(stack, name));
    if (next.length) found = next;
  }
  return heaviest(found);
}
