// The flame graph. The canvas is only as tall as its window, and draws the rows that are scrolled into it.

const ROW = 21;
const NARROWEST = 0.5;
const FLAME_KEYS = 'Click a frame to zoom, and double-click for its source. Keys: arrows move, Enter zooms, S opens the source, Esc resets.';

class FlameView {
  boxes = [];
  matches = null;
  inverted = false;

  constructor() {
    const control = (label, onclick) => element('button', { class: 'control', onclick }, label);
    this.search = searchBox('Search frames', () => this.find());
    this.found = element('span', { class: 'about', role: 'status' });
    this.invert = control('Inverted', () => this.load(this.graph, !this.inverted));
    this.reset = control('Reset zoom', () => this.zoom(this.tree.root));
    this.detail = element('div', { class: 'detail', 'aria-live': 'polite' });
    this.hint = element('p', { class: 'hint' });
    this.canvas = element('canvas', {
      onmousemove: event => this.describe(this.nodeAt(event) ?? this.selected),
      onmouseleave: () => this.describe(this.selected),
      // The second click of a pair lands on whatever the zoom has put there, so it is left to `dblclick`.
      onclick: event => event.detail < 2 && this.zoom(this.nodeAt(event) ?? this.focus),
      ondblclick: () => this.openSource(),
    });
    this.sheet = element('div', {}, this.canvas);
    this.window = element('div', {
      class: 'flame scroll', tabindex: 0, role: 'application', 'aria-label': 'Flame graph',
      onscroll: () => this.draw(),
      onkeydown: event => this.press(event),
    }, this.sheet);
    const titles = data.graphs.map(graph => graph.title);
    const graphs = titles.length > 1 && chooser('Measure', titles, at => this.load(data.graphs[at], this.inverted));
    const tools = element('div', { class: 'tools' }, graphs, this.invert, this.reset, this.search, this.found);
    this.parts = [tools, this.window, this.detail, this.hint];
    this.load(data.graphs[0], false);
    redrawOnChange(this.window, () => this.layOut());
  }

  load(graph, inverted) {
    Object.assign(this, { graph, inverted, tree: inverted ? invertedTree(graph) : topDownTree(graph) });
    this.invert.setAttribute('aria-pressed', inverted);
    const colours = graph.base ? 'Red grew since the base and blue shrank; what is gone is under Changes. ' : '';
    this.hint.textContent = colours + FLAME_KEYS;
    this.window.scrollTop = 0;
    this.zoom(this.tree.root);
    this.find();
  }

  find() {
    const wanted = this.search.value.toLowerCase();
    const text = ([name, place]) => `${name} ${place ? placeName(place) : ''}`.toLowerCase();
    this.matches = wanted ? this.graph.names.map(name => text(name).includes(wanted)) : null;
    const total = wanted && matchingTotal(this.graph, this.matches);
    this.found.textContent = wanted && `${this.amount(total)} in matching frames`;
    this.draw();
  }

  zoom(node) {
    this.focus = this.selected = node;
    this.reset.disabled = !node.parent;
    this.describe(node);
    this.layOut();
  }

  layOut() {
    const width = this.window.clientWidth;
    const scale = width / this.focus.total;
    this.boxes = [{ node: this.focus, x: 0, width }];
    let rows = 0;
    for (let { node, x } of this.boxes) {
      rows = node.depth + 1;
      for (const child of this.tree.children(node)) {
        if (child.total * scale < NARROWEST) break;
        this.boxes.push({ node: child, x, width: child.total * scale });
        x += child.total * scale;
      }
    }
    for (let node = this.focus.parent; node; node = node.parent) this.boxes.push({ node, x: 0, width, above: true });
    this.sheet.style.height = `${Math.max(rows, 8) * ROW}px`;
    this.canvas.style.height = `${this.window.clientHeight}px`;
    this.draw();
  }

  draw() {
    const context = freshContext(this.canvas);
    const [ink, top, height] = [themeColour('--ink'), this.window.scrollTop, this.canvas.clientHeight];
    for (const { node, x, width, above } of this.boxes) {
      const y = node.depth * ROW - top;
      if (y < -ROW || y > height) continue;
      context.globalAlpha = (this.matches ? !this.matches[node.name] : above) ? 0.4 : 1;
      context.fillStyle = this.colour(node);
      context.fillRect(x, y, width > 2 ? width - 1 : width, ROW - 1);
      context.fillStyle = context.strokeStyle = ink;
      if (node === this.selected && node.parent) context.strokeRect(x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW - 2);
      if (width > 28) context.fillText(fitted(context, this.label(node), width - 9), x + 4, y + ROW / 2);
    }
  }

  /** Time is warm, memory is green, and what is not the script's own is grey. A name always gets the same shade. */
  colour(node) {
    const [name, place] = this.graph.names[node.name];
    const shade = (hue, saturation, depth) => darkScheme.matches
      ? `hsl(${hue} ${saturation * 0.65}% ${24 + depth * 14}%)` : `hsl(${hue} ${saturation}% ${88 - depth * 20}%)`;
    if (this.matches?.[node.name]) return shade(285, 85, 0.7);
    if (this.graph.base) {
      const change = (node.total - node.base) / Math.max(node.total, node.base);
      const strength = Math.min(1, Math.abs(change) * 2);
      return shade(change > 0 ? 2 : 215, Math.sqrt(strength) * 90, strength * 0.8);
    }
    let hash = 0;
    for (let at = 0; at < name.length; at++) hash = (Math.imul(hash, 31) + name.charCodeAt(at)) >>> 0;
    if (this.graph.heap ? name.startsWith('(') : !place) return shade(215, 22, 0.1 + hash % 5 / 14);
    const depth = 0.3 + (hash >>> 8) % 5 / 10;
    return this.graph.kind === 'time' ? shade(14 + hash % 32, 88, depth) : shade(130 + hash % 55, 48, depth);
  }

  label = node => (node.parent ? this.graph.names[node.name][0] : 'all');

  amount = value => `${formats[this.graph.kind](value)} (${percent(value, this.tree.root.total)})`;

  describe(node) {
    if (node === this.described) return;
    this.described = node;
    const figure = text => element('span', {}, text);
    this.detail.replaceChildren(...[
      element('b', {}, this.label(node)),
      figure(this.amount(node.total)),
      node.own > 0 && figure(`self ${this.amount(node.own)}`),
      this.graph.base && figure(`${signed(this.graph.kind, node.total - node.base)} since the base`),
      placeLink(this.graph.names[node.name][1]),
    ].filter(Boolean));
  }

  nodeAt({ offsetX, offsetY }) {
    const depth = Math.floor((offsetY + this.window.scrollTop) / ROW);
    return this.boxes.find(({ node, x, width }) => node.depth === depth && offsetX >= x && offsetX < x + width)?.node;
  }

  openSource() {
    const place = this.graph.names[this.selected.name][1];
    if (place) showSource(place);
  }

  select(node) {
    if (!node) return;
    if (!this.boxes.some(box => box.node === node)) this.zoom(node);
    this.selected = node;
    const [y, view] = [node.depth * ROW, this.window];
    view.scrollTop = Math.min(y, Math.max(view.scrollTop, y + ROW - view.clientHeight));
    this.describe(node);
    this.draw();
  }

  press(event) {
    const node = this.selected;
    const siblings = node.parent ? this.tree.children(node.parent) : [];
    const action = {
      ArrowUp: () => this.select(node.parent),
      ArrowDown: () => this.select(this.tree.children(node)[0]),
      ArrowLeft: () => this.select(siblings[siblings.indexOf(node) - 1]),
      ArrowRight: () => this.select(siblings[siblings.indexOf(node) + 1]),
      Enter: () => this.zoom(node),
      Escape: () => this.zoom(this.tree.root),
      s: () => this.openSource(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

function fitted(context, text, room) {
  const width = context.measureText(text).width;
  return width <= room ? text : `${text.slice(0, Math.max(1, Math.floor(text.length * room / width) - 2))}…`;
}
