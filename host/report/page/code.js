// The instruction side: one program, under the headings of its compiled functions.

const NONE = -1;
const hex = (address) => `0x${address.toString(16).padStart(4, "0")}`;

// Positions and scopes come as arrays, which keeps large pages small.
const positionOf = ([file, line, start, end]) => ({ file, line, start, end });

function unpack(program) {
  const scopes = program.scopes.map(([name, parent, label, library, ...call]) => (
    { name, parent, label, library, call: positionOf(call) }
  ));
  // Merged functions follow the rest, each with the addresses that it shares.
  const instructions = program.instructions.map(([text, scope, count, gas, ...at], index) => (
    { address: at[4] ?? 4 * index, text, scope, count, gas, at: positionOf(at) }
  ));
  const rows = [];
  let heading = null;
  for (const instruction of instructions) {
    let root = scopes[instruction.scope];
    while (root && root.parent !== NONE) root = scopes[root.parent];
    if (root && root !== heading?.root) rows.push(heading = { root, size: 0 });
    if (root) heading.size++;
    rows.push(instruction);
  }
  const hottest = instructions.reduce((most, { gas }) => Math.max(most, gas), 0);
  return { scopes, rows, hottest };
}

// Innermost first. Application depth leaves out the library's frames, unless there are no others.
function framesOf(program, row, libraryDepth) {
  if (!row.at) return [];
  const frames = [{ ...row.at, scope: program.scopes[row.scope] }];
  for (let { scope } = frames[0]; scope && scope.parent !== NONE; scope = program.scopes[scope.parent])
    frames.push({ ...scope.call, scope: program.scopes[scope.parent] });
  const known = frames.filter((frame) => frame.file !== NONE);
  const own = known.filter((frame) => !frame.scope?.library);
  return libraryDepth || !own.length ? known : own;
}

class CodePane {
  constructor(data) {
    Object.assign(this, { data, current: NONE, marked: new Set(), libraryDepth: false });
    this.list = new VirtualList(byId("code"), (index) => this.row(index));
  }

  programAt(index) {
    const program = this.data.programs[index];
    return (program.unpacked ??= unpack(program));
  }

  open(index) {
    Object.assign(this, { index, program: this.programAt(index), current: NONE, marked: new Set() });
    byId("program").value = index;
    const headings = this.program.rows.flatMap(({ root, size }, row) =>
      root ? [new Option(`${root.name} (${figure(size)})`, row)] : []);
    byId("function").replaceChildren(new Option("Go to a function", ""));
    for (const heading of headings) byId("function").append(heading);
    this.list.reset(this.program.rows.length);
  }

  frames(index) {
    return framesOf(this.program, this.program.rows[index] ?? {}, this.libraryDepth);
  }

  // The rows of a program that come from a line, at any depth of inlining.
  rowsOfLine(program, file, line) {
    const isHere = (position) => position.file === file && position.line === line;
    const calledHere = [];
    for (const scope of program.scopes)
      calledHere.push(scope.parent !== NONE && (isHere(scope.call) || calledHere[scope.parent]));
    const belongs = (row) => row.at && (isHere(row.at) || calledHere[row.scope]);
    return program.rows.flatMap((row, index) => (belongs(row) ? [index] : []));
  }

  // Changes to another program if only that has code for the line, or only that ran it.
  markLine(file, line) {
    const found = [this.index, ...this.data.programs.keys()]
      .map((index) => ({ index, rows: this.rowsOfLine(this.programAt(index), file, line) }))
      .filter(({ rows }) => rows.length);
    const ran = found.find(({ index, rows }) => rows.some((row) => this.programAt(index).rows[row].count));
    const { index, rows } = ran ?? found[0] ?? { index: this.index, rows: [] };
    if (index !== this.index) this.open(index);
    this.marked = new Set(rows);
    byId("marked").textContent = `${figure(rows.length)} from line ${line}`;
    this.select(rows[0] ?? NONE);
    if (rows.length) this.list.reveal(rows[0]);
  }

  select(index) {
    this.current = index;
    this.list.toggleClass("current", (row) => row === index);
    this.list.toggleClass("marked", (row) => this.marked.has(row));
  }

  row(index) {
    const { root, address, text, count, gas } = this.program.rows[index];
    if (root) return element("div", "row heading", root.name);
    const row = element("div", "row", element("span", "number", hex(address)));
    if (this.data.profile) row.append(heatCell(gas, this.program.hottest, `Gas; ran ${figure(count)} times`));
    if (this.data.coverage) row.append(element("span", "figure", figure(count)));
    row.append(element("span", "instruction", text));
    const [frame] = this.frames(index);
    if (frame?.scope?.label) row.append(element("span", "scope", `${frame.scope.label} ${frame.scope.name}`));
    if (frame) row.append(element("span", "where", `${this.data.files[frame.file].name}:${frame.line}`));
    row.classList.toggle("current", index === this.current);
    row.classList.toggle("marked", this.marked.has(index));
    return row;
  }
}
