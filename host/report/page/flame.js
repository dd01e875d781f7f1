// The flame graph, callers on top. A click zooms in on a function and shows its source.

class FlameGraph {
  constructor(onPick) {
    Object.assign(this, { onPick, view: byId("flame") });
  }

  // A parent comes before its children, and the first node is the whole run.
  open(stacks) {
    const nodes = stacks.map(([name, parent, self, total, file, line]) => (
      { name, parent, self, total, file, line, children: [] }
    ));
    for (const node of nodes) {
      node.parent = nodes[node.parent];
      node.parent?.children.push(node);
    }
    this.whole = nodes[0];
    this.view.hidden = false;
    this.zoom(this.whole);
  }

  zoom(focus) {
    const path = [];
    for (let node = focus.parent; node; node = node.parent) path.unshift(node);
    this.view.replaceChildren();
    this.depth = 0;
    path.forEach((node, depth) => this.addBox(node, depth, 0, 1));
    this.addTree(focus, path.length, 0, 1);
    this.view.style.height = `${(this.depth + 1) * ROW_HEIGHT + 1}px`;
    [...this.view.children][path.length].focus({ preventScroll: true });
  }

  addTree(node, depth, left, width) {
    const narrowest = 0.001;
    if (width < narrowest) return;
    this.addBox(node, depth, left, width);
    for (const child of node.children.sort((a, b) => b.total - a.total)) {
      const share = (width * child.total) / (node.total || 1);
      this.addTree(child, depth + 1, left, share);
      left += share;
    }
  }

  addBox(node, depth, left, width) {
    const box = this.view.appendChild(element("button", "", width < 0.015 ? "" : node.name));
    const percent = ((100 * node.total) / (this.whole.total || 1)).toFixed(1);
    box.title = `${node.name}: ${figure(node.total)} gas (${percent}%), ${figure(node.self)} its own`;
    box.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * ROW_HEIGHT}px`;
    box.style.setProperty("--share", 0.2 + (0.45 * node.self) / (node.total || 1));
    box.onclick = () => {
      this.zoom(node);
      if (node.file !== NONE) this.onPick(node);
    };
    this.depth = Math.max(this.depth, depth);
  }
}
