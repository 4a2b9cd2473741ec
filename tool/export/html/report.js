// Fills the page's sections from the data that export/html.c or export/html_diff.c wrote.

function showStopwatches({stopwatches}) {
  if (!stopwatches.length) return;
  showSection('stopwatches', '', tableIfAny({
    id: 'laps', title: 'Named by the program', rows: stopwatches,
    columns: [
      {title: 'Name', key: 'name', wide: true},
      {title: 'Clock', key: 'clock'},
      {title: 'Laps', key: 'laps', format: formatCount},
      {title: 'Total', key: 'total', format: formatTime, bar: true},
      {title: 'Longest', key: 'longest', format: formatTime},
    ],
  }));
}

function originLine({command, host, startedMs}, label = '') {
  const started = new Date(startedMs).toISOString().slice(0, 19).replace('T', ' ');
  return make('p', {}, label, make('code', {}, command), ` on ${host}, started ${started} UTC.`);
}

function showTitle(data) {
  const {program, title, before, version, excerpts} = data;
  document.title = `${program}: profplug ${before ? 'diff' : 'report'}`;
  byId('program').textContent = before ? `${program}, before and after` : program;
  byId('summary').textContent = before ? `Before: ${before.title}\nAfter: ${title}` : title.replace(`${program}, `, '');
  fill(byId('origin'), {}, [
    before ? [originLine(before, 'Before: '), originLine(data, 'After: ')] : originLine(data),
    make('p', {}, `Written by profplug ${version}.`,
         excerpts?.length > 0 && ' The page quotes the source as it was at the export.')]);
}

// The theme follows the system's until the reader chooses one. That choice stays in the browser,
// and out of the address, which may be sent to someone with another taste.
function offerThemes(onChange) {
  const KEY = 'profplug-theme', system = matchMedia('(prefers-color-scheme: dark)');
  const {dataset} = document.documentElement;
  const withStorage = use => {
    try {
      return use(localStorage);
    } catch {
      return null; // a page in a sandbox has none
    }
  };
  let chosen = withStorage(storage => storage.getItem(KEY));
  const apply = () => {
    dataset.theme = chosen ?? (system.matches ? 'dark' : 'light');
    byId('theme').textContent = dataset.theme === 'dark' ? 'Light theme' : 'Dark theme';
    onChange();
  };
  system.onchange = apply;
  byId('theme').onclick = () => {
    chosen = dataset.theme === 'dark' ? 'light' : 'dark';
    withStorage(storage => storage.setItem(KEY, chosen));
    apply();
  };
  apply();
}

addEventListener('DOMContentLoaded', () => {
  const data = JSON.parse(byId('data').textContent);
  prepareCounters(data);
  const profile = new Profile(data), caveats = caveatsOf(data);
  offerThemes(() => profile.graph?.paint());
  showTitle(data);
  showFindings(data, profile);
  if (!data.counters.length) {
    byId('findings').append(note('No counter was recorded in both runs.'));
  } else {
    profile.show(openingOf(data, profile));
    const sections = data.before ? [showChanges]
      : [showDescriptors, showLocks, showWaits, showMemory, showStopwatches, showProcesses];
    for (const show of sections) show(data, profile);
  }
  if (caveats.length) showSection('gaps', '', caveats.map(caveat => make('p', {}, caveat.text)));
  // The page may have grown a scroll bar.
  profile.graph?.layOut();
  view.scrollToPlace();
});
