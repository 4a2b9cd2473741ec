// A function's source, with one counter's figures beside each line.
class SourceView {
  constructor(data) {
    this.data = data;
    this.excerpts = groupByName(data.excerpts, data.functions);
    this.element = make('div', {class: 'panel', id: 'source'});
  }

  has(name) {
    return this.excerpts.has(name);
  }

  // One for each file of each function of this name: those that the counter charges come first.
  partsOf(name, counter) {
    const parts = new Map(), partFor = ({function: id, file}) => {
      if (!parts.has(`${id} ${file}`)) parts.set(`${id} ${file}`, {file, figures: new Map(), texts: {}});
      return parts.get(`${id} ${file}`);
    };
    for (const listing of counter.listingsOf(name))
      for (const figures of listing.lines) partFor(listing).figures.set(figures.line, figures);
    for (const excerpt of this.excerpts.get(name) ?? []) partFor(excerpt).texts = excerpt.lines;
    return [...parts.values()];
  }

  // `markedLine` is outlined. Without one, the line with most is brought into sight.
  show(name, markedLine, counter) {
    const parts = this.partsOf(name, counter), figures = parts.flatMap(part => [...part.figures.values()]);
    const most = largest(figures, ({total}) => Math.abs(total));
    const rows = parts.flatMap(part => this.rowsOf(part, markedLine, counter, most));
    const head = make('tr', {}, ['Own', 'Total', 'Line'].map(title => make('th', {class: 'number'}, title)), make('th'));
    const scroller = make('div', {class: 'scroller', tabindex: 0, role: 'region', 'aria-label': `Source of ${name}`},
      make('table', {}, make('thead', {}, head), make('tbody', {}, rows)));
    const about = figures.length ? `, with ${counter.name} of all its calls` : `, which ${counter.name} does not charge`;
    this.element.replaceChildren();
    fill(this.element, {}, [
      make('div', {class: 'toolbar'}, make('strong', {}, make('code', {}, name), faint(about))),
      !this.has(name) && note(this.whyNoSource(parts)),
      parts.some(part => part.file) && scroller]);
    const row = scroller.querySelector('.marked') ?? scroller.querySelector('.hottest');
    if (row) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
  }

  whyNoSource(parts) {
    if (!parts.some(part => part.file)) return 'It has no lines: build it with the plugin or with -g.';
    return this.data.omitsSource ? 'The page was exported with --no-source.'
      : 'Its source is a system header, or was not found. Export again with --source-dir to name its folder.';
  }

  rowsOf({file, figures, texts}, markedLine, counter, most) {
    const numbers = [...new Set([...figures.keys(), ...Object.keys(texts).map(Number)])].sort((a, b) => a - b);
    const across = (kind, text) => make('tr', {class: kind}, make('td', {colspan: 4}, text));
    const hasText = Object.keys(texts).length > 0;
    return [across('file', file), ...numbers.flatMap((number, at) => {
      const {own, total} = figures.get(number) ?? {};
      const row = make('tr', {}, [own && counter.format(own), total && counter.format(total), number]
        .map(figure => make('td', {class: 'number'}, figure || '')), make('td', {}, texts[number]));
      row.classList.toggle('charged', Boolean(total));
      row.classList.toggle('hottest', Math.abs(total) === most);
      row.classList.toggle('marked', number > 0 && number === markedLine);
      if (total) row.style.setProperty('--heat', `${6 + 30 * Math.abs(total) / most}%`);
      return hasText && at && number > numbers[at - 1] + 1 ? [across('gap', '⋯'), row] : [row];
    })];
  }
}
