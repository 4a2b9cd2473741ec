// What is wrong, as cards.

const FINDINGS_ON_SHOW = 6;

// The names of the recorded counters that bear on a finding, best first: see finding_kinds.def.
function countersOf(finding, data) {
  const names = data.counters.map(({name}) => name);
  return finding.counters.split(' ').flatMap(pattern =>
    names.filter(name => (pattern.startsWith('*') ? name.endsWith(pattern.slice(1)) : name === pattern)));
}

function card(tone, kind, title, ...content) {
  return make('article', {class: `panel finding ${tone}`}, make('h3', {}, badge(kind), title), ...content);
}

function findingCard(finding, data, profile) {
  const {kind, advice, isFailure, count, pid, steps} = finding;
  let {title} = finding;
  if (isFailure && data.processCount > 1) title += ` (${count > 1 ? 'first in ' : ''}pid ${pid})`;
  return card(isFailure ? 'bad' : 'suspect', kind.replaceAll('_', ' '), title,
              stepList(steps, profile.linksTo(...countersOf(finding, data))), advice && make('p', {}, advice));
}

function noFindingsCard(data) {
  if (data.before) return card('good', 'none', 'No new problem. A leak shows below, as growth');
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
  showSection('findings', data.before && 'problems that only the later run has',
    data.findings.length ? cardsOf(data.findings.slice(0, FINDINGS_ON_SHOW)) : noFindingsCard(data),
    caveatsOf(data).filter(caveat => caveat.hidesProblems).map(caveat => card('suspect', 'incomplete', caveat.text)),
    rest.length > 0 && more);
}

function caveatsOf(data) {
  const labelled = (side, caveats) => caveats.map(caveat => ({...caveat, text: `${side}: ${caveat.text}`}));
  return data.before ? [...labelled('Before', data.before.caveats), ...labelled('After', data.caveats)] : data.caveats;
}

// What the flame graph and the source show first: the first finding, unless --counter chose.
function openingOf(data, profile) {
  const leading = counterNamed(data, data.leadingCounter), [first] = data.findings;
  if (data.isCounterChosen && leading) return {counter: leading};
  const usual = [leading, ...data.counters].find(counter => counter && !counter.isEmpty) ?? data.counters[0];
  if (!first) return {counter: usual};
  const names = countersOf(first, data), related = profile.counterFor(first.culprit, names);
  return {counter: related ?? usual, place: first.culprit.line > 0 && first.culprit};
}
