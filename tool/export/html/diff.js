// The tables of `profplug diff --html`: the paths that changed, and waiting by lock.

const withGrowth = changes => changes.map(change => ({...change, growth: change.after - change.before}));

// `counterOf` gives the counter that the figures are in.
const changeColumns = counterOf => [
  {title: 'Before', key: 'before', format: value => counterOf().format(value)},
  {title: 'After', key: 'after', format: value => counterOf().format(value)},
  {title: 'Change', key: 'growth', format: value => counterOf().change(value)},
];

function showChanges(data, profile) {
  const links = place => profile.linksTo(profile.counter.name)(place), lockWait = counterNamed(data, 'LOCK_WAIT');
  const paths = new Table({
    id: 'paths', title: 'By path', rows: [], sortedBy: 'growth',
    columns: [
      {...placeColumn('At'), text: row => `${placeText(row)} ${row.callers}`,
       cell: row => [...placeParts(row, links), row.callers && faint(` ← ${row.callers}`)]},
      ...changeColumns(() => profile.counter),
    ],
  });
  view.watch(['counter'], () => {
    const {name, changes, changesCount} = profile.counter;
    const which = changesCount > changes.length
      ? `, the ${formatCount(changes.length)} that grew or shrank most of ${formatCount(changesCount)}` : '';
    paths.title.replaceChildren(`${name} by path`, faint(changesCount ? which : ': none changed'));
    paths.show(withGrowth(changes));
  });
  showSection('changes', '', paths.element, lockWait && tableIfAny({
    id: 'lock-changes', title: 'Waiting by lock', rows: withGrowth(data.lockChanges), sortedBy: 'growth',
    columns: [{title: 'Lock', key: 'name', wide: true, cell: lock => make('code', {}, lock.name)},
              ...changeColumns(() => lockWait)],
  }));
}
