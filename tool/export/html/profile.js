// The flame graph's section: the choice of counter, the search and the table of functions.
class Profile {
  static NOTES = {1: 'deeper recursion is folded in', 2: 'throttled: later time went to the caller'};

  constructor(data) {
    Object.assign(this, {data, trees: new Map(), radios: new Map()});
    this.graph = new FlameGraph(byId('flame'), node => this.describe(node));
    for (const counter of data.counters) byId('counters').append(this.tile(counter));
    byId('search').oninput = () => this.search();
    byId('reset').onclick = () => {
      this.graph.zoomTo(0);
      byId('flame').focus();
    };
    byId('functions').ontoggle = () => this.listFunctions();
    onKeys(byId('search'), {Enter: event => this.goToMatch(event.shiftKey ? -1 : 1)});
    addEventListener('keydown', event => {
      if (event.key !== '/' || event.target.type === 'search') return;
      event.preventDefault();
      byId('search').focus();
      byId('search').select();
    });
    this.choose(data.counters.find(counter => counter.isLeading) ?? data.counters[0]);
  }

  format(value, counter = this.counter) {
    const formats = {count: formatCount, time: formatTime, size: formatSize,
                     samples: samples => formatTime(samples * this.data.sampleNs)};
    return (counter.isEstimate && value ? '~' : '') + formats[counter.unit](value);
  }

  withShare(value) {
    const share = this.counter.isMaximum ? '' : ` (${formatShare(value, this.counter.total)})`;
    return this.format(value) + share;
  }

  tile(counter) {
    const radio = make('input', {type: 'radio', name: 'counter', value: counter.name,
                                 onchange: () => this.choose(counter)});
    this.radios.set(counter, radio);
    return make('label', {class: 'panel', title: counter.description}, radio,
      make('small', {}, counter.name), make('strong', {}, this.format(counter.total, counter)));
  }

  choose(counter) {
    if (!this.trees.has(counter)) this.trees.set(counter, new CallTree(counter, this.data.functions));
    this.counter = counter;
    this.tree = this.trees.get(counter);
    this.radios.get(counter).checked = true;
    byId('counter-title').replaceChildren(counter.description, faint(
      counter.isMaximum ? ', with widths that add up each path’s largest'
      : counter.peak ? `, ${this.format(counter.peak)} at the peak` : ''));
    this.graph.show(this.tree);
    this.search();
    this.listFunctions();
  }

  describe(node) {
    const {tree} = this;
    const notes = Object.entries(Profile.NOTES).filter(([flag]) => tree.flags[node] & flag);
    const parts = !tree.weight[0] ? [faint('Nothing was charged to this counter.')] : [
      placeParts(tree.place(node)), ': ', make('strong', {}, this.withShare(tree.total[node])),
      node > 0 && `, own ${this.withShare(tree.own[node])}`,
      notes.map(([, note]) => faint(`; ${note}`))];
    byId('flame-detail').replaceChildren(make('span', {}, ...parts));
    byId('reset').disabled = !this.graph.zoom;
  }

  // Text in double quotes must be the whole name.
  search() {
    const text = byId('search').value.trim(), part = text.toLowerCase();
    const whole = /^"(.+)"$/.exec(text)?.[1];
    this.found = text ? this.tree.search(name => (whole ? name === whole : name.toLowerCase().includes(part))) : null;
    this.matchAt = null;
    this.graph.highlight(this.found?.marks);
    this.countMatches();
  }

  countMatches() {
    const count = this.found?.nodes.length, position = this.matchAt === null ? '' : `${this.matchAt + 1} of `;
    byId('matches').value = !this.found ? '' : !count ? 'No match'
      : `${position}${formatPlural(count, 'frame')}, ${this.withShare(this.found.total)}`;
  }

  goToMatch(step) {
    const count = this.found?.nodes.length;
    if (!count) return;
    this.matchAt = this.matchAt === null ? 0 : (this.matchAt + step + count) % count;
    this.graph.select(this.found.nodes[this.matchAt]);
    this.countMatches();
  }

  // What a link to a function does: it shows the first of these counters that charges it.
  linkTo(...counterNames) {
    return name => {
      byId('search').value = `"${name}"`;
      const counters = counterNames.flatMap(
        wanted => this.data.counters.filter(counter => counter.name === wanted));
      for (const counter of [...counters, this.counter]) {
        this.choose(counter);
        if (this.found.nodes.length) break;
      }
      this.goToMatch(1);
    };
  }

  listFunctions() {
    if (!byId('functions').open) return;
    const format = value => this.withShare(value);
    byId('functions').lastElementChild.replaceChildren(new Table({
      title: `${this.counter.name} by function`,
      rows: this.tree.byFunction(),
      sortedBy: 'own',
      columns: [
        {title: 'Function', key: 'function', wide: true, cell: row => placeParts(row, this.linkTo())},
        {title: 'Own', key: 'own', format, bar: true},
        {title: 'With callees', key: 'total', format, bar: true},
      ],
    }).element);
  }
}
