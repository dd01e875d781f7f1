// What the query matches in a text, and highlighting it there.

import { markText } from "./dom.js";
import { view } from "./view.js";

// Case does not count, nor do spaces at the ends or how many stand between words.
export function queryPattern() {
  const words = view.query.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return words ? new RegExp(words.replace(/\s+/g, "\\s+"), "gi") : null;
}

// The number that the query spells, with any count of leading zeros, or else NaN.
export const queryAddress = () => (/^\s*0x[\da-f]+\s*$/i.test(view.query) ? +view.query : NaN);

// Whether any text in the data, however deep, matches.
export function holdsMatch(part, pattern = queryPattern()) {
  if (!pattern || !part) return false;
  if (typeof part === "string") return part.search(pattern) >= 0;
  return Object.values(part).some((inner) => holdsMatch(inner, pattern));
}

export function withMatches(container) {
  const pattern = queryPattern();
  for (const { 0: found, index } of pattern ? container.textContent.matchAll(pattern) : [])
    markText(container, index, index + found.length, "match");
  return container;
}
