// The page's data, and the helpers that its scripts share.
// The scripts are joined into one module, with this one first and main.js last.

const data = JSON.parse(document.getElementById('data').textContent);
const darkScheme = matchMedia('(prefers-color-scheme: dark)');

/** Makes an element. Strings become text nodes, so nothing from the data is ever parsed as HTML. */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

const grouping = new Intl.NumberFormat('en');
const formats = {
  count: value => grouping.format(value),
  time(nanoseconds) {
    if (nanoseconds >= 1e9) return `${(nanoseconds / 1e9).toFixed(2)} s`;
    if (nanoseconds >= 1e6) return `${(nanoseconds / 1e6).toFixed(1)} ms`;
    return nanoseconds ? `${Math.ceil(nanoseconds / 1e3)} µs` : '0 ms';
  },
  bytes(size) {
    const power = Math.min(4, Math.floor(Math.log2(size) / 10));
    return power > 0 ? `${(size / 1024 ** power).toFixed(1)} ${' KMGT'[power]}iB` : `${Math.round(size)} B`;
  },
};
const signed = (kind, value) => ['-', '', '+'][Math.sign(value) + 1] + formats[kind](Math.abs(value));
const percent = (part, whole) => `${(100 * part / (whole || 1)).toFixed(1)}%`;
const placeName = ([file, line]) => `${data.files[file].name}:${line}`;

function placeLink(place) {
  const onclick = event => {
    event.stopPropagation();
    showSource(place);
  };
  return place && element('button', { class: 'link', title: placeName(place), onclick }, shortened(placeName(place)));
}

function shortened(path) {
  return path.length > 28 && path.includes('/') ? `…${path.slice(path.lastIndexOf('/'))}` : path;
}

function numberCell(column, value) {
  const cell = element('td', { class: 'number' });
  if (value === null) return cell;
  cell.append(column.signed ? signed(column.kind, value) : formats[column.kind](value));
  if (column.signed && value) cell.classList.add(value > 0 ? 'worse' : 'better');
  if (column.whole) {
    cell.append(' ', element('small', {}, percent(value, column.whole)));
    cell.style.setProperty('--share', percent(value, column.whole));
  }
  return cell;
}

const searchBox = (label, oninput) =>
  element('input', { type: 'search', placeholder: `${label} ( / )`, 'aria-label': label, oninput });

/** A drop-down list, which calls `choose` with the index of the choice. */
function chooser(label, names, choose) {
  const onchange = event => choose(event.target.selectedIndex);
  return element('select', { 'aria-label': label, onchange }, names.map(name => element('option', {}, name)));
}

const themeColour = name => getComputedStyle(document.body).getPropertyValue(name);

/** Clears a canvas and gives its context, which draws sharply in CSS pixels. */
function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${themeColour('font-family')}`;
  context.textBaseline = 'middle';
  return context;
}

function redrawOnChange(watched, draw) {
  new ResizeObserver(() => watched.clientWidth && requestAnimationFrame(draw)).observe(watched);
  darkScheme.addEventListener('change', draw);
}
