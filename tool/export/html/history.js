// A level over time. A process's history has [last, highest] for each slot of `slotNs`: the line
// follows the first, and the shade under it the second.
class HistoryChart {
  static COLOURS = ['var(--accent)', 'var(--bad)', 'var(--good)', 'var(--suspect)', '#a66bdb', '#1b9aaa'];
  static KEY_STEPS = 50;

  // `subject` has the chart's `id`, `title` and `label`, the `format` of a level, the `state` that
  // follows one, and the `base` of its units.
  constructor(processes, subject) {
    this.subject = subject;
    const peakOf = process => largest(process.history, ([, highest]) => highest);
    this.processes = [...processes].sort((a, b) => peakOf(b) - peakOf(a))
                                   .slice(0, HistoryChart.COLOURS.length);
    this.duration = largest(this.processes, process => process.duration) || 1;
    const peak = Math.max(1, peakOf(this.processes[0]));
    const unit = subject.base ** Math.floor(Math.log(Math.max(1, peak / 4)) / Math.log(subject.base));
    const step = unit * HistoryChart.roundStep(peak / unit / 4);
    this.top = Math.ceil(peak / step) * step;
    this.cursor = makeSvg('line', {class: 'cursor', y2: '100%'});
    this.readout = make('output', {class: 'legend'});
    const lines = makeSvg('svg', {viewBox: '0 0 1000 1000', preserveAspectRatio: 'none'},
                          this.processes.map((process, at) => this.series(process, at)));
    const chart = make('div', {class: 'chart', tabindex: 0, role: 'application',
                               'aria-label': `${subject.label}; the arrow keys move along it`},
                       makeSvg('svg', {}, this.levelMarks(step), this.timeMarks(), lines, this.cursor));
    const which = processes.length > this.processes.length
      ? `, in the ${this.processes.length} of ${formatCount(processes.length)} processes that had most` : '';
    this.element = make('div', {class: 'panel', id: subject.id},
      make('div', {class: 'toolbar'}, make('strong', {}, subject.title, faint(which)), this.readout),
      chart);
    this.listen(chart);
    this.pointAt(1);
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
      marks.push(makeSvg('text', {x: `${100 * ns / this.duration}%`, y: '100%', dy: 18,
                                  'text-anchor': 'middle'}, formatTime(ns)));
    return marks;
  }

  series({history, slotNs, duration}, at) {
    const x = slot => (1000 * Math.min(slot * slotNs, duration) / this.duration).toFixed(1);
    const y = level => (1000 - 1000 * level / this.top).toFixed(1);
    const steps = member =>
      `M0 1000${history.map((levels, slot) => `V${y(levels[member])}H${x(slot + 1)}`).join('')}`;
    return makeSvg('g', {style: `color: ${HistoryChart.COLOURS[at]}`},
                   makeSvg('path', {class: 'highest', d: `${steps(1)}V1000`}),
                   makeSvg('path', {class: 'level', d: steps(0)}));
  }

  pointAt(share) {
    this.share = Math.min(1, Math.max(0, share));
    const ns = this.share * this.duration, x = `${100 * this.share}%`;
    const {format, state} = this.subject;
    fill(this.cursor, {x1: x, x2: x}, []);
    this.readout.replaceChildren(faint(`at ${formatTime(ns)}`), ...this.processes.map((process, at) => {
      const slot = Math.min(Math.floor(ns / process.slotNs), process.history.length - 1);
      const [last, highest] = process.history[slot];
      const level = ns > process.duration ? 'ended'
        : `${format(last)} ${state}${highest > last ? `, up to ${format(highest)}` : ''}`;
      return make('span', {style: `color: ${HistoryChart.COLOURS[at]}`},
                  this.processes.length > 1 && `pid ${process.pid}: `, level);
    }));
  }
}
