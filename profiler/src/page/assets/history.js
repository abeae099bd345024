// The heap's size over time, with the collector's pauses underneath.

const CHART = { left: 78, right: 16, top: 16, pauses: 56, bottom: 28 };

class HistoryView {
  points = data.history.map(([at, highest, lowest, pause, minor, major]) => ({ at, highest, lowest, pause, minor, major }));

  constructor() {
    this.detail = element('div', { class: 'detail', 'aria-live': 'polite' });
    this.canvas = element('canvas', {
      class: 'chart', tabindex: 0, role: 'application', 'aria-label': 'Heap size over time',
      onmousemove: ({ offsetX }) => {
        const distances = this.points.map(point => Math.abs(this.x(point.at) - offsetX));
        this.select(distances.indexOf(Math.min(...distances)));
      },
      onkeydown: ({ key }) => this.select(this.selected + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)),
    });
    const hint = 'The area is the heap in use, and the line is what collections leave. Bars are pauses, red where one was major. Keys: left and right.';
    this.parts = [this.canvas, this.detail, element('p', { class: 'hint' }, hint)];
    this.select(this.points.length - 1);
    redrawOnChange(this.canvas, () => this.draw());
  }

  x(time) {
    return CHART.left + time / (this.points.at(-1).at || 1) * (this.canvas.clientWidth - CHART.left - CHART.right);
  }

  select(index) {
    if (!this.points[index]) return;
    this.selected = index;
    const { at, highest, lowest, pause, minor, major } = this.points[index];
    const sizes = `${formats.bytes(highest)} → ${formats.bytes(lowest)}`;
    const text = minor + major ? `${sizes} in ${minor} minor and ${major} major, pausing ${formats.time(pause)}` : sizes;
    this.detail.replaceChildren(element('b', {}, `At ${formats.time(at)}`), text);
    this.draw();
  }

  draw() {
    const context = freshContext(this.canvas);
    const [width, foot] = [this.canvas.clientWidth, this.canvas.clientHeight - CHART.bottom];
    const zero = foot - CHART.pauses;
    const most = key => Math.max(1, ...this.points.map(point => point[key]));
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(most('highest') / 6)));
    const ceiling = Math.ceil(most('highest') / step) * step;
    const y = size => zero - size / ceiling * (zero - CHART.top);
    const paint = colour => (context.fillStyle = context.strokeStyle = themeColour(colour));

    context.textAlign = 'right';
    for (let size = 0; size <= ceiling; size += step) {
      paint('--rule');
      context.fillRect(CHART.left, Math.round(y(size)), width - CHART.left - CHART.right, 1);
      paint('--faint');
      context.fillText(formats.bytes(size), CHART.left - 8, y(size));
    }
    context.fillText('pauses', CHART.left - 8, foot - 10);
    for (const share of width > 600 ? [0.25, 0.5, 0.75, 1] : [0.5, 1]) {
      const time = this.points.at(-1).at * share;
      context.fillText(formats.time(time), this.x(time), foot + 14);
    }

    const [area, floor, longest] = [new Path2D(), new Path2D(), most('pause')];
    area.moveTo(this.x(this.points[0].at), zero);
    for (const point of this.points) {
      const x = this.x(point.at);
      area.lineTo(x, y(point.highest));
      area.lineTo(x, y(point.lowest));
      if (point.minor + point.major === 0) continue;
      floor.lineTo(x, y(point.lowest));
      context.fillStyle = themeColour(point.major ? '--worse' : '--faint');
      context.fillRect(x - 1, foot, 2, -Math.max(1, point.pause / longest * (CHART.pauses - 14)));
    }
    area.lineTo(width - CHART.right, zero);
    paint('--accent');
    context.lineWidth = 2;
    context.stroke(floor);
    context.fillRect(this.x(this.points[this.selected].at) - 0.5, CHART.top, 1, zero - CHART.top);
    context.globalAlpha = 0.25;
    context.fill(area);
  }
}
