// Elapsed time by cause: for each group of threads that started alike, and then by line.

// Work is green, waiting for other threads warm, for the outside blue, and doing nothing grey.
const CAUSE_COLOURS = {
  running: '#3fa66b', runnable: '#a3cf5f', lock: '#d9453d', condition: '#ee8f2e', semaphore: '#e5c23a',
  futex: '#b9804f', join: '#d678b4', child: '#a66bdb', sleep: '#9aa3b2', poll: '#7cc3e0', io: '#3b7ddd',
  sync: '#5a4fc0', other: '#667085',
};

const groupTime = group => sum(Object.values(group.causes), ns => ns);
// "io: read pipe". The detail of a lock with no name already says what it is: "lock in main".
const causeText = ({cause, detail}) =>
  (!detail ? cause : detail.startsWith(`${cause} in `) ? detail : `${cause}: ${detail}`);
const groupTitle = ({start, threads}) => (threads > 1 ? `${start}, ${formatCount(threads)} threads` : start);

function causeBar(group) {
  const whole = groupTime(group);
  const causes = Object.entries(group.causes).filter(([, ns]) => ns > whole / 1000).sort((a, b) => b[1] - a[1]);
  return make('div', {class: `causes ${group.isIdle ? 'idle' : ''}`},
    make('p', {}, make('code', {}, group.start),
         faint(` ${formatTime(whole)} in ${formatPlural(group.threads, 'thread')}${group.isIdle ? ', idle' : ''}`)),
    make('div', {class: 'stack'}, causes.map(([cause, ns]) =>
      make('span', {title: `${cause}: ${formatTime(ns)}`, style: `flex: ${ns / whole}; background: ${CAUSE_COLOURS[cause]}`}))),
    make('p', {class: 'legend'}, causes.map(([cause, ns]) =>
      make('span', {}, swatch(CAUSE_COLOURS[cause]), `${cause} ${formatShare(ns, whole)}`))));
}

// What the holder of the lock, or the thread that was to signal, did meanwhile.
function timeDetail(time, links) {
  return stepList([
    {...time, label: time.what},
    ...time.behind.map(other => ({...other, label: `${formatTime(other.ns)} behind ${causeText(other)}`})),
  ], links);
}

function showWaits(data, profile) {
  const GROUPS_ON_SHOW = 6;
  const groups = data.threadGroups.filter(groupTime), links = profile.linksTo('WALL_TIME');
  if (!groups.length) return;
  const rest = groups.slice(GROUPS_ON_SHOW);
  // Idle threads wait longest and matter least.
  const times = groups.flatMap(group => group.times.filter(time => time.ns > groupTime(group) / 1000).map(time => (
    {...time, what: causeText(time), group: groupTitle(group), isIdle: group.isIdle, share: time.ns / groupTime(group)})))
    .sort((a, b) => a.isIdle - b.isIdle || b.ns - a.ns);
  showSection('waits', `${formatTime(sum(groups, groupTime))} of elapsed time in all threads`,
    make('div', {class: 'panel', id: 'causes'},
      make('div', {class: 'toolbar'}, make('strong', {}, 'By cause', faint(', for threads that started alike'))),
      groups.slice(0, GROUPS_ON_SHOW).map(causeBar),
      rest.length > 0 && make('details', {}, make('summary', {class: 'more'}, formatPlural(rest.length, 'more group')),
                              rest.map(causeBar))),
    tableIfAny({
      id: 'times', title: 'By line', rows: times, detail: time => timeDetail(time, links),
      columns: [
        {title: 'Cause', key: 'what', wide: true, cell: time => [swatch(CAUSE_COLOURS[time.cause]), time.what]},
        // All running is one row, whatever its lines.
        {...placeColumn('At'),
         cell: time => [time.cause === 'running' && faint('most in '), ...placeParts(time, links)]},
        {title: 'Threads', key: 'group', wide: true, cell: time => [time.group, time.isIdle && faint(', idle')]},
        {title: 'Time', key: 'ns', format: formatTime},
        {title: 'Of their time', key: 'share', format: share => formatShare(share, 1), bar: true},
        {title: 'Waits', key: 'count', format: formatCount},
      ],
    }));
}
