// Merged processes side by side, each with its own peaks.

// The title, the counter, and which of a process's figures for it.
const PROCESS_FIGURES = [
  ['Open', 'FD_LIVE', 'value'], ['Most open', 'FD_LIVE', 'peak'], ['Lock waits', 'LOCK_WAIT', 'value'],
  ['CPU', 'PERF_TICKS', 'value'], ['Calls', 'CALL_COUNT', 'value'],
  ['Heap', 'MEM_LIVE', 'value'], ['Heap’s peak', 'MEM_LIVE', 'peak'],
];

function figureColumn([title, name, figure], data, rows) {
  const counter = counterNamed(data, name), key = `${name}.${figure}`;
  if (!counter) return false;
  for (const row of rows)
    row[key] = row.counters[name][figure] + (name === 'LOCK_WAIT' ? row.unfinishedWait : 0);
  const cell = row => (figure === 'value' && row.counters[name].isOutlier
    ? make('span', {class: 'outlier', title: 'At least twice or half the median'}, counter.format(row[key]))
    : counter.format(row[key]));
  return rows.some(row => row[key]) && {title, key, format: counter.format, cell, bar: true};
}

function showProcesses(data) {
  if (data.processCount < 2) return;
  const rows = [...data.processes].sort((a, b) => b.leaked - a.leaked), hasLeaks = counterNamed(data, 'FD_LIVE');
  showSection('processes', `${formatCount(rows.length)} are merged in this page`, tableIfAny({
    id: 'each-process', title: 'By process', rows, sortedBy: 'leaked',
    columns: [
      idColumn('Pid', 'pid'),
      rows.some(({rank}) => rank >= 0) && {...idColumn('Rank', 'rank'), format: rank => (rank < 0 ? '' : rank)},
      {title: 'Command', key: 'command', wide: true},
      rows.some(({host}) => host !== data.host) && {title: 'Host', key: 'host'},
      {title: 'State', key: 'state'},
      {title: 'Ran for', key: 'duration', format: formatTime},
      hasLeaks && {title: 'Leaked', key: 'leaked', format: formatCount, bar: true},
      ...PROCESS_FIGURES.map(figure => figureColumn(figure, data, rows)),
    ],
  }), note('Red is at least twice or half the median. For a page of one process, export with --process PID.'));
}
