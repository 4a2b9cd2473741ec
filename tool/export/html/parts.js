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

const largest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

function formatScaled(value, base, suffixes) {
  let step = 0;
  for (; step < suffixes.length - 1 && Math.abs(value) >= 999.5; step++) value /= base;
  return `${value.toFixed(step && Math.abs(value) < 9.95 ? 1 : 0)} ${suffixes[step]}`;
}

function formatTime(ns) {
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

const baseName = path => path.slice(path.lastIndexOf('/') + 1);

// "function file.c:12 via library". With `onChoose`, the function's name is a link.
function placeParts(place, onChoose) {
  const name = make('code', {}, place.function);
  const line = place.line ? `:${place.line}` : '';
  return [
    onChoose ? make('a', {href: '#profile', title: 'Show in the flame graph',
                          onclick: () => onChoose(place.function)}, name) : name,
    place.file && make('span', {title: place.file}, ` ${baseName(place.file)}${line}`),
    place.via && faint(` via ${baseName(place.via)}`),
  ];
}

// Labelled places, each followed by its callers.
function stepList(steps, onChoose) {
  return make('dl', {class: 'steps'}, steps.flatMap(step => [
    make('dt', {}, step.label),
    make('dd', {}, placeParts(step, onChoose), step.callers && faint(` ← ${step.callers}`)),
  ]));
}

// Runs the action that `actions` has for an unmodified key, in place of the browser's.
function onKeys(element, actions) {
  element.addEventListener('keydown', event => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
