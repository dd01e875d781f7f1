// Keeps the two sides in step, and handles the mouse, the keys and the search.

const data = JSON.parse(byId("data").textContent);
const source = new SourcePane(data);
const code = new CodePane(data);
const flame = new FlameGraph(({ file, line }) => pickLine(file, line));
let level = 0; // the frame of the current instruction that the source shows

function drawChain() {
  byId("chain").replaceChildren();
  code.frames(code.current).forEach((frame, index) => {
    const place = element("span", "where", `${data.files[frame.file].name}:${frame.line}`);
    const button = element("button", "", `${frame.scope?.name ?? ""} `, place);
    button.setAttribute("aria-current", index === level);
    button.onclick = () => showFrame(index);
    byId("chain").append(index ? "←" : "", button);
  });
}

// Walking out past the outermost frame starts again at the innermost.
function showFrame(wanted) {
  const frames = code.frames(code.current);
  level = frames.length ? (wanted + frames.length) % frames.length : 0;
  if (frames.length) source.show(frames[level]);
  drawChain();
}

function pickInstruction(index) {
  code.select(index);
  showFrame(0);
}

function goToInstruction(index) {
  code.list.reveal(index);
  pickInstruction(index);
}

function pickLine(file, line) {
  source.show({ file, line });
  code.markLine(file, line);
  level = code.frames(code.current).findIndex((frame) => frame.file === file && frame.line === line);
  drawChain();
}

// Goes to the first instruction of the next run of marked ones.
function goToNextMark(backwards) {
  const starts = [...code.marked].filter((index) => !code.marked.has(index - 1));
  const next = backwards
    ? starts.findLast((index) => index < code.current) ?? starts.at(-1)
    : starts.find((index) => index > code.current) ?? starts[0];
  if (next !== undefined) goToInstruction(next);
}

function setDepth(libraryDepth) {
  byId("depth").checked = code.libraryDepth = libraryDepth;
  source.heat = data.profile?.[libraryDepth ? "library" : "application"];
  if (source.heat) flame.open(source.heat.stacks);
  code.list.redraw();
  if (source.position) source.list.redraw();
  showFrame(0);
}

const search = { found: [], at: NONE };

function find(query) {
  const has = (text) => text?.toLowerCase().includes(query);
  const inSource = data.files.flatMap((file, index) =>
    (file.library && !code.libraryDepth) || !has(file.text) ? [] : linesOf(file).flatMap((line, row) =>
      has(line.text) ? [() => pickLine(index, row + 1)] : []));
  const program = code.index;
  const inCode = code.program.rows.flatMap((row, index) => {
    const matches = row.root ? has(row.root.name) : has(row.text) || hex(row.address) === query;
    const go = () => {
      if (program !== code.index) code.open(program);
      goToInstruction(row.root ? index + 1 : index);
    };
    return matches ? [go] : [];
  });
  return [...inSource, ...inCode];
}

function goToMatch(step) {
  const { length } = search.found;
  search.at = length ? (search.at + step + length) % length : NONE;
  search.found[search.at]?.();
  const count = length ? `${figure(search.at + 1)} of ${figure(length)}` : "no match";
  byId("matches").textContent = byId("search").value ? count : "";
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select, #search")) return;
  if (target.matches("button") && key === "Enter") return;
  const inSource = target === source.list.view && source.position;
  const row = inSource ? source.list.target(key, source.position.line - 1) : code.list.target(key, code.current);
  const actions = {
    "/": () => byId("search").select(),
    Enter: () => showFrame(level + 1),
    ArrowLeft: () => showFrame(level + 1),
    ArrowRight: () => showFrame(level - 1),
    n: () => goToNextMark(event.shiftKey),
    l: () => setDepth(!code.libraryDepth),
    t: () => byId("theme").click(),
  };
  const move = () => (inSource ? pickLine(source.position.file, row + 1) : goToInstruction(row));
  const action = row === undefined ? actions[key.length === 1 ? key.toLowerCase() : key] : move;
  if (!action) return;
  event.preventDefault();
  action();
}

function listen() {
  code.list.on("mousemove", (index) => index === code.current || pickInstruction(index));
  code.list.on("click", (index) => (index === code.current ? showFrame(level + 1) : pickInstruction(index)));
  code.list.view.addEventListener("scroll", () => {
    if (code.current !== NONE && !code.list.shows(code.current))
      pickInstruction(code.list.first + (code.current < code.list.first ? 0 : code.list.pageLength - 1));
  });
  source.list.on("click", (index) => pickLine(source.position.file, index + 1));
  byId("file").onchange = ({ target }) => source.show({ file: Number(target.value), line: 0 });
  byId("program").onchange = ({ target }) => openProgram(Number(target.value));
  byId("function").onchange = ({ target }) => target.value && goToInstruction(Number(target.value) + 1);
  byId("depth").onchange = ({ target }) => setDepth(target.checked);
  byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
  byId("search").oninput = ({ target }) => {
    Object.assign(search, { found: target.value ? find(target.value.toLowerCase()) : [], at: NONE });
    goToMatch(1);
  };
  byId("search").onkeydown = ({ key, shiftKey }) => {
    if (key === "Enter") goToMatch(shiftKey ? -1 : 1);
    if (key === "Escape") code.list.view.focus();
  };
  document.addEventListener("keydown", onKey);
}

// Starts at the first instruction of the user's own code, of those that ran if any did.
function openProgram(index) {
  code.open(index);
  const { rows } = code.program;
  const isOwn = (row, at) => code.frames(at).some((frame) => !data.files[frame.file].library);
  const ran = rows.findIndex((row, at) => row.count && isOwn(row, at));
  goToInstruction(ran === NONE ? Math.max(0, rows.findIndex(isOwn)) : ran);
}

function start() {
  document.title = `${data.title} · fueldbg`;
  byId("title").textContent = data.title;
  byId("summary").textContent = data.summary;
  for (const library of [false, true]) {
    const group = byId("file").appendChild(element("optgroup", ""));
    group.label = library ? "Library" : "Application";
    data.files.forEach((file, index) => file.library === library && group.append(new Option(file.title, index)));
  }
  data.programs.forEach((program, index) => byId("program").append(new Option(program.name, index)));
  byId("program").hidden = data.programs.length < 2;
  setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
  code.open(0);
  setDepth(data.libraryDepth);
  openProgram(0);
  if (data.focus) pickLine(...data.focus);
  listen();
  code.list.view.focus();
}

start();
