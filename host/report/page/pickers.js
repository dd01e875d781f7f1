// The lists of programs and of their functions, above the instructions.

import { data, NONE } from "./data.js";
import { byId, element } from "./dom.js";
import { counted } from "./format.js";
import { atFunction, atProgram } from "./places.js";
import { go, shownProgram, view } from "./view.js";

// Those that have instructions, with what the compiler made of each.
export function functionsOf(program) {
  const found = new Map();
  for (const { of, parent, size } of program.scopes) {
    if (!size || of.file === NONE) continue;
    const key = `${of.name} ${of.file} ${of.line}`;
    const sum = found.get(key) ?? { ...of, size: 0, isCompiled: false };
    found.set(key, { ...sum, size: sum.size + size, isCompiled: sum.isCompiled || !parent });
  }
  return [...found.values()].sort((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1));
}

let listed = { program: NONE, functions: [] };

function listFunctions() {
  listed = { program: view.program, functions: functionsOf(shownProgram()) };
  const groups = ["Your code", "Library and generated code"].map((label) =>
    Object.assign(element("optgroup", ""), { label }),
  );
  listed.functions.forEach(({ name, size, isCompiled, library }, index) => {
    const note = `${isCompiled ? "" : "inlined, "}${counted(size, "instruction")}`;
    groups[Number(library)].append(new Option(`${name} (${note})`, index));
  });
  byId("function").replaceChildren(new Option("Go to a function", NONE), ...groups);
  byId("function").hidden = !listed.functions.length;
}

export function drawPickers() {
  if (listed.program !== view.program) listFunctions();
  const isMarked = ({ name, file, line }) =>
    name === view.mark?.name && file === view.mark.file && line === view.mark.line;
  byId("function").value = listed.functions.findIndex(isMarked);
  byId("program").value = view.program;
}

byId("program").append(...data.programs.map(({ name }, index) => new Option(name, index)));
byId("program").hidden = data.programs.length < 2;
byId("program").onchange = ({ target }) => go(atProgram(Number(target.value)));
byId("function").onchange = ({ target }) => {
  const chosen = listed.functions[target.value];
  go(chosen ? atFunction(chosen) : { mark: null });
};
