// A sortable table that makes elements only for the rows on show.
//
// A column has a `title` and the `key` of the row's member to sort by. With a `format` it is a
// number, and `bar` adds a bar; otherwise `cell` may give its content. `wide` lets it wrap.
class Table {
  static PAGE = 12;

  // `rows` come sorted by the column whose key is `sortedBy`, if any. `detail` opens a row up.
  constructor({title, columns, rows, sortedBy, detail}) {
    Object.assign(this, {columns, rows, detail, limit: Table.PAGE, filter: ''});
    this.order = {key: sortedBy, sign: -1};
    this.maxima = columns.map(column => column.bar && largest(rows, row => row[column.key]));
    this.headings = columns.map(column => make('th', {scope: 'col', class: Table.classOf(column)},
      make('button', {class: 'plain', onclick: () => this.sortBy(column)}, column.title)));
    this.body = make('tbody');
    this.more = make('button', {class: 'more', onclick: () => this.update({limit: this.limit * 4})});
    const filter = make('input', {type: 'search', placeholder: 'Filter', 'aria-label': `Filter: ${title}`,
      oninput: () => this.update({filter: filter.value.trim().toLowerCase()})});
    const head = make('tr', {}, detail && make('th', {'aria-label': 'Details'}), this.headings);
    this.element = make('div', {class: 'panel'},
      make('div', {class: 'toolbar'}, make('strong', {}, title), rows.length > Table.PAGE && filter),
      make('div', {class: 'scroller'},
        make('table', {'aria-label': title}, make('thead', {}, head), this.body)),
      this.more);
    this.update();
  }

  static classOf(column) {
    return column.format ? 'number' : column.wide ? 'wide' : undefined;
  }

  sortBy({key}) {
    const isNumber = this.rows.some(row => typeof row[key] === 'number');
    const sign = this.order.key === key ? -this.order.sign : isNumber ? -1 : 1;
    const compare = isNumber ? (a = -1, b = -1) => a - b
                             : new Intl.Collator('en', {numeric: true}).compare;
    this.update({order: {key, sign},
                 rows: [...this.rows].sort((a, b) => sign * compare(a[key], b[key]))});
  }

  passes(row) {
    return Object.values(row).some(
      value => typeof value === 'string' && value.toLowerCase().includes(this.filter));
  }

  update(changes) {
    Object.assign(this, changes);
    const rows = this.filter ? this.rows.filter(row => this.passes(row)) : this.rows;
    this.body.replaceChildren();
    for (const row of rows.slice(0, this.limit)) this.body.append(this.rowElement(row));
    this.more.hidden = rows.length <= this.limit;
    this.more.textContent = `Show more (${formatCount(rows.length - this.limit)} left)`;
    const direction = this.order.sign < 0 ? 'descending' : 'ascending';
    this.columns.forEach((column, at) => {
      this.headings[at].ariaSort = column.key === this.order.key ? direction : null;
    });
  }

  rowElement(row) {
    const cells = this.columns.map((column, at) => {
      const value = row[column.key];
      const content = column.cell ? column.cell(row)
                    : column.format && value !== undefined ? column.format(value) : value;
      const cell = make('td', {class: Table.classOf(column)}, content);
      if (this.maxima[at]) {
        cell.classList.add('bar');
        cell.style.setProperty('--share', `${100 * value / this.maxima[at]}%`);
      }
      return cell;
    });
    return make('tr', {}, this.detail && this.opener(row), cells);
  }

  opener(row) {
    let opened = null;
    const button = make('button', {class: 'plain', 'aria-label': 'Details', 'aria-expanded': false});
    button.onclick = () => {
      opened?.remove();
      opened = opened ? null : make('tr', {class: 'detail'},
        make('td', {colspan: this.columns.length + 1}, this.detail(row)));
      if (opened) button.closest('tr').after(opened);
      button.ariaExpanded = Boolean(opened);
    };
    return make('td', {class: 'opener'}, button);
  }
}
