// One counter: its figures as text, its trees, and which functions and lines it charges.
class Counter {
  constructor(facts, data) {
    Object.assign(this, facts, {facts, data});
    this.isEmpty = !facts.total && !facts.before;
  }

  get calls() {
    return this.madeCalls ??= new CallTree(this.facts, this.data.functions);
  }

  root(isInverted) {
    return isInverted ? this.callers ??= new CallerFrame(this.calls) : this.callees ??= new CalleeFrame(this.calls);
  }

  format = value => {
    const formats = {count: formatCount, time: formatTime, size: formatSize,
                     samples: samples => formatTime(samples * this.data.sampleNs)};
    return (this.isEstimate && value ? '~' : '') + formats[this.unit](value);
  };

  withShare = value => this.format(value) + (this.isMaximum ? '' : ` (${formatShare(value, this.total)})`);

  change = growth => make('span', {class: growth > 0 ? 'grew' : growth < 0 ? 'shrank' : 'faint'},
                          formatChange(growth, this.format));

  // Its figures by line, for each file of each function of this name.
  listingsOf(name) {
    this.listingsByName ??= groupByName(this.listings ?? [], this.data.functions);
    return this.listingsByName.get(name) ?? [];
  }

  charges({function: name}) {
    if (this.isEmpty) return false;
    if (this.listings) return this.listingsOf(name).length > 0;
    this.names ??= new Set(this.calls.byFunction(this.root().paths).map(row => row.function));
    return this.names.has(name);
  }

  chargesLine({function: name, line}) {
    return !this.isEmpty &&
           this.listingsOf(name).some(({lines}) => lines.some(one => one.line === line && one.own));
  }
}

// `items` have the number of a `function`.
function groupByName(items, functions) {
  const groups = new Map();
  for (const item of items) {
    const name = functions[item.function].function;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(item);
  }
  return groups;
}

// Gives the data Counters, in place of the bare facts.
function prepareCounters(data) {
  const ids = new Map();
  data.functions.forEach((place, id) => {
    if (!ids.has(place.function)) ids.set(place.function, id);
    place.nameId = ids.get(place.function);
  });
  data.counters = data.counters.map(facts => new Counter(facts, data));
}

const counterNamed = (data, name) => data.counters.find(counter => counter.name === name);
