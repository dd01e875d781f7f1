// Elements, and a list that draws only the rows in view. Text from the program reaches the page
// as text nodes alone, so it is never read as markup.

const ROW_HEIGHT = 20; // as --row in page.css

const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en-US");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// A cell tinted by its share of the largest figure.
function heatCell(value, largest, title) {
  const cell = element("span", value ? "figure hot" : "figure", value ? figure(value) : "");
  cell.style.setProperty("--share", 0.05 + 0.7 * Math.sqrt(value / largest));
  cell.title = title;
  return cell;
}

class VirtualList {
  constructor(view, makeRow) {
    Object.assign(this, { view, makeRow, length: 0, drawn: new Map() });
    this.content = view.appendChild(element("div", ""));
    view.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(view);
  }

  get first() {
    return Math.ceil(this.view.scrollTop / ROW_HEIGHT);
  }

  get pageLength() {
    return Math.floor(this.view.clientHeight / ROW_HEIGHT);
  }

  reset(length) {
    this.length = length;
    this.content.style.height = `${length * ROW_HEIGHT}px`;
    this.redraw();
  }

  redraw() {
    this.drawn.clear();
    this.content.replaceChildren();
    this.draw();
  }

  // Rows that stay in view keep their elements, so a click that began on one still lands.
  draw() {
    const margin = 10;
    const from = Math.max(0, this.first - margin);
    const to = Math.min(this.length, this.first + this.pageLength + margin);
    for (const [index, row] of this.drawn) {
      if (index >= from && index < to) continue;
      row.remove();
      this.drawn.delete(index);
    }
    for (let index = to - 1; index >= from; index--) {
      if (this.drawn.has(index)) continue;
      const row = this.makeRow(index);
      row.dataset.index = index;
      this.content.insertBefore(row, this.drawn.get(index + 1) ?? null);
      this.drawn.set(index, row);
    }
    this.content.style.paddingTop = `${from * ROW_HEIGHT}px`;
  }

  toggleClass(name, applies) {
    for (const [index, row] of this.drawn) row.classList.toggle(name, applies(index));
  }

  shows(index) {
    return index >= this.first - 1 && index <= this.first + this.pageLength;
  }

  reveal(index) {
    const offset = index - this.first;
    if (offset >= 0 && offset < this.pageLength - 1) return;
    const rowsAbove = this.shows(index) && offset > 0 ? this.pageLength - 2 : 0;
    const top = index - (this.shows(index) ? rowsAbove : Math.floor(this.pageLength / 3));
    this.view.scrollTop = top * ROW_HEIGHT;
    this.draw();
  }

  on(type, handle) {
    this.view.addEventListener(type, (event) => {
      const row = event.target.closest(".row");
      if (row) handle(Number(row.dataset.index));
    });
  }

  // Where an arrow or paging key leads from `index`, or undefined for any other key.
  target(key, index) {
    const page = this.pageLength;
    const moves = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page };
    const move = { ...moves, Home: -Infinity, End: Infinity }[key];
    return move && Math.max(0, Math.min(this.length - 1, index + move));
  }
}
