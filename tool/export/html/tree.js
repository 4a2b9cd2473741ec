// One counter's call tree, in flat arrays. Nodes are numbered in pre-order from the root, 0, so a
// node's descendants are the numbers up to its `end`. Paths can be very deep: nothing recurses.
class CallTree {
  // `functions` have a `nameId`, which is the same for those of one name.
  constructor(counter, functions) {
    const size = counter.nodeCount + 1;
    Object.assign(this, {counter, functions, size, isComparison: counter.before !== undefined});
    for (const name of ['function', 'name', 'flags', 'parent', 'end']) this[name] = new Int32Array(size);
    this.isHelper = new Uint8Array(size);
    this.own = new Float64Array(size);
    this.ownBefore = new Float64Array(this.isComparison ? size : 0);
    this.read(counter.tree);
    this.total = this.addUp(this.own);
    this.before = this.addUp(this.ownBefore);
    this.weigh();
  }

  // Reads what export/html_profile.c packed.
  read(text) {
    const FIRST_CHARACTER = '?'.charCodeAt(0), DIGITS = 32, lastAtDepth = [0];
    let at = 0;
    const next = () => {
      const first = text.charCodeAt(at++) - FIRST_CHARACTER;
      let number = (first % DIGITS) >> 1;
      for (let digit = first, unit = DIGITS / 2; digit >= DIGITS; unit *= DIGITS) {
        digit = text.charCodeAt(at++) - FIRST_CHARACTER;
        number += (digit % DIGITS) * unit;
      }
      return first & 1 ? -number : number;
    };
    for (let node = 1; node < this.size; node++) {
      this.function[node] = next();
      this.name[node] = this.functions[this.function[node]].nameId;
      const depth = next();
      const flags = next();
      this.flags[node] = flags >> 1;
      this.isHelper[node] = flags & 1;
      this.own[node] = next();
      if (this.isComparison) this.ownBefore[node] = next();
      this.parent[node] = lastAtDepth[depth - 1];
      lastAtDepth[depth] = node;
    }
  }

  combine(a, b) {
    return this.counter.isMaximum ? Math.max(a, b) : a + b;
  }

  // Each node's value together with its descendants'.
  addUp(values) {
    const totals = values.slice(), {parent} = this;
    for (let node = totals.length - 1; node > 0; node--)
      totals[parent[node]] = this.combine(totals[parent[node]], totals[node]);
    return totals;
  }

  // Weight is what takes up room. It differs from the total for maxima, for values below 0, and in
  // a comparison, where a path that is gone must still show.
  weigh() {
    const {parent, end, own, ownBefore, isComparison} = this;
    const ownWeight = this.ownWeight = new Float64Array(this.size);
    const weight = this.weight = new Float64Array(this.size);
    for (let node = this.size - 1; node > 0; node--) {
      ownWeight[node] = Math.max(Math.abs(own[node]), isComparison ? Math.abs(ownBefore[node]) : 0);
      weight[node] += ownWeight[node];
      weight[parent[node]] += weight[node];
      end[node] ||= node + 1;
      end[parent[node]] ||= end[node];
    }
    end[0] = this.size;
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

  // The nodes from this one down that were charged themselves: one for each path.
  pathsThrough(node) {
    const found = new Int32Array(this.end[node] - node);
    let count = 0;
    for (let at = node; at < this.end[node]; at++) if (this.ownWeight[at]) found[count++] = at;
    return found.subarray(0, count);
  }

  // `nodes` are those whose name passes `test`, heaviest first, and `total` counts no path twice.
  // `passes` is by name. `leads` marks those nodes and their callers, and `inside` their callees.
  search(test) {
    const passes = this.functions.map(place => test(place.function));
    const found = {passes, nodes: [], total: 0, leads: new Uint8Array(this.size),
                   inside: new Uint8Array(this.size)};
    for (let node = 1, counted = 0; node < this.size; node++) {
      if (!passes[this.name[node]] || !this.weight[node]) continue;
      found.nodes.push(node);
      for (let above = node; !found.leads[above]; above = this.parent[above]) found.leads[above] = 1;
      if (node < counted) continue;
      found.total = this.combine(found.total, this.total[node]);
      counted = this.end[node];
      found.inside.fill(1, node, counted);
    }
    found.nodes.sort((a, b) => this.weight[b] - this.weight[a]);
    return found;
  }

  // As in the text report, the standard library and lock wrappers count as the function that called
  // them. Probes count each function's own calls, so their counters are left as they are.
  // Returns, for each node, the node whose row it adds to.
  rowNodes() {
    const folds = !['CALL_COUNT', 'CALL_TIME'].includes(this.counter.name), nodes = new Int32Array(this.size);
    for (let node = 1; node < this.size; node++)
      nodes[node] = (folds && this.isHelper[node] && nodes[this.parent[node]]) || node;
    return nodes;
  }

  // A row for each function name on these paths. Recursion adds to a total once.
  byFunction(paths) {
    const only = values => {
      const kept = new Float64Array(values.length);
      for (let at = 0; kept.length && at < paths.length; at++) kept[paths[at]] = values[paths[at]];
      return kept;
    };
    const own = only(this.own), total = this.addUp(own), rows = [];
    const ownBefore = only(this.ownBefore), before = this.addUp(ownBefore), rowNodes = this.rowNodes();
    for (let node = 1; node < this.size; node++) {
      if (!total[node] && !own[node] && !before[node]) continue;
      const row = rows[this.name[rowNodes[node]]] ??=
        {...this.place(node), own: 0, total: 0, ownBefore: 0, before: 0, counted: 0};
      row.own = this.combine(row.own, own[node]);
      if (this.isComparison) row.ownBefore = this.combine(row.ownBefore, ownBefore[node]);
      if (node < row.counted) continue;
      row.total = this.combine(row.total, total[node]);
      if (this.isComparison) row.before = this.combine(row.before, before[node]);
      row.counted = this.end[node];
    }
    return Object.values(rows);
  }
}
