// Numbers as the profplug command prints them, and the elements that every section uses.

const byId = id => document.getElementById(id);

// Children that are strings become text, never markup. Empty ones are left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(child => child || child === 0));
  return element;
}

const make = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const makeSvg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const faint = text => make('span', {class: 'faint'}, text);

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const largest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

function formatScaled(value, base, suffixes) {
  let step = 0;
  for (; step < suffixes.length - 1 && Math.abs(value) >= 999.5; step++) value /= base;
  return `${value.toFixed(step && Math.abs(value) < 9.95 ? 1 : 0)} ${suffixes[step]}`;
}

function formatTime(ns) {
  if (ns < 0) return `-${formatTime(-ns)}`;
  const seconds = Math.floor(ns / 1e9), minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60), padded = number => String(number).padStart(2, '0');
  if (hours >= 48) return `${Math.floor(hours / 24)}d ${padded(hours % 24)}h`;
  if (hours) return `${hours}h ${padded(minutes % 60)}m`;
  if (minutes >= 2) return `${minutes}m ${padded(seconds % 60)}s`;
  return ns ? formatScaled(ns, 1000, ['ns', 'µs', 'ms', 's']) : '0';
}

const formatCount = new Intl.NumberFormat('en-US').format;
const formatSize = bytes => formatScaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
const formatShare = (part, whole) => (whole ? `${(100 * part / whole).toFixed(1)}%` : '-');
const formatPlural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
const formatChange = (change, format) =>
  (change ? `${change > 0 ? '+' : '−'}${format(Math.abs(change))}` : 'same');

const baseName = path => path.slice(path.lastIndexOf('/') + 1);
const lineText = ({file, line}) => (file ? `${baseName(file)}${line ? `:${line}` : ''}` : '');

// "function file.c:12 via library". `linksOf` gives what makes a link of the name, and of the line.
function placeParts(place, linksOf) {
  if (!place.function) return [];
  const {ofName = part => part, ofLine = part => part} = linksOf?.(place) ?? {};
  return [ofName(make('code', {}, place.function)),
          ...(place.file ? [' ', ofLine(make('span', {title: place.file}, lineText(place)))] : []),
          place.via && faint(` via ${baseName(place.via)}`)];
}

// Labelled places, each followed by its callers.
function stepList(steps, linksOf) {
  return make('dl', {class: 'steps'}, steps.flatMap(step => [
    make('dt', {}, step.label),
    make('dd', {}, placeParts(step, linksOf), step.callers && faint(` ← ${step.callers}`)),
  ]));
}

const badge = (text, tone = '') => make('span', {class: `badge ${tone}`}, text);
const swatch = colour => make('span', {class: 'swatch', style: `background: ${colour}`});
const note = text => make('p', {class: 'note'}, text);

// Shows one of page.html's sections, and lists it at the top.
function showSection(id, summary, ...content) {
  const section = byId(id), heading = section.firstElementChild;
  section.hidden = false;
  byId('contents').append(view.link({at: id}, {}, heading.textContent, () => goTo(section)));
  if (summary) heading.append(make('small', {}, summary));
  fill(section, {}, content);
}

// Takes the keyboard along, so that Tab goes on from there.
function goTo(element, focused = element) {
  if (!focused.hasAttribute('tabindex')) focused.tabIndex = -1;
  element.scrollIntoView();
  focused.focus({preventScroll: true});
}

// Runs the action that `actions` has for an unmodified key, in place of the browser's.
function onKeys(element, actions) {
  element.addEventListener('keydown', event => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
