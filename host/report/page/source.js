// The source side: one file, with a range highlighted.

const TOKEN = new RegExp(
  [
    /(\/\/.*)/,
    /("(?:\\.|[^"\\])*"|\b(?:\d\w*|true|false)\b)/,
    /\b(?:abi|as|asm|break|configurable|const|continue|contract|else|enum|fn|for|if|impl|in|let)\b/,
    /\b(?:library|match|mod|mut|panic|predicate|pub|ref|return|script|self|Self|storage|struct)\b/,
    /\b(?:trait|type|use|where|while)\b/,
  ].map((part) => part.source).join("|"),
  "g",
);

// Positions count bytes of UTF-8, and JavaScript counts units of UTF-16.
function splitLines(file) {
  const encoder = new TextEncoder();
  let start = 0;
  return (file.text ?? "").replace(/\n$/, "").split("\n").map((text) => {
    const bytes = encoder.encode(text);
    start += bytes.length + 1;
    return { text: text.replace(/\r$/, ""), bytes, start: start - bytes.length - 1 };
  });
}

const linesOf = (file) => (file.split ??= splitLines(file));
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const columnIn = (line, offset) =>
  decoder.decode(line.bytes.subarray(0, Math.max(0, offset - line.start))).length;

// The nodes for text.slice(from, to), coloured as parts of the whole line.
function coloured(text, from, to) {
  const nodes = [];
  for (const token of text.matchAll(TOKEN)) {
    const start = Math.max(token.index, from);
    const end = Math.min(token.index + token[0].length, to);
    if (start >= end) continue;
    const kind = token[1] ? "comment" : token[2] ? "literal" : "keyword";
    nodes.push(text.slice(from, start), element("span", kind, text.slice(start, end)));
    from = end;
  }
  return [...nodes, text.slice(from, to)];
}

class SourcePane {
  constructor(data) {
    Object.assign(this, { data, position: null, heat: null });
    this.list = new VirtualList(byId("source"), (index) => this.row(index));
  }

  get file() {
    return this.data.files[this.position.file];
  }

  // `position` is {file, line}, with `start` and `end` for a range.
  show(position) {
    this.position = position;
    byId("file").value = position.file;
    const note = this.heat ? "Gas with callees, then without" : this.file.note ?? "";
    byId("file-note").textContent = this.file.text === null ? "The object lacks this file's text" : note;
    this.list.reset(linesOf(this.file).length);
    this.list.reveal(position.line - 1);
  }

  text(line) {
    const { text } = line;
    const from = Math.max(columnIn(line, this.position.start ?? 0), text.search(/\S/));
    const to = Math.min(columnIn(line, this.position.end ?? 0), text.length);
    if (from >= to) return element("span", "text", ...coloured(text, 0, text.length));
    const range = element("mark", "", ...coloured(text, from, to));
    return element("span", "text", ...coloured(text, 0, from), range, ...coloured(text, to, text.length));
  }

  addHeat(row, number) {
    this.heat.byLine ??= new Map(this.heat.lines.map(([, , self, total, file, line]) => (
      [`${file}:${line}`, [self, total]]
    )));
    const [self, total] = this.heat.byLine.get(`${this.position.file}:${number}`) ?? [0, 0];
    row.append(
      heatCell(total, this.heat.gas, "Gas of this line and all that it calls"),
      heatCell(self, this.heat.gas, "Gas of this line alone"),
    );
  }

  addCoverage(row, number) {
    const [runs, mayBeMore, taken, unknown, branches] = this.file.coverage?.[number] ?? [];
    const known = runs === undefined ? "" : figure(runs);
    const count = element("span", "figure", !mayBeMore ? known : runs ? `≥${known}` : "?");
    count.title = mayBeMore ? "The compiler left too little to tell how often it ran" : "Times run";
    const ways = element("span", "figure", branches ? `${unknown ? "≥" : ""}${taken}/${branches}` : "");
    ways.title = "Branches taken";
    row.append(count, ways);
    if (runs === 0 && !mayBeMore) row.classList.add("missed");
    else if (runs) row.classList.add(taken < branches ? "partial" : "covered");
  }

  row(index) {
    const row = element("div", "row", element("span", "number", index + 1));
    if (this.heat) this.addHeat(row, index + 1);
    if (this.data.coverage) this.addCoverage(row, index + 1);
    row.append(this.text(linesOf(this.file)[index]));
    row.classList.toggle("current", index + 1 === this.position.line);
    return row;
  }
}
