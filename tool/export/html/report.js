// Fills the page's sections from the data that export/html.c wrote.

const FINDINGS_ON_SHOW = 6;

function showSection(id, summary, ...content) {
  const section = byId(id);
  section.hidden = false;
  byId('contents').append(make('a', {href: `#${id}`}, section.firstElementChild.textContent));
  if (summary) section.firstElementChild.append(make('small', {}, summary));
  fill(section, {}, content);
}

const counterNamed = (data, name) => data.counters.find(counter => counter.name === name);
const tableIfAny = options => options.rows.length > 0 && new Table(options).element;

function card(tone, badge, title, ...content) {
  return make('article', {class: `panel finding ${tone}`},
              make('h3', {}, make('span', {class: 'badge'}, badge), title), ...content);
}

function findingCard({kind, title, advice, isFailure, count, pid, steps}, data, profile) {
  const counters = {leak: ['FD_LIVE', 'FD_USED'], exhaustion: ['FD_USED'], double_close: ['FD_USED'],
                    exec_leak: ['FD_USED'], unjoined_thread: ['THREAD_LIVE'],
                    lost_memory: ['MEM_LOST'], rising_heap: ['MEM_LIVE'], own_allocator: ['MAP_LIVE'],
                    contention: ['LOCK_BLAME', 'LOCK_HOLD']}[kind] ?? ['LOCK_COUNT', 'LOCK_WAIT'];
  if (isFailure && data.processes.length > 1) title += ` (${count > 1 ? 'first in ' : ''}pid ${pid})`;
  return card(isFailure ? 'bad' : 'suspect', kind.replaceAll('_', ' '), title,
              stepList(steps, profile.linkTo(...counters)), advice && make('p', {}, advice));
}

function noFindingsCard(data) {
  const sought = [counterNamed(data, 'FD_LIVE') && 'leaked or misused descriptors',
                  counterNamed(data, 'LOCK_COUNT') ? 'misused or contended locks'
                    : counterNamed(data, 'LOCK_WAIT') && 'contended locks'].filter(Boolean);
  return sought.length ? card('good', 'none', `Found no ${sought.join(', and no ')}`)
    : card('suspect', 'not sought', 'Record with fd and lock in PROFPLUG to find leaks and contention');
}

function showFindings(data, profile) {
  const cardsOf = findings => findings.map(finding => findingCard(finding, data, profile));
  const rest = data.findings.slice(FINDINGS_ON_SHOW);
  const more = make('details', {}, make('summary', {}, `${formatCount(rest.length)} more`));
  more.addEventListener('toggle', () => cardsOf(rest).forEach(one => more.append(one)), {once: true});
  showSection('findings', '',
    data.findings.length ? cardsOf(data.findings.slice(0, FINDINGS_ON_SHOW)) : noFindingsCard(data),
    data.gaps.filter(gap => gap.hidesFaults).map(gap => card('suspect', 'incomplete', gap.text)),
    rest.length > 0 && more);
}

function siteTable(data, link) {
  const tones = {rising: 'bad', 'never closed': 'suspect', 'left open': 'suspect'};
  const badge = ({verdict}) => make('span', {class: `badge ${tones[verdict] ?? ''}`}, verdict);
  const history = counterNamed(data, 'FD_USED') ? [
    {title: 'Opened', key: 'opened', format: formatCount},
    {title: 'Closed', key: 'closed', format: formatCount}] : [];
  return tableIfAny({
    title: 'By the line that opened them', rows: data.sites, sortedBy: 'suspicion',
    detail: site => stepList(site.steps, link),
    columns: [
      {title: 'Opened at', key: 'function', wide: true, cell: site => placeParts(site, link)},
      {title: 'Verdict', key: 'suspicion', cell: badge},
      {title: 'Kind', key: 'kinds'},
      {title: 'Still open', key: 'live', format: formatCount, bar: true},
      ...history,
      {title: 'Oldest', key: 'oldest', format: formatTime},
    ],
  });
}

function descriptorTable(data, link) {
  const table = tableIfAny({
    title: 'Open descriptors', rows: data.descriptors,
    columns: [
      ...(data.processes.length > 1 ? [{title: 'Pid', key: 'pid', format: String}] : []),
      {title: 'Fd', key: 'fd', format: String},
      {title: 'Kind', key: 'kind'},
      {title: 'Target', key: 'target', wide: true},
      {title: 'Opened at', key: 'function', wide: true,
       cell: row => (row.function ? placeParts(row, link) : faint('unseen'))},
      {title: 'Age', key: 'age', format: formatTime},
    ],
  });
  return table && make('details', {id: 'each-descriptor'}, make('summary', {}, 'Each open descriptor'), table);
}

function showDescriptors(data, profile) {
  const live = counterNamed(data, 'FD_LIVE'), link = profile.linkTo('FD_LIVE', 'FD_USED');
  if (!live) return;
  const withHistory = data.processes.filter(process => process.history.length);
  showSection('descriptors',
    `${formatCount(live.total)} still open, at most ${formatCount(live.peak)} at once`,
    withHistory.length > 0 && new HistoryChart(withHistory, {
      id: 'history', title: 'Open over time', label: 'Open descriptors over time',
      format: formatCount, state: 'open', base: 1000}).element,
    siteTable(data, link), descriptorTable(data, link));
}

function heapChart(processes) {
  const withHistory = processes.filter(process => process.heapHistory.length > 1).map(process => (
    {...process, slotNs: process.heapSlotNs, history: process.heapHistory.map(level => [level, level])}));
  return withHistory.length > 0 && new HistoryChart(withHistory, {
    id: 'heap-history', title: 'Heap over time', label: 'Live heap over time',
    format: formatSize, state: 'live', base: 1024}).element;
}

function showMemory(data, profile) {
  const live = counterNamed(data, 'MEM_LIVE'), link = profile.linkTo('MEM_LIVE');
  if (!live) return;
  const tones = {lost: 'bad', rising: 'suspect'};
  const badge = ({verdict}) => make('span', {class: `badge ${tones[verdict] ?? ''}`}, verdict);
  showSection('memory',
    `${formatSize(live.total)} not freed, at most ${formatSize(live.peak)} at once${live.isEstimate ? ', estimated' : ''}`,
    heapChart(data.processes),
    tableIfAny({
      title: 'By the line that allocated it', rows: data.heapSites, sortedBy: 'suspicion',
      detail: site => stepList([{...site, label: 'allocated'}], link),
      columns: [
        {title: 'Allocated at', key: 'function', wide: true, cell: site => placeParts(site, link)},
        {title: 'Verdict', key: 'suspicion', cell: badge},
        {title: 'Not freed', key: 'value', format: formatSize, bar: true},
        {title: 'Blocks', key: 'blocks', format: formatCount},
      ],
    }),
    tableIfAny({
      title: 'Resident memory', rows: data.resident,
      columns: [{title: 'What', key: 'what', wide: true},
                {title: 'Amount', key: 'bytes', format: formatSize, bar: true}],
    }));
}

function lockDetail(lock, profile) {
  const lists = [['blamed', 'Waiting caused by', 'LOCK_BLAME'], ['waiters', 'Time waited in', 'LOCK_WAIT'],
                 ['holders', 'Time held by', 'LOCK_HOLD']];
  return lists.filter(([key]) => lock[key].length).flatMap(([key, title, counter]) => [
    make('h3', {}, title),
    stepList(lock[key].map(place => ({...place, label: formatTime(place.value)})), profile.linkTo(counter)),
    lock[`${key}Count`] > lock[key].length &&
      make('p', {class: 'note'}, `and ${formatPlural(lock[`${key}Count`] - lock[key].length, 'more line')}`),
    key === 'blamed' && lock.unheld > 0 && make('p', {class: 'note'},
      `${formatTime(lock.unheld)} of the waiting had no holder: wake-up and scheduling.`),
  ]);
}

function showLocks(data, profile) {
  if (!data.locks.length && !data.conditions.length) return;
  const detail = lock => lockDetail(lock, profile), blame = profile.linkTo('LOCK_BLAME');
  const name = {title: 'Name', key: 'name', wide: true, cell: lock =>
    [make('code', {}, lock.name), lock.count > 1 && faint(` ×${formatCount(lock.count)}`)]};
  const waits = [{title: 'Waited', key: 'wait', format: formatTime, bar: true},
                 {title: 'Longest wait', key: 'longestWait', format: formatTime}];
  showSection('locks', `${formatTime(counterNamed(data, 'LOCK_WAIT')?.total ?? 0)} spent waiting`,
    tableIfAny({
      title: 'By class', sortedBy: 'wait', detail,
      rows: data.locks.map(lock => ({...lock, culprit: lock.blamed[0]?.function ?? ''})),
      columns: [
        name, {title: 'Type', key: 'type'}, ...waits,
        ...(counterNamed(data, 'LOCK_HOLD') ? [{title: 'Held', key: 'hold', format: formatTime},
                                               {title: 'Locked', key: 'locked', format: formatCount}] : []),
        {title: 'Contended', key: 'contended', format: formatCount},
        {title: 'Most to blame', key: 'culprit', wide: true,
         cell: lock => lock.culprit && placeParts(lock.blamed[0], blame)},
      ],
    }),
    tableIfAny({
      title: 'Conditions', sortedBy: 'wait', detail, rows: data.conditions,
      columns: [name, ...waits, {title: 'Waits', key: 'locked', format: formatCount},
                {title: 'Timed out', key: 'timedOut', format: formatCount}],
    }));
}

function showStopwatches({stopwatches}) {
  if (!stopwatches.length) return;
  showSection('stopwatches', '', tableIfAny({
    title: 'Named by the program', rows: stopwatches,
    columns: [
      {title: 'Name', key: 'name', wide: true},
      {title: 'Clock', key: 'clock'},
      {title: 'Laps', key: 'laps', format: formatCount},
      {title: 'Total', key: 'total', format: formatTime, bar: true},
      {title: 'Longest', key: 'longest', format: formatTime},
    ],
  }));
}

function showProcesses(data) {
  if (data.processes.length < 2) return;
  showSection('processes', '', tableIfAny({
    title: 'Merged in this report', rows: data.processes,
    columns: [
      {title: 'Pid', key: 'pid', format: String},
      data.processes.some(({rank}) => rank >= 0) &&
        {title: 'Rank', key: 'rank', format: rank => (rank < 0 ? '' : rank)},
      {title: 'Command', key: 'command', wide: true},
      {title: 'Host', key: 'host'},
      {title: 'State', key: 'state'},
      {title: 'Ran for', key: 'duration', format: formatTime},
      counterNamed(data, 'FD_LIVE') && {title: 'FD_LIVE', key: 'live', format: formatCount, bar: true},
      counterNamed(data, 'LOCK_WAIT') && {title: 'LOCK_WAIT', key: 'wait', format: formatTime, bar: true},
    ].filter(Boolean),
  }));
}

function showTitle({title, version, processes: [first]}) {
  const started = new Date(first.startedMs).toISOString().slice(0, 19).replace('T', ' ');
  document.title = `${first.program}: profplug report`;
  byId('program').textContent = first.program;
  byId('summary').textContent = title.replace(`${first.program}, `, '');
  byId('origin').append(make('code', {}, first.command),
                        ` on ${first.host}, started ${started} UTC. Written by profplug ${version}.`);
}

// The theme follows the system's until the reader chooses one.
function offerThemes(profile) {
  const system = matchMedia('(prefers-color-scheme: dark)'), {dataset} = document.documentElement;
  const apply = isDark => {
    dataset.theme = isDark ? 'dark' : 'light';
    byId('theme').textContent = isDark ? 'Light theme' : 'Dark theme';
    profile.graph.paint();
  };
  system.onchange = () => apply(system.matches);
  byId('theme').onclick = () => {
    system.onchange = null;
    apply(dataset.theme !== 'dark');
  };
  apply(system.matches);
}

addEventListener('DOMContentLoaded', () => {
  const data = JSON.parse(byId('data').textContent), profile = new Profile(data);
  offerThemes(profile);
  showTitle(data);
  showFindings(data, profile);
  showSection('profile');
  showDescriptors(data, profile);
  showLocks(data, profile);
  showMemory(data, profile);
  showStopwatches(data);
  showProcesses(data);
  if (data.gaps.length) showSection('gaps', '', data.gaps.map(gap => make('p', {}, gap.text)));
  // The page may have grown a scroll bar.
  profile.graph.layOut();
});
