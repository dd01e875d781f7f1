// Parts that open and close, and are made only when they first open.

import { element } from "./dom.js";
import { figure } from "./format.js";
import { link } from "./table.js";

const AT_ONCE = 300;

export function fold(summary, isOpen, makeChildren) {
  const made = element("details", "", element("summary", "", ...summary));
  const fill = () => made.open && made.children.length === 1 && made.append(...makeChildren());
  made.open = isOpen;
  made.ontoggle = fill;
  fill();
  return made;
}

// The elements for the first items and for those that `matters`, and buttons for the rest.
export function inPortions(items, make, matters = () => false) {
  const later = (rest) => {
    const more = link(
      () => more.replaceWith(...inPortions(rest, make)),
      `Show more (${figure(rest.length)} left out here)`,
    );
    return more;
  };
  const shown = items.slice(0, AT_ONCE).map(make);
  const rest = items.slice(AT_ONCE);
  const next = rest.findIndex(matters);
  if (next < 0) return rest.length ? [...shown, later(rest)] : shown;
  const skipped = next ? [later(rest.slice(0, next))] : [];
  return [...shown, ...skipped, ...inPortions(rest.slice(next), make)];
}
