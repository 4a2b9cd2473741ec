// One counter's call tree, in flat arrays. Nodes are numbered in pre-order from the root, 0, so a
// node's descendants are the numbers up to its `end`. Paths can be very deep: nothing recurses.
class CallTree {
  static FIELDS = 4;

  constructor(counter, functions) {
    const size = counter.tree.length / CallTree.FIELDS + 1;
    Object.assign(this, {counter, functions, size});
    for (const name of ['function', 'depth', 'flags', 'parent', 'end']) this[name] = new Int32Array(size);
    // `weight` is what takes up room. It differs from `total` for maxima and for values below 0.
    for (const name of ['own', 'total', 'weight', 'start']) this[name] = new Float64Array(size);
    this.read(counter.tree);
    this.addUp();
  }

  read(numbers) {
    const lastAtDepth = [0];
    for (let node = 1, at = 0; node < this.size; node++) {
      this.function[node] = numbers[at++];
      const depth = this.depth[node] = numbers[at++];
      this.own[node] = numbers[at++];
      this.flags[node] = numbers[at++];
      this.parent[node] = lastAtDepth[depth - 1];
      lastAtDepth[depth] = node;
    }
  }

  combine(a, b) {
    return this.counter.isMaximum ? Math.max(a, b) : a + b;
  }

  addUp() {
    const {parent, end, own, total, weight, start} = this;
    for (let node = this.size - 1; node > 0; node--) {
      const above = parent[node];
      end[node] ||= node + 1;
      end[above] ||= end[node];
      total[node] = this.combine(total[node], own[node]);
      total[above] = this.combine(total[above], total[node]);
      weight[node] += Math.abs(own[node]);
      weight[above] += weight[node];
    }
    end[0] = this.size;
    const taken = new Float64Array(this.size);
    for (let node = 1; node < this.size; node++) {
      start[node] = start[parent[node]] + taken[parent[node]];
      taken[parent[node]] += weight[node];
    }
  }

  place(node) {
    return node ? this.functions[this.function[node]] : {function: 'all'};
  }

  children(node) {
    const found = [];
    for (let child = node + 1; child < this.end[node]; child = this.end[child])
      if (this.weight[child]) found.push(child);
    return found;
  }

  contains(outer, node) {
    return outer <= node && node < this.end[outer];
  }

  // `nodes` are those whose name passes `test`, heaviest first, and `total` counts no path twice.
  // `marks` is 2 for them, and 1 for their callers.
  search(test) {
    const passes = this.functions.map(place => test(place.function));
    const found = {nodes: [], total: 0, marks: new Uint8Array(this.size)};
    for (let node = 1, counted = 0; node < this.size; node++) {
      if (!passes[this.function[node]] || !this.weight[node]) continue;
      found.nodes.push(node);
      found.marks[node] = 2;
      for (let above = this.parent[node]; !found.marks[above]; above = this.parent[above])
        found.marks[above] = 1;
      if (node < counted) continue;
      found.total = this.combine(found.total, this.total[node]);
      counted = this.end[node];
    }
    found.nodes.sort((a, b) => this.weight[b] - this.weight[a]);
    return found;
  }

  // A row for each function name, largest own value first. Recursion adds to a total once.
  byFunction() {
    const rows = new Map();
    for (let node = 1; node < this.size; node++) {
      const place = this.place(node);
      if (!rows.has(place.function)) rows.set(place.function, {...place, own: 0, total: 0, counted: 0});
      const row = rows.get(place.function);
      row.own = this.combine(row.own, this.own[node]);
      if (node < row.counted) continue;
      row.total = this.combine(row.total, this.total[node]);
      row.counted = this.end[node];
    }
    return [...rows.values()].filter(row => row.total || row.own).sort((a, b) => b.own - a.own);
  }
}
