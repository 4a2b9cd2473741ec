// Descriptors that are still open: over time, by line, and one by one.

function siteTable(data, links) {
  const tones = {rising: 'bad', 'never closed': 'suspect', 'left open': 'suspect'};
  const hasHistory = counterNamed(data, 'FD_USED');
  return tableIfAny({
    id: 'sites', title: 'By the line that opened them', rows: data.sites, sortedBy: 'suspicion',
    detail: site => stepList(site.steps, links),
    columns: [
      placeColumn('Opened at', links),
      {title: 'Verdict', key: 'suspicion', cell: ({verdict}) => badge(verdict, tones[verdict]),
       text: site => site.verdict},
      {title: 'Kind', key: 'kinds'},
      {title: 'Still open', key: 'live', format: formatCount, bar: true},
      hasHistory && {title: 'Opened', key: 'opened', format: formatCount},
      hasHistory && {title: 'Closed', key: 'closed', format: formatCount},
      {title: 'Oldest', key: 'oldest', format: formatTime},
    ],
  });
}

function descriptorTable(data, links) {
  const table = tableIfAny({
    id: 'open', title: 'Open descriptors', rows: data.descriptors,
    columns: [
      data.processCount > 1 && idColumn('Pid', 'pid'),
      idColumn('Fd', 'fd'),
      {title: 'Kind', key: 'kind'},
      {title: 'Target', key: 'target', wide: true},
      {...placeColumn('Opened at'), cell: row => (row.function ? placeParts(row, links) : faint('unseen'))},
      {title: 'Age', key: 'age', format: formatTime},
    ],
  });
  if (!table) return false;
  const fold = make('details', {id: 'each-descriptor'}, make('summary', {}, 'Each open descriptor'), table);
  view.watch(['open.sort', 'open.filter'], () => {
    fold.open ||= Boolean(view.get('open.sort') || view.get('open.filter'));
  });
  return fold;
}

function showDescriptors(data, profile) {
  const live = counterNamed(data, 'FD_LIVE'), links = profile.linksTo('FD_LIVE', 'FD_USED');
  if (!live?.peakText && !data.descriptors.length) return;
  const withHistory = data.processes.filter(process => process.history.length);
  showSection('descriptors', [`${formatCount(live?.total ?? 0)} still open`, live?.peakText].filter(Boolean).join(', '),
    withHistory.length > 0 && new HistoryChart(withHistory, {
      id: 'history', title: 'Open over time', label: 'Open descriptors over time',
      format: formatCount, state: 'open', base: 1000, namesProcesses: data.processCount > 1}).element,
    siteTable(data, links), descriptorTable(data, links));
}
