// Source with figures beside each line. A long file is shown a stretch at a time.

const STRETCH = 300;

class SourceView {
  constructor() {
    this.files = chooser('File', data.files.map(file => file.name), file => this.showHottest(file));
    const next = element('button', { class: 'control', onclick: () => this.showNextHottest() }, 'Next hottest line');
    const extend = (label, onclick) => element('button', { class: 'control more', onclick }, label);
    this.earlier = extend('Show earlier lines', () => this.render(this.start - STRETCH, this.end));
    this.later = extend('Show later lines', () => this.render(this.start, this.end + STRETCH));
    this.body = element('tbody');
    const headings = [...data.margins.map(margin => margin.title), 'Line'];
    const head = element('tr', {}, headings.map(title => element('th', { class: 'number' }, title)), element('th'));
    const listing = element('table', { class: 'listing' }, element('thead', {}, head), this.body);
    this.window = element('div', { class: 'scroll', tabindex: 0 }, this.earlier, listing, this.later);
    this.parts = [element('div', { class: 'tools' }, this.files, data.margins.length > 0 && next), this.window];
  }

  opened() {
    if (this.file !== undefined) return;
    const heats = data.files.map(file => file.lines.reduce((sum, line) => sum + (line[1] ? heat(line) : 0), 0));
    this.showHottest(heats.reduce((best, value, file) => (value > heats[best] ? file : best), 0));
  }

  showHottest(file) {
    this.show([file, hottestFirst(file)[0] ?? 1]);
  }

  showNextHottest() {
    const lines = hottestFirst(this.file);
    if (lines.length) this.show([this.file, lines[(lines.indexOf(this.line) + 1) % lines.length]]);
  }

  show([file, line]) {
    this.files.selectedIndex = this.file = file;
    this.line = line;
    const at = data.files[file].lines.findIndex(([number]) => number === line);
    this.render(at - STRETCH, at + STRETCH);
    const row = this.body.querySelector('.current');
    if (row) this.window.scrollTop = row.offsetTop - this.window.clientHeight / 3;
  }

  render(start, end) {
    const { lines } = data.files[this.file];
    [this.start, this.end] = [Math.max(start, 0), Math.min(end, lines.length)];
    this.earlier.hidden = this.start === 0;
    this.later.hidden = this.end === lines.length;
    this.body.replaceChildren(...lines.slice(this.start, this.end).map(([number, text, values], at, shown) => {
      const row = element('tr', {},
        data.margins.map((margin, column) => numberCell(margin, values[column] || null)),
        element('td', { class: 'number line' }, String(number)),
        text === null ? element('td', { class: 'missing' }, 'The source was not at hand.') : element('td', {}, text));
      row.classList.toggle('current', number === this.line);
      row.classList.toggle('gap', text !== null && at > 0 && shown[at - 1][0] !== number - 1);
      return row;
    }));
  }
}

const heat = ([, , values]) => values[0] ?? 0;

function hottestFirst(file) {
  return data.files[file].lines.filter(heat).sort((a, b) => heat(b) - heat(a)).map(([number]) => number);
}
