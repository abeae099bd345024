// A table that sorts and filters all of its rows, and shows them a batch at a time.

const BATCH = 200;

class TableView {
  constructor(table) {
    this.table = table;
    this.order = [...table.rows];
    this.search = searchBox('Filter rows', () => this.filter());
    this.headings = table.columns.map((column, at) => element('th', { class: column.kind in formats ? 'number' : '' },
      element('button', { onclick: () => this.sort(at) }, column.title)));
    this.body = element('tbody');
    this.more = element('button', { class: 'control more', onclick: () => this.showMore() });
    const grid = element('table', {}, element('thead', {}, element('tr', {}, this.headings)), this.body);
    this.parts = [
      element('div', { class: 'tools' }, this.search, element('span', { class: 'about' }, table.about)),
      element('div', { class: 'scroll' }, grid, this.more),
    ];
    this.filter();
  }

  sort(at) {
    const { kind } = this.table.columns[at];
    const before = this.headings[at].getAttribute('aria-sort');
    const descending = before ? before === 'ascending' : kind in formats;
    this.headings.forEach(heading => heading.removeAttribute('aria-sort'));
    this.headings[at].setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    const { compare } = new Intl.Collator('en', { numeric: true });
    const ascending = (a, b) => (kind in formats ? a[at] - b[at] : compare(cellText(a[at]), cellText(b[at])));
    this.order.sort(descending ? (a, b) => ascending(b, a) : ascending);
    this.filter();
  }

  filter() {
    const wanted = this.search.value.toLowerCase();
    this.rows = this.order.filter(row => row.some(cell => cellText(cell).toLowerCase().includes(wanted)));
    this.body.replaceChildren();
    this.showMore();
  }

  showMore() {
    const shown = this.body.childElementCount;
    this.body.append(...this.rows.slice(shown, shown + BATCH).map(row => this.row(row)));
    const left = this.rows.length - this.body.childElementCount;
    this.more.hidden = left === 0;
    this.more.textContent = `Show more (${formats.count(left)} left)`;
  }

  row(row) {
    const cells = this.table.columns.map((column, at) => (column.kind in formats
      ? numberCell(column, row[at])
      : element('td', { class: column.kind }, column.kind === 'place' ? placeLink(row[at]) : row[at])));
    const place = row.find(Array.isArray);
    const onclick = () => getSelection().isCollapsed && showSource(place);
    return element('tr', place ? { class: 'linked', onclick } : {}, cells);
  }
}

function cellText(cell) {
  if (Array.isArray(cell)) return placeName(cell);
  return typeof cell === 'string' ? cell : '';
}
