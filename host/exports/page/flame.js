// The flame graph. Only the boxes that are wide enough to see are ever worked out.

class FlameGraph {
  static MOST_BOXES = 4000;
  static LEAST_PIXELS = 1.5;
  static LEAST_PIXELS_FOR_TEXT = 24;

  // onZoom gets the functions from the root to the box that was chosen.
  constructor(onZoom) {
    this.root = byId("flame");
    this.boxOf = new WeakMap();
    const withBox = (handle) => (event) => {
      if (this.boxOf.has(event.target)) handle(this.boxOf.get(event.target), event);
    };
    this.root.onclick = withBox((box) => onZoom(this.pathTo(box)));
    this.root.onpointerover = withBox((box) => this.showDetail(box));
    this.root.addEventListener(
      "focusin",
      withBox((box) => this.showDetail(box)),
    );
    this.root.onkeydown = withBox((box, event) => this.moveFocus(box, event));
  }

  draw(selection, { zoom, inverted, matches }) {
    const hadFocus = this.root.contains(document.activeElement);
    Object.assign(this, { selection, inverted, matches });
    this.layOut(zoom);

    const rows = 1 + Math.max(...this.boxes.map((box) => box.depth));
    const pixels = this.root.clientWidth;
    this.root.style.height = `calc(${rows} * var(--row))`;
    this.root.parentElement.classList.toggle("inverted", inverted);
    this.root.classList.toggle("searching", matches !== null);
    this.root.replaceChildren(...this.boxes.map((box) => this.makeButton(box, pixels)));
    this.zoomed.button.tabIndex = 0;
    this.showDetail(this.zoomed);
    if (hadFocus) this.zoomed.button.focus();
  }

  layOut(zoom) {
    const { members, samples } = this.selection;
    this.zoomed = { id: null, parent: null, depth: 0, members, samples, offset: 0 };
    const outer = [];
    for (const id of zoom) {
      const inner = this.childrenOf(this.zoomed).find((child) => child.id === id);
      if (!inner) break;
      outer.push(this.zoomed);
      this.zoomed = inner;
    }

    const least = (this.zoomed.samples * FlameGraph.LEAST_PIXELS) / this.root.clientWidth;
    const visible = [this.zoomed];
    for (const box of visible)
      visible.push(...this.childrenOf(box).filter((child) => child.samples >= least));
    // The sort is stable, so a box is never dropped before the boxes that rest on it.
    const widest = visible.sort((a, b) => b.samples - a.samples).slice(0, FlameGraph.MOST_BOXES);
    this.boxes = [...outer, ...widest].sort((a, b) => a.depth - b.depth || a.offset - b.offset);
  }

  // Splits a box's stacks by their next function, and lines the parts up widest first.
  childrenOf(parent) {
    const children = new Map();
    for (const stack of parent.members) {
      if (stack.frames.length === parent.depth) continue;
      const id = stack.frames.at(this.inverted ? -1 - parent.depth : parent.depth);
      let child = children.get(id);
      if (!child) {
        child = { id, parent, depth: parent.depth + 1, members: [], samples: 0, offset: 0 };
        children.set(id, child);
      }
      child.members.push(stack);
      child.samples += this.selection.counts[stack.index];
    }
    const inOrder = [...children.values()].sort((a, b) => b.samples - a.samples || a.id - b.id);
    let offset = parent.offset;
    for (const child of inOrder) {
      child.offset = offset;
      offset += child.samples;
    }
    return inOrder;
  }

  makeButton(box, pixels) {
    const fillsRow = box.depth <= this.zoomed.depth;
    const left = fillsRow ? 0 : (box.offset - this.zoomed.offset) / this.zoomed.samples;
    const width = fillsRow ? 1 : box.samples / this.zoomed.samples;
    const label = width * pixels >= FlameGraph.LEAST_PIXELS_FOR_TEXT ? this.nameOf(box) : "";
    const button = element("button", { tabIndex: -1, title: this.describe(box) }, label);

    button.style.cssText = `left: ${100 * left}%; width: ${100 * width}%;
      ${this.inverted ? "top" : "bottom"}: calc(${box.depth} * var(--row))`;
    button.classList.toggle("outer", box.depth < this.zoomed.depth);
    button.classList.toggle("hot", hottest.includes(box.id));
    button.classList.toggle("match", Boolean(this.matches?.[box.id]));
    box.button = coloured(button, box.parent ? functionColour(box.id) : OTHER_COLOUR);
    this.boxOf.set(button, box);
    return button;
  }

  nameOf(box) {
    return box.parent ? functions[box.id].name : "all";
  }

  pathTo(box) {
    return box.parent ? [...this.pathTo(box.parent), box.id] : [];
  }

  describe(box) {
    const share = box.parent ? box.samples / this.selection.samples : 1;
    return `${this.nameOf(box)} (${samplesText(box.samples)}, ${percent(share)})`;
  }

  showDetail(box) {
    const notes = box.parent
      ? [`95% interval ${intervalText(box.samples, this.selection.samples)}`, originOf(box.id)]
      : [];
    byId("detail").replaceChildren(
      this.describe(box),
      element("span", { className: "faint" }, ...notes.filter(Boolean).map((note) => ` · ${note}`)),
    );
  }

  moveFocus(box, event) {
    const row = this.boxes.filter((other) => other.depth === box.depth);
    const inner = this.boxes.find((other) => other.parent === box);
    const neighbours = {
      ArrowLeft: row[row.indexOf(box) - 1],
      ArrowRight: row[row.indexOf(box) + 1],
      ArrowUp: this.inverted ? box.parent : inner,
      ArrowDown: this.inverted ? inner : box.parent,
    };
    if (!(event.key in neighbours)) return;
    event.preventDefault();
    const next = neighbours[event.key]?.button;
    if (!next) return;
    box.button.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }
}
