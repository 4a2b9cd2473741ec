// The bars of a flame graph, over a CallTree. A frame makes its children when first asked for them,
// since the inverted tree of a million paths can have tens of millions.
//
// Each has a `place`, a `name` (the nameId), a `weight`, a `total`, its `before` in a comparison,
// and the `paths` that it stands for. leadsTo() says whether a search's match is on one of them.
class Frame {
  constructor(tree, parent, node) {
    Object.assign(this, {tree, parent, depth: parent ? parent.depth + 1 : 0});
    this.place = tree.place(node);
    this.name = tree.name[node];
  }

  get children() {
    return this.madeChildren ??= this.makeChildren();
  }

  // From the root to this one.
  get lineage() {
    const frames = [];
    for (let frame = this; frame; frame = frame.parent) frames.push(frame);
    return frames.reverse();
  }

  // Follows these names down, as far as they lead.
  descend(names) {
    let frame = this;
    for (const name of names) {
      const child = frame.children.find(one => one.name === name);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  // `found` is what CallTree.search gave.
  matches(found) {
    return this.depth > 0 && found.passes[this.name];
  }
}

const heaviest = frames => frames.reduce((best, frame) => (frame.weight > best.weight ? frame : best), frames[0]);

// The names of a node and its callers, innermost first, as far up as `outer`.
function namesUp(tree, node, outer = 0) {
  const names = [];
  for (; node !== outer; node = tree.parent[node]) names.push(tree.name[node]);
  return names;
}

// The usual graph: a frame's children are what it called.
class CalleeFrame extends Frame {
  constructor(tree, parent = null, node = 0) {
    super(tree, parent, node);
    this.node = node;
    for (const figure of ['weight', 'total', 'own', 'before', 'flags']) this[figure] = tree[figure][node];
  }

  makeChildren() {
    return this.tree.children(this.node).map(node => new CalleeFrame(this.tree, this, node));
  }

  get paths() {
    return this.tree.pathsThrough(this.node);
  }

  leadsTo(found) {
    return found.leads[this.node];
  }

  // Asked of the root.
  frameOf(node) {
    return this.descend(namesUp(this.tree, node).reverse());
  }
}

// The inverted graph: the root's children are the functions that paths end in, and a frame's
// children are its callers. A frame has its `paths`, and in `reached` how far up each it has come.
// Its children share those two arrays, each a part.
class CallerFrame extends Frame {
  constructor(tree, parent = null, paths = tree.pathsThrough(0), reached = paths.slice()) {
    super(tree, parent, parent ? reached[0] : 0);
    let weight = 0, total = 0, before = 0;
    for (let at = 0; at < paths.length; at++) {
      weight += tree.ownWeight[paths[at]];
      total = tree.combine(total, tree.own[paths[at]]);
      if (tree.isComparison) before = tree.combine(before, tree.ownBefore[paths[at]]);
    }
    Object.assign(this, {paths, reached, weight, total, before});
  }

  // A counting sort by the next function's name. Paths that have no more callers are in no child.
  makeChildren() {
    const {tree, paths, reached} = this, {name, parent} = tree, NONE = tree.functions.length;
    const next = reached.slice(), keys = new Int32Array(next.length), unsorted = paths.slice();
    const counts = tree.countsByName ??= new Int32Array(NONE + 1), names = [];
    for (let at = 0; at < next.length; at++) {
      if (this.depth) next[at] = parent[next[at]];
      keys[at] = next[at] ? name[next[at]] : NONE;
      if (!counts[keys[at]]++) names.push(keys[at]);
    }
    let taken = 0;
    const parts = names.map(key => ({key, start: taken, end: taken += counts[key]}));
    for (const {key, start} of parts) counts[key] = start;
    for (let at = 0; at < next.length; at++) {
      const to = counts[keys[at]]++;
      paths[to] = unsorted[at];
      reached[to] = next[at];
    }
    for (const key of names) counts[key] = 0;
    return parts.filter(({key}) => key !== NONE)
      .map(({start, end}) => new CallerFrame(tree, this, paths.subarray(start, end), reached.subarray(start, end)))
      .sort((a, b) => b.weight - a.weight);
  }

  leadsTo(found) {
    if (this.searched !== found) this.hasMatch = this.paths.some(node => found.inside[node]);
    this.searched = found;
    return this.hasMatch;
  }

  // Asked of the root. A node shows once for each path through it; this is on the heaviest.
  frameOf(node) {
    const {tree} = this;
    const last = tree.pathsThrough(node).reduce((a, b) => (tree.ownWeight[b] > tree.ownWeight[a] ? b : a));
    return this.descend(namesUp(tree, last, tree.parent[node]));
  }
}

// One bar for those of a frame's children that are too narrow to draw.
class NarrowFrames extends Frame {
  constructor(parent, narrow) {
    super(parent.tree, parent, 0);
    const combined = figure => narrow.reduce((all, frame) => this.tree.combine(all, frame[figure]), 0);
    Object.assign(this, {narrow, place: {function: formatPlural(narrow.length, 'narrow frame')},
                         weight: sum(narrow, frame => frame.weight),
                         total: combined('total'), before: combined('before')});
  }

  makeChildren() {
    return [];
  }

  matches(found) {
    return this.narrow.some(frame => frame.matches(found) || frame.leadsTo(found));
  }

  leadsTo() {
    return false;
  }
}
