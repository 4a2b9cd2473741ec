// The flame graph's section: the choice of counter, the search, the table of functions and the
// source. In the view, `zoom` is the nameIds from the root to a frame.
class Profile {
  static NOTES = {1: 'deeper recursion is folded in', 2: 'throttled: later time went to the caller'};

  constructor(data) {
    this.data = data;
    this.source = data.excerpts && new SourceView(data);
  }

  // `opening` has the `counter`, and maybe the `place`, to show until the reader chooses.
  show(opening) {
    const {counters} = this.data, empty = counters.filter(one => one.isEmpty && one !== opening.counter);
    this.opening = opening;
    this.offered = counters.filter(counter => !empty.includes(counter));
    showSection('profile');
    byId('counters').append(...this.offered.map(counter => this.tile(counter)));
    fill(byId('uncharged'), {}, [
      empty.length > 0 && `At zero: ${empty.map(one => one.name).join(', ')}. `,
      this.data.waiters?.length > 0 && 'LOCK_WAIT has only the waits that ended; Locks has those still going on.']);
    this.graph = new FlameGraph(byId('flame'), {
      onPoint: frame => this.describe(frame),
      onZoom: (frame, isChosen) => {
        const changes = {zoom: frame.lineage.slice(1).map(one => one.name).join('.'), at: 'profile'};
        if (isChosen) view.go({...changes, source: '', line: ''});
        else view.adjust(changes);
      },
    });
    this.functions = this.functionTable();
    fill(byId('under-flame'), {}, [this.functions.element, this.source?.element]);
    this.listen();
    view.watch(['counter', 'inverted', 'zoom'], () => this.showGraph());
    view.watch(['counter', 'search'], () => this.search());
    if (this.source) view.watch(['counter', 'inverted', 'zoom', 'source', 'line'], () => this.showSource());
  }

  listen() {
    byId('search').oninput = () => view.adjust({search: byId('search').value, at: 'profile'});
    byId('invert').onclick = () => view.go({inverted: view.get('inverted') ? '' : 'yes', zoom: '', at: 'profile'});
    byId('reset').onclick = () => {
      byId('flame').focus();
      this.graph.zoomTo(this.root);
    };
    onKeys(byId('search'), {Enter: event => this.goToMatch(event.shiftKey ? -1 : 1)});
    addEventListener('keydown', event => {
      if (event.key !== '/' || event.target.type === 'search') return;
      event.preventDefault();
      byId('search').focus();
      byId('search').select();
    });
  }

  get counter() {
    return this.offered.find(counter => counter.name === view.get('counter')) ?? this.opening.counter;
  }

  // Without autocomplete="off", Back would light the radio that was lit when the page was left.
  tile(counter) {
    counter.radio = make('input', {type: 'radio', name: 'counter', value: counter.name, autocomplete: 'off',
      onchange: () => view.go({counter: counter.name, zoom: '', source: '', line: '', at: 'profile'})});
    const figure = this.data.before ? counter.change(counter.total - counter.before) : counter.format(counter.total);
    return make('label', {class: 'panel', title: counter.description}, counter.radio,
      make('small', {}, counter.name, counter.addsUpPeaks && ', added up'), make('strong', {}, figure));
  }

  static remarkOn(counter) {
    if (counter.addsUpPeaks) return ', of each process added up: the peaks need not have come at once';
    if (counter.isMaximum) return ', with widths that add up each path’s largest';
    if (counter.before !== undefined) return ': red grew, blue shrank, and a path is as wide as in its larger run';
    return counter.peakText ? `, ${counter.peakText}` : '';
  }

  showGraph() {
    const {counter} = this, isInverted = Boolean(view.get('inverted'));
    this.root = counter.root(isInverted);
    const zoom = this.root.descend(view.get('zoom').split('.').filter(Boolean).map(Number));
    counter.radio.checked = true;
    byId('invert').ariaPressed = isInverted;
    byId('reset').disabled = zoom === this.root;
    byId('counter-title').replaceChildren(counter.description, faint(Profile.remarkOn(counter)));
    if (this.graph.found?.counter !== counter) this.graph.found = null;
    this.graph.show(zoom);

    const rows = counter.calls.byFunction(zoom.paths);
    for (const row of rows) Object.assign(row, {ownGrowth: row.own - row.ownBefore, growth: row.total - row.before});
    this.functions.title.replaceChildren(
      `${counter.name} by function`, faint(zoom.parent ? `, within the zoom on ${zoom.place.function}` : ''));
    this.functions.show(rows.sort((a, b) => b.ownGrowth - a.ownGrowth || b.growth - a.growth));
  }

  functionTable() {
    const figure = how => value => this.counter[how](value);
    const linksOf = ({function: name}) => ({ofName: part => view.link(
      {search: `"${name}"`, source: name, line: ''}, {title: 'Mark it in the flame graph'}, part, () => {})});
    return new Table({
      id: 'functions', title: 'By function', rows: [], sortedBy: this.data.before ? 'ownGrowth' : 'own',
      columns: [placeColumn('Function', linksOf), ...(this.data.before ? [
        {title: 'Own before', key: 'ownBefore', format: figure('format')},
        {title: 'Own after', key: 'own', format: figure('format')},
        {title: 'Own change', key: 'ownGrowth', format: figure('change')},
        {title: 'Change with callees', key: 'growth', format: figure('change')},
      ] : [
        {title: 'Own', key: 'own', format: figure('withShare'), bar: true},
        {title: 'With callees', key: 'total', format: figure('withShare'), bar: true},
      ])],
    });
  }

  // Unless a link chose one: the first finding's, the zoomed function, or the one with most.
  showSource() {
    const {counter, graph: {zoom}, functions: {rows}, opening, source} = this;
    const hasSource = row => source.has(row.function);
    const place = view.get('source') ? {function: view.get('source'), line: Number(view.get('line'))}
      : !view.get('counter') && !zoom.parent && opening.place;
    const fallback = (zoom.parent && counter.charges(zoom.place) && zoom.place) || rows.find(hasSource) ||
                     rows.find(row => row.line);
    source.element.hidden = !place && !fallback;
    if (!source.element.hidden) source.show((place || fallback).function, place?.line, counter);
  }

  describe(frame) {
    const {counter} = this, strong = text => make('strong', {}, text);
    const notes = Object.entries(Profile.NOTES).filter(([flag]) => frame.flags & flag).map(([, text]) => text);
    if (frame.narrow) notes.push('zoom in, or see the table of functions');
    const figures = this.data.before
      ? [strong(counter.change(frame.total - frame.before)),
         `, from ${counter.format(frame.before)} to ${counter.format(frame.total)}`]
      : [strong(counter.withShare(frame.total)), frame.node > 0 && `, own ${counter.withShare(frame.own)}`];
    const parts = !this.root.weight ? [faint('Nothing was charged to this counter.')]
      : [placeParts(frame.place), ': ', figures, notes.map(text => faint(`; ${text}`))];
    byId('flame-detail').replaceChildren(make('span', {}, ...parts));
  }

  // Text in double quotes must be the whole name.
  search() {
    const {counter} = this, typed = view.get('search'), text = typed.trim(), part = text.toLowerCase();
    const whole = /^"(.+)"$/.exec(text)?.[1];
    const test = name => (whole ? name === whole : name.toLowerCase().includes(part));
    if (byId('search').value !== typed) byId('search').value = typed;
    this.found = text ? {...counter.calls.search(test), counter} : null;
    this.matchAt = null;
    this.graph.highlight(this.found);
    this.countMatches();
  }

  countMatches() {
    const count = this.found?.nodes.length, position = this.matchAt === null ? '' : `${this.matchAt + 1} of `;
    byId('matches').value = !this.found ? '' : !count ? 'No match'
      : `${position}${formatPlural(count, 'frame')}, ${this.counter.withShare(this.found.total)}`;
  }

  goToMatch(step) {
    const count = this.found?.nodes.length;
    if (!count) return;
    this.matchAt = this.matchAt === null ? 0 : (this.matchAt + step + count) % count;
    this.graph.select(this.root.frameOf(this.found.nodes[this.matchAt]));
    this.countMatches();
  }

  // The counter that says most about a place: by preference one of those named, and one that
  // charges its very line. There is none if nothing charges its function.
  counterFor(place, names) {
    const named = names.map(name => counterNamed(this.data, name)).filter(Boolean);
    return named.find(counter => counter.chargesLine(place)) ?? named.find(counter => counter.charges(place)) ??
      this.data.counters.find(counter => counter.charges(place));
  }

  // For placeParts. A link is made only where it leads to something.
  linksTo(...counterNames) {
    return place => {
      const counter = this.counterFor(place, counterNames), {function: name, line} = place;
      const changes = {counter: counter?.name, zoom: '', source: name, line};
      const showInGraph = () => {
        goTo(byId('profile'), byId('flame'));
        this.matchAt = null;
        this.goToMatch(1);
      };
      return {
        ofName: counter && (part => view.link({...changes, search: `"${name}"`, at: 'profile'},
          {title: 'Show in the flame graph'}, part, showInGraph)),
        ofLine: this.source?.has(name) ? part => view.link({...changes, search: '', at: 'source'},
          {class: 'line'}, part, () => goTo(byId('source'))) : undefined,
      };
    };
  }
}
