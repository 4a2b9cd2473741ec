// Locks and conditions. The runtime counts a wait when it ends, so the page adds `waiters`: the
// threads that were still waiting, as those of a deadlock are.

function lockDetail(lock, profile) {
  const lists = [['blamed', 'Waiting caused by', 'LOCK_BLAME'], ['waiters', 'Time waited in', 'LOCK_WAIT'],
                 ['holders', 'Time held by', 'LOCK_HOLD']];
  return lists.filter(([key]) => lock[key].length).flatMap(([key, title, counter]) => [
    make('h3', {}, title),
    stepList(lock[key].map(place => ({...place, label: formatTime(place.value)})), profile.linksTo(counter)),
    lock[`${key}Count`] > lock[key].length &&
      note(`and ${formatPlural(lock[`${key}Count`] - lock[key].length, 'more line')}`),
    key === 'blamed' && lock.unheld > 0 &&
      note(`${formatTime(lock.unheld)} of the waiting had no holder: wake-up and scheduling.`),
  ]);
}

// The last moments of a killed process left no mark, so its waits lasted longer than is known.
function waitedText(ns, waiters) {
  if (!waiters.some(waiter => waiter.wasKilled)) return formatTime(ns);
  return ns >= 10e6 ? `at least ${formatTime(ns)}` : 'until the kill';
}

function lockSummary(data) {
  const {waiters} = data, waited = (counterNamed(data, 'LOCK_WAIT')?.total ?? 0) + sum(waiters, waiter => waiter.age);
  if (!waiters.length) return waited ? `${formatTime(waited)} spent waiting` : 'none was taken after a wait';
  return `${formatPlural(waiters.length, 'thread')} still waiting; waited ${waitedText(waited, waiters)}`;
}

function withUnfinishedWaits(locks, waiters) {
  return locks.map(lock => {
    const still = waiters.filter(waiter => waiter.key === lock.key);
    return {...lock, still, stillCount: still.length, culprit: lock.blamed[0]?.function ?? '',
            wait: lock.wait + sum(still, waiter => waiter.age),
            longestWait: Math.max(lock.longestWait, largest(still, waiter => waiter.age))};
  }).sort((a, b) => b.wait - a.wait);
}

function waiterTable(data, links) {
  return tableIfAny({
    id: 'waiters', title: 'Still waiting', rows: [...data.waiters].sort((a, b) => b.age - a.age), sortedBy: 'age',
    columns: [
      data.processCount > 1 && idColumn('Pid', 'pid'),
      {title: 'Thread', key: 'thread'},
      {title: 'Waits for', key: 'lock', cell: waiter => make('code', {}, waiter.lock)},
      {title: 'Waited', key: 'age', format: formatTime, cell: waiter => waitedText(waiter.age, [waiter])},
      placeColumn('In', links),
      {title: 'Held by', key: 'holderText', wide: true,
       cell: ({holder}) => holder && [holder.thread, holder.function && ', since ', ...placeParts(holder, links)]},
    ],
  });
}

function showLocks(data, profile) {
  if (!data.locks.length && !data.conditions.length) return;
  const {waiters} = data, locks = withUnfinishedWaits(data.locks, waiters), hasHolds = counterNamed(data, 'LOCK_HOLD');
  for (const waiter of waiters) waiter.holderText = waiter.holder?.thread ?? '';
  const detail = lock => lockDetail(lock, profile), blame = profile.linksTo('LOCK_BLAME');
  const name = noun => ({title: 'Name', key: 'name', wide: true, cell: lock =>
    [make('code', {}, lock.name), lock.count > 1 && faint(` (${formatPlural(lock.count, noun ?? lock.type)})`)]});
  const time = (title, key) => ({title, key, format: formatTime, cell: lock => waitedText(lock[key], lock.still ?? [])});
  const waits = [{...time('Waited', 'wait'), bar: true}, time('Longest wait', 'longestWait')];
  showSection('locks', lockSummary(data),
    waiterTable(data, profile.linksTo('LOCK_WAIT', 'LOCK_HOLD')),
    tableIfAny({
      id: 'classes', title: 'By class', sortedBy: 'wait', detail, rows: locks,
      columns: [
        name('lock'), {title: 'Type', key: 'type'}, ...waits,
        hasHolds && {title: 'Held', key: 'hold', format: formatTime},
        hasHolds && {title: 'Locked', key: 'locked', format: formatCount},
        {title: 'Contended', key: 'contended', format: formatCount},
        waiters.length > 0 && {title: 'Still waiting', key: 'stillCount', format: formatCount},
        locks.some(lock => lock.culprit) && {title: 'Most to blame', key: 'culprit', wide: true,
          cell: lock => lock.culprit && placeParts(lock.blamed[0], blame)},
      ],
    }),
    tableIfAny({
      id: 'conditions', title: 'Conditions and semaphores', sortedBy: 'wait', detail,
      rows: [...data.conditions].sort((a, b) => b.wait - a.wait),
      columns: [name(), {title: 'Type', key: 'type'}, ...waits, {title: 'Waits', key: 'locked', format: formatCount},
                {title: 'Timed out', key: 'timedOut', format: formatCount}],
    }));
}
