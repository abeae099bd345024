// The findings and the tabs. A tab's view is made when it is first opened.

const tabs = [
  data.graphs.length > 0 && { title: 'Flame graph', make: () => new FlameView() },
  ...data.tables.map(table => ({ title: table.title, make: () => new TableView(table) })),
  data.files.length > 0 && { title: 'Source', make: () => new SourceView() },
  data.history.length > 0 && { title: 'Heap over time', make: () => new HistoryView() },
].filter(Boolean);
let currentTab;

function openTab(tab) {
  currentTab = tab;
  for (const other of tabs) {
    other.panel.hidden = other !== tab;
    other.button.tabIndex = other === tab ? 0 : -1;
    other.button.setAttribute('aria-selected', other === tab);
  }
  if (!tab.view) tab.panel.append(...(tab.view = tab.make()).parts);
  tab.view.opened?.();
  return tab.view;
}

function showSource(place) {
  const view = openTab(tabs.find(tab => tab.title === 'Source'));
  view.show(place);
  view.window.focus();
}

function moveAmongTabs({ key }) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!step) return;
  openTab(tabs.at((tabs.indexOf(currentTab) + step) % tabs.length));
  currentTab.button.focus();
}

function findingCard({ topic, figure, text, code, place, alarming }) {
  return element('article', { class: alarming ? 'finding alarming' : 'finding' },
    element('h2', {}, topic), element('strong', {}, figure), element('p', {}, text, ' ', placeLink(place)),
    code.map(line => element('code', {}, line)));
}

for (const tab of tabs) {
  tab.button = element('button', { role: 'tab', onclick: () => openTab(tab) }, tab.title);
  tab.panel = element('section', { class: 'panel', role: 'tabpanel', 'aria-label': tab.title });
}
if (data.title) document.title = `${data.title} · Pellucid`;
document.body.append(
  element('header', {}, element('h1', {}, data.title || 'Report'), element('span', {}, 'Pellucid')),
  element('main', {},
    data.notes.map(note => element('p', { class: 'note' }, `Note: ${note}`)),
    element('div', { class: 'findings' }, data.findings.map(findingCard)),
    element('div', { role: 'tablist', onkeydown: moveAmongTabs }, tabs.map(tab => tab.button)),
    tabs.map(tab => tab.panel)),
);
// What the user asked about comes before the overview.
const asked = tabs.find(tab => ['Leaks', 'Objects', 'Growth by class'].includes(tab.title));
if (tabs.length > 0) openTab(asked ?? tabs[0]);

document.addEventListener('keydown', event => {
  const search = currentTab?.view.search;
  if (event.key !== '/' || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});
