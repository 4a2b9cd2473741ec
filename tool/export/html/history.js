// A level over time. A process's history has [last, highest] for each slot of `slotNs`: the line
// follows the first, and the shade under it the second. Processes are never added up.
class HistoryChart {
  static COLOURS = ['var(--accent)', 'var(--bad)', 'var(--good)', 'var(--suspect)', '#a66bdb', '#1b9aaa'];
  static KEY_STEPS = 50;
  static MOST_STRETCH = 10;

  // `subject` has the chart's `id`, `title` and `label`, the `format` of a level, the `state` that
  // follows one, the `base` of its units, and whether it `namesProcesses`. With one process it may
  // have a `peak` to mark, and `bands` to stack: each a `function`, a `colour` and `levels`.
  constructor(processes, subject) {
    this.subject = subject;
    const peakOf = process => largest(process.history, ([, highest]) => highest);
    const chosen = [...processes].sort((a, b) => peakOf(b) - peakOf(a)).slice(0, HistoryChart.COLOURS.length);
    const isOneClock = this.placeInTime(chosen);
    const peak = Math.max(1, peakOf(chosen[0]), subject.peak ?? 0);
    const unit = subject.base ** Math.floor(Math.log(Math.max(1, peak / 4)) / Math.log(subject.base));
    const step = unit * HistoryChart.roundStep(peak / unit / 4);
    this.top = Math.ceil(peak / step) * step;
    this.cursor = makeSvg('line', {class: 'cursor', y2: '100%'});
    this.readout = make('output', {class: 'legend'});
    const lines = makeSvg('svg', {viewBox: '0 0 1000 1000', preserveAspectRatio: 'none'},
                          this.processes.map((process, at) => this.series(process, at)));
    const chart = make('div', {class: 'chart', tabindex: 0, role: 'application',
                               'aria-label': `${subject.label}; the arrow keys move along it`},
      makeSvg('svg', {}, this.levelMarks(step), this.timeMarks(), lines, this.peakMark(), this.cursor));
    const which = processes.length > chosen.length
      ? `, in the ${chosen.length} of ${formatCount(processes.length)} processes that had most` : '';
    const when = isOneClock ? '' : ', each from its own start';
    this.element = make('div', {class: 'panel', id: subject.id},
      make('div', {class: 'toolbar'}, make('strong', {}, subject.title, faint(which + when)), this.readout),
      chart);
    this.listen(chart);
    this.pointAt(1);
  }

  // Processes share one clock, so that peaks which came in turn are seen to. Returns false if they
  // ran too far apart for that to be read.
  placeInTime(processes) {
    const firstMs = Math.min(...processes.map(process => process.startedMs));
    const startOf = process => (process.startedMs - firstMs) * 1e6;
    const isOneClock = largest(processes, startOf) <=
                       HistoryChart.MOST_STRETCH * largest(processes, process => process.duration);
    this.processes = processes.map(process => ({...process, start: isOneClock ? startOf(process) : 0}));
    this.duration = largest(this.processes, process => process.start + process.duration) || 1;
    return isOneClock;
  }

  // The first of 1, 2, 5, 10, 20... that is at least `least`.
  static roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
    return power * [1, 2, 5, 10].find(factor => power * factor >= least);
  }

  listen(chart) {
    chart.onmousemove = event =>
      this.pointAt((event.clientX - chart.getBoundingClientRect().left) / chart.clientWidth);
    chart.onmouseleave = () => this.pointAt(1);
    onKeys(chart, {
      ArrowLeft: () => this.pointAt(this.share - 1 / HistoryChart.KEY_STEPS),
      ArrowRight: () => this.pointAt(this.share + 1 / HistoryChart.KEY_STEPS),
      Home: () => this.pointAt(0),
      End: () => this.pointAt(1),
    });
  }

  levelMarks(step) {
    const marks = [];
    for (let level = 0; level <= this.top; level += step) {
      const y = `${100 - 100 * level / this.top}%`;
      marks.push(makeSvg('line', {x2: '100%', y1: y, y2: y}),
                 makeSvg('text', {x: -8, y, dy: 4, 'text-anchor': 'end'}, this.subject.format(level)));
    }
    return marks;
  }

  timeMarks() {
    const unit = [3600e9, 60e9].find(length => this.duration >= 3 * length) ?? 1;
    const step = unit * HistoryChart.roundStep(this.duration / unit / 7), marks = [];
    for (let ns = 0; ns <= this.duration; ns += step)
      marks.push(makeSvg('text', {class: 'time', x: `${100 * ns / this.duration}%`, y: '100%', dy: 18,
                                  'text-anchor': 'middle'}, formatTime(ns)));
    return marks;
  }

  // The history has a level only for some moments, which the peak may have come between.
  peakMark() {
    const {peak, format} = this.subject, y = `${100 - 100 * peak / this.top}%`;
    return peak > 0 && makeSvg('g', {class: 'peak'}, makeSvg('line', {x2: '100%', y1: y, y2: y}),
                               makeSvg('text', {x: 4, y, dy: -4}, `peak ${format(peak)}`));
  }

  series({history, slotNs, start, duration}, at) {
    const x = slot => (1000 * (start + Math.min(slot * slotNs, duration)) / this.duration).toFixed(1);
    const y = level => (1000 - 1000 * level / this.top).toFixed(1);
    const steps = levelAt =>
      `M${x(0)} 1000${history.map((_, slot) => `V${y(levelAt(slot))}H${x(slot + 1)}`).join('')}`;
    const {bands = []} = this.subject;
    // Each band is drawn from zero, and the lower ones cover their part of it.
    const stacked = bands.map(({colour}, top) => makeSvg('path', {class: 'band', style: `fill: ${colour}`,
      d: `${steps(slot => sum(bands.slice(0, top + 1), band => band.levels[slot]))}V1000`})).reverse();
    return makeSvg('g', {style: `color: ${this.colourOf(at)}`},
                   makeSvg('path', {class: 'highest', d: `${steps(slot => history[slot][1])}V1000`}),
                   stacked, makeSvg('path', {class: 'level', d: steps(slot => history[slot][0])}));
  }

  colourOf(at) {
    return this.subject.bands?.length ? 'var(--faint)' : HistoryChart.COLOURS[at];
  }

  pointAt(share) {
    this.share = Math.min(1, Math.max(0, share));
    const ns = this.share * this.duration, x = `${100 * this.share}%`;
    fill(this.cursor, {x1: x, x2: x}, []);
    this.readout.replaceChildren(faint(`at ${formatTime(ns)}`),
                                 ...this.processes.flatMap((process, at) => this.levelsAt(ns, process, at)));
  }

  levelsAt(ns, {pid, start, duration, slotNs, history}, at) {
    const {format, state, namesProcesses, bands = []} = this.subject;
    const slot = Math.max(0, Math.min(Math.floor((ns - start) / slotNs), history.length - 1));
    const [last, highest] = history[slot];
    const level = ns < start ? 'not started' : ns > start + duration ? 'ended'
      : `${format(last)} ${state}${highest > last ? `, up to ${format(highest)}` : ''}`;
    return [make('span', {style: `color: ${this.colourOf(at)}`}, namesProcesses && `pid ${pid}: `, level),
            ...bands.map(band => make('span', {}, swatch(band.colour), `${FlameGraph.shorten(band.function, 24)} ${format(band.levels[slot])}`))];
  }
}
