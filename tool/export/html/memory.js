// The heap over time, at its peak and at the end; and resident memory.

const OWNER_COLOURS = ['#3b7ddd', '#ee8f2e', '#3fa66b', '#a66bdb', '#d9453d'];

function heapChart(data, live) {
  const withHistory = data.processes.filter(process => process.heapHistory.length > 1).map(process => (
    {...process, startedMs: process.startedMs + process.heapStartNs / 1e6, duration: process.duration - process.heapStartNs,
     slotNs: process.heapSlotNs, history: process.heapHistory.map(level => [level, level])}));
  return withHistory.length > 0 && new HistoryChart(withHistory, {
    id: 'heap-history', title: 'Heap over time', label: 'Live heap over time',
    format: live.format, state: 'live', base: 1024, namesProcesses: data.processCount > 1,
    peak: data.processCount === 1 ? data.processes[0].counters.MEM_LIVE.peak : 0,
    bands: data.peakOwners.filter(owner => owner.levels),
  }).element;
}

const allocationDetail = links => site => stepList([{...site, label: 'allocated'}], links);

function ownerTable(data, profile) {
  const peak = counterNamed(data, 'MEM_PEAK'), links = profile.linksTo('MEM_PEAK');
  return peak && tableIfAny({
    id: 'owners', rows: data.peakOwners, sortedBy: 'value', detail: allocationDetail(links),
    title: peak.addsUpPeaks ? 'At each process’s own peak, added up: the peaks need not have come at once' : 'At the peak',
    columns: [
      {...placeColumn('Allocated at'), cell: owner => [owner.levels && swatch(owner.colour), ...placeParts(owner, links)]},
      {title: 'Held then', key: 'value', format: peak.withShare, bar: true},
      {title: 'Blocks', key: 'blocks', format: formatCount},
    ],
  });
}

function showMemory(data, profile) {
  const live = counterNamed(data, 'MEM_LIVE'), links = profile.linksTo('MEM_LIVE');
  if (!live) return;
  const tones = {lost: 'bad', rising: 'suspect'};
  data.peakOwners.forEach((owner, at) => { owner.colour = OWNER_COLOURS[at]; });
  showSection('memory',
    [`${live.format(live.total)} not freed`, live.peakText, live.isEstimate && 'estimated'].filter(Boolean).join(', '),
    heapChart(data, live), ownerTable(data, profile),
    tableIfAny({
      id: 'heap', title: 'Not freed', rows: data.heapSites, sortedBy: 'suspicion', detail: allocationDetail(links),
      columns: [
        placeColumn('Allocated at', links),
        {title: 'Verdict', key: 'suspicion', cell: ({verdict}) => badge(verdict, tones[verdict]),
         text: site => site.verdict},
        {title: 'Not freed', key: 'value', format: live.format, bar: true},
        {title: 'Blocks', key: 'blocks', format: formatCount},
      ],
    }),
    tableIfAny({
      id: 'resident', rows: data.resident,
      title: `Resident memory${data.processCount > 1 ? ' of each process, added up' : ''}`,
      columns: [{title: 'What', key: 'what', wide: true},
                {title: 'Amount', key: 'bytes', format: formatSize, bar: true}],
    }));
}
