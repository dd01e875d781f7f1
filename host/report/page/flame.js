// The flame graph, callers on top. A click zooms in on a function and marks its instructions.

import { costsAt, namesDownTo, stackNamed } from "./costs.js";
import { NONE } from "./data.js";
import { button, byId, element, withHeat, withHint } from "./dom.js";
import { figure, percent } from "./format.js";
import { ROW_HEIGHT } from "./list.js";
import { withMatches } from "./matches.js";
import { atFunction } from "./places.js";
import { go, view } from "./view.js";

// As shares of the graph's width.
const NARROWEST = 0.002;
const NARROWEST_NAMED = 0.02;
const graph = byId("flame");
let boxes = new Map(); // by stack
let widest = null;

const shareOf = ({ total }) => `(${percent(total, costsAt().gas)})`;
const describe = (stack) =>
  `${stack.name}: ${figure(stack.total)} gas ${shareOf(stack)}, ${figure(stack.self)} of it its own`;

function tell(stack) {
  byId("flame-note").textContent = describe(stack);
}

function zoomTo(stack) {
  const hasSource = stack.parent && stack.file !== NONE;
  go({ ...(hasSource && atFunction(stack)), zoom: namesDownTo(stack) });
}

export const zoomOut = () => widest?.parent && zoomTo(widest.parent);

export function toggleFlame() {
  graph.hidden = !graph.hidden;
  byId("flame-toggle").textContent = graph.hidden ? "Show" : "Hide";
}

// The keyboard reaches the graph at one box, and the arrows lead to the others.
function moveFocus(event, stack) {
  const siblings = stack.parent?.children ?? [];
  const place = siblings.indexOf(stack);
  const next = {
    ArrowUp: [stack.parent],
    ArrowDown: stack.children,
    ArrowLeft: [siblings[place - 1]],
    ArrowRight: [siblings[place + 1]],
  }[event.key];
  if (!next || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  boxes.get(next.find((other) => boxes.has(other)))?.focus();
}

function addBox(stack, depth, left, width) {
  const name = withMatches(element("span", "name", stack.name));
  const figures = [figure(stack.total), shareOf(stack)].map((text) =>
    element("span", "cost", text),
  );
  const box = button(
    "",
    () => zoomTo(stack),
    ...(width < NARROWEST_NAMED ? [] : [name, ...figures]),
  );
  withHint(describe(stack), withHeat(stack.self / costsAt().hottestStack, box));
  Object.assign(box.style, {
    left: `${100 * left}%`,
    width: `${100 * width}%`,
    top: `${depth * ROW_HEIGHT}px`,
  });
  box.tabIndex = stack === widest ? 0 : -1;
  box.onfocus = box.onmouseenter = () => tell(stack);
  box.onkeydown = (event) => moveFocus(event, stack);
  boxes.set(stack, box);
  return box;
}

function addTree(stack, depth, left, width) {
  addBox(stack, depth, left, width);
  let start = left;
  for (const child of stack.children) {
    const share = (width * child.total) / (stack.total || 1);
    if (share >= NARROWEST) addTree(child, depth + 1, start, share);
    start += share;
  }
}

export function drawFlame(before) {
  const stack = stackNamed(view.zoom);
  const hasMoved = stack !== widest;
  if (!hasMoved && before.query === view.query && before.tab === view.tab) return;
  const hadFocus = graph.contains(document.activeElement);
  [widest, boxes] = [stack, new Map()];
  const depth = namesDownTo(stack).length;
  for (let outer = stack.parent, row = depth - 1; outer; outer = outer.parent, row--)
    addBox(outer, row, 0, 1).classList.add("outer");
  addTree(stack, depth, 0, 1);
  graph.replaceChildren(...boxes.values());
  if (hasMoved) graph.scrollTop = (depth - 1) * ROW_HEIGHT;
  if (hadFocus) boxes.get(stack).focus({ preventScroll: true });
  tell(stack);
  byId("zoom-out").disabled = byId("zoom-all").disabled = !stack.parent;
}

graph.onmouseleave = () => tell(widest);
byId("zoom-out").onclick = zoomOut;
byId("zoom-all").onclick = () => go({ zoom: [] });
byId("flame-toggle").onclick = toggleFlame;
