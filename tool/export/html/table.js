// A table that makes elements only for the rows on show. Its sort and its filter are in the view.
//
// A column has a `title` and the `key` of the row's member to sort by. With a `format` it is a
// number, and `bar` adds a bar. `cell` may give its content, and `text` what the filter searches.
// `wide` lets it wrap.
class Table {
  static PAGE = 12;
  static FEWEST_TO_FILTER = 9;

  // `rows` come sorted, largest first, by the column whose key is `sortedBy`, if any. `detail`
  // opens a row up. Columns that are false are left out.
  constructor({id, title, columns, rows, sortedBy, detail}) {
    Object.assign(this, {id, columns: columns.filter(Boolean), sortedBy, detail, rows});
    this.headings = this.columns.map(column => make('th', {scope: 'col', class: Table.classOf(column)},
      make('button', {class: 'plain', onclick: () => this.sortBy(column)}, column.title)));
    this.title = make('strong', {}, title);
    this.body = make('tbody');
    this.more = make('button', {class: 'more', onclick: () => this.showMore()});
    this.filter = make('input', {type: 'search', placeholder: 'Filter', autocomplete: 'off',
      'aria-label': `Filter: ${title}`,
      oninput: () => view.adjust({[`${id}.filter`]: this.filter.value, at: id})});
    const head = make('tr', {}, detail && make('th', {'aria-label': 'Details'}), this.headings);
    this.element = make('div', {class: 'panel', id},
      make('div', {class: 'toolbar'}, this.title, this.filter),
      make('div', {class: 'scroller'},
        make('table', {'aria-label': title}, make('thead', {}, head), this.body)),
      this.more);
    view.watch([`${id}.sort`, `${id}.filter`], () => this.show(this.rows));
  }

  static classOf(column) {
    return column.format ? 'number' : column.wide ? 'wide' : undefined;
  }

  // A column's key, after a minus sign if the largest come first.
  get order() {
    return view.get(`${this.id}.sort`) || `-${this.sortedBy}`;
  }

  isNumber(key) {
    return this.rows.some(row => typeof row[key] === 'number');
  }

  sortBy({key}) {
    const isDescending = this.order === key || (this.order !== `-${key}` && this.isNumber(key));
    view.adjust({[`${this.id}.sort`]: isDescending ? `-${key}` : key, at: this.id});
  }

  sorted(rows) {
    const key = this.order.replace(/^-/, ''), sign = key === this.order ? 1 : -1;
    this.columns.forEach((column, at) => {
      this.headings[at].ariaSort = column.key !== key ? null : sign < 0 ? 'descending' : 'ascending';
    });
    if (this.order === `-${this.sortedBy}`) return rows;
    const compare = this.isNumber(key) ? (a = -1, b = -1) => a - b
                                       : new Intl.Collator('en', {numeric: true}).compare;
    return [...rows].sort((a, b) => sign * compare(a[key], b[key]));
  }

  // Amounts are not searched, or any digit would match nearly every row.
  textOf(row) {
    return this.columns.map(column => column.text?.(row) ?? (column.format ? '' : row[column.key]))
      .join('\n').toLowerCase();
  }

  show(rows) {
    const typed = view.get(`${this.id}.filter`), wanted = typed.trim().toLowerCase();
    if (this.filter.value !== typed) this.filter.value = typed;
    this.filter.hidden = rows.length < Table.FEWEST_TO_FILTER && !typed &&
                         document.activeElement !== this.filter;
    this.rows = rows;
    this.maxima = this.columns.map(column => column.bar && largest(rows, row => row[column.key] ?? 0));
    this.passing = this.sorted(wanted ? rows.filter(row => this.textOf(row).includes(wanted)) : rows);
    this.shownCount = 0;
    this.body.replaceChildren();
    this.addRows(Table.PAGE);
    if (wanted && !this.passing.length)
      this.body.append(make('tr', {}, make('td', {colspan: this.columns.length + 1}, faint('No match'))));
  }

  addRows(count) {
    const added = this.passing.slice(this.shownCount, this.shownCount + count)
      .map(row => this.body.appendChild(this.rowElement(row)));
    this.shownCount += added.length;
    this.more.hidden = this.shownCount === this.passing.length;
    this.more.textContent = `Show more (${formatCount(this.passing.length - this.shownCount)} left)`;
    return added;
  }

  // The button may go, so the keyboard moves to the first of the new rows.
  showMore() {
    const [first] = this.addRows(3 * this.shownCount);
    first.tabIndex = -1;
    first.focus({preventScroll: true});
  }

  rowElement(row) {
    const cells = this.columns.map((column, at) => {
      const value = row[column.key];
      const content = column.cell ? column.cell(row)
                    : column.format && value !== undefined ? column.format(value) : value;
      const cell = make('td', {class: Table.classOf(column)}, content);
      if (this.maxima[at] && value) {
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

const tableIfAny = options => options.rows.length > 0 && new Table(options).element;

const placeText = ({function: name = '', via, ...place}) => `${name} ${lineText(place)} ${via ?? ''}`;

// For rows that are places.
const placeColumn = (title, linksOf) =>
  ({title, key: 'function', wide: true, cell: row => placeParts(row, linksOf), text: placeText});

// For a number that names something, so that the filter finds "4242" and "pid 4242".
const idColumn = (title, key) => ({title, key, format: String, text: row => `${title} ${row[key]}`});
