// Colours a line of Sway.

import { element } from "./dom.js";

const KEYWORDS = `abi as asm break configurable const continue contract else enum fn for if impl in
  let library match mod mut panic predicate pub ref return script self Self storage struct trait
  type use where while`;

const TOKEN = new RegExp(
  [
    /(\/\/.*)/.source,
    /("(?:\\.|[^"\\])*"|\b(?:\d\w*|true|false)\b)/.source,
    `\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b`,
  ].join("|"),
  "g",
);

export function coloured(text) {
  const line = element("span", "text");
  let from = 0;
  for (const { 0: token, 1: comment, 2: literal, index } of text.matchAll(TOKEN)) {
    const kind = (comment && "comment") || (literal && "literal") || "keyword";
    line.append(text.slice(from, index), element("span", kind, token));
    from = index + token.length;
  }
  line.append(text.slice(from));
  return line;
}
