// A list with column headings that draws only the rows in view.

import { element, hasSelectionIn, withHint } from "./dom.js";

export const ROW_HEIGHT = 20; // as --row in page.css
const MARGIN_ROWS = 10;

// A column is {title, hint, kind, width}. The width is that of its longest text, in characters.
export function cell(column, ...children) {
  const made = element("span", `cell ${column.kind}`, ...children);
  if (column.width) made.style.width = `${Math.max(column.width, column.title.length) + 2}ch`;
  return made;
}

export const headingCell = (column) => withHint(column.hint, cell(column, column.title));

export class VirtualList {
  constructor(pane, makeRow) {
    Object.assign(this, { pane, makeRow, length: 0, drawn: new Map() });
    this.headings = element("div", "headings");
    this.content = element("div", "rows");
    pane.append(element("div", "", this.headings, this.content));
    // Being hidden is a change of size too.
    const drawIfShown = () => pane.clientHeight && this.draw();
    pane.addEventListener("scroll", drawIfShown);
    new ResizeObserver(drawIfShown).observe(pane);
  }

  get first() {
    return Math.ceil(this.pane.scrollTop / ROW_HEIGHT);
  }

  get pageLength() {
    return Math.max(1, Math.floor(this.pane.clientHeight / ROW_HEIGHT) - 1);
  }

  // Draws it anew, with the row `wanted` in view if there is one. `subject` is what the rows show.
  show(subject, length, headings, wanted) {
    this.length = length;
    this.headings.replaceChildren(...headings);
    this.content.style.height = `${length * ROW_HEIGHT}px`;
    this.content.style.paddingTop = 0;
    if (wanted >= 0) this.scrollTo(wanted, subject !== this.subject);
    this.subject = subject;
    const range = this.range();
    this.drawn.clear();
    this.content.replaceChildren();
    this.draw(range);
  }

  range() {
    const from = Math.max(0, this.first - MARGIN_ROWS);
    return [from, Math.min(this.length, this.first + this.pageLength + MARGIN_ROWS)];
  }

  draw([from, to] = this.range()) {
    // Selected text would be lost with its rows.
    for (const index of hasSelectionIn(this.content) ? this.drawn.keys() : [])
      [from, to] = [Math.min(from, index), Math.max(to, index + 1)];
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

  shows(index) {
    return index >= this.first && index < this.first + this.pageLength;
  }

  // A row just outside the view comes in near its edge, and any other a third of the way down.
  scrollTo(index, isNewSubject) {
    const near = 2;
    let top = index - Math.floor(this.pageLength / 3);
    if (!isNewSubject) {
      if (this.shows(index)) return;
      if (this.shows(index + near)) top = index - near;
      else if (this.shows(index - near)) top = index + near - this.pageLength + 1;
    }
    this.pane.scrollTop = top * ROW_HEIGHT;
  }

  // Scrolls sideways as little as shows the elements, or at least their start. `covered` pixels
  // at the left are hidden behind columns that stay in place.
  scrollSidewaysTo(elements, covered = 0) {
    const slack = 16;
    const origin = this.pane.getBoundingClientRect().left - this.pane.scrollLeft;
    const start = (elements[0]?.getBoundingClientRect().left ?? origin) - origin;
    const end = ([...elements].at(-1)?.getBoundingClientRect().right ?? origin) - origin;
    const least = end + slack - this.pane.clientWidth;
    this.pane.scrollLeft = Math.max(0, Math.min(least, start - covered - slack));
  }

  // A drag that selects text is no click on a row.
  on(type, handle) {
    this.content.addEventListener(type, (event) => {
      const row = event.target.closest(".row");
      if (row && !event.buttons && !hasSelectionIn(this.content)) handle(Number(row.dataset.index));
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
