// Making elements. Text from the program reaches the page as text nodes alone, so it is never read
// as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.onclick = onClick;
  return made;
}

export function withHint(hint, made) {
  made.title = hint;
  return made;
}

// Tints it by a share from 0 to 1. The root keeps small shares visible.
export function withHeat(share, made) {
  made.classList.add("hot");
  made.style.setProperty("--share", 0.06 + 0.6 * Math.sqrt(share || 0));
  return made;
}

// Puts a <mark> around the characters from `from` up to `to`, which may lie in several nodes.
export function markText(container, from, to, className) {
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  let start = 0;
  for (const node of nodes) {
    const [first, last] = [Math.max(from - start, 0), Math.min(to - start, node.length)];
    start += node.length;
    if (first >= last) continue;
    const { data: text } = node;
    const mark = element("mark", className, text.slice(first, last));
    node.replaceWith(text.slice(0, first), mark, text.slice(last));
  }
}

export const hasSelectionIn = (container) =>
  !getSelection().isCollapsed && container.contains(getSelection().anchorNode);
