// Draws the frames of frames.js, the root at the top. The canvas is only as high as its scrolling
// box, and branches too narrow to see are skipped whole, so the cost follows the screen.
class FlameGraph {
  static ROW = 20;
  static NARROWEST = 2;

  // `onPoint` hears of the frame that the pointer or the keyboard is on. `onZoom` is asked to call
  // show() with a frame, and told whether the reader chose it.
  constructor(element, {onPoint, onZoom}) {
    Object.assign(this, {element, onPoint, onZoom, canvas: element.querySelector('canvas')});
    const frameUnder = event => this.frameAt(event.offsetX, event.offsetY + element.scrollTop);
    this.canvas.onmousemove = event => onPoint(frameUnder(event) ?? this.selected);
    this.canvas.onmouseleave = () => onPoint(this.selected);
    this.canvas.onclick = event => this.zoomTo(frameUnder(event) ?? this.zoom);
    element.onscroll = element.onfocus = element.onblur = () => this.paint();
    addEventListener('resize', () => this.layOut());
    const zoomIn = () => this.zoomTo(this.selected);
    onKeys(element, {
      ArrowUp: () => this.select(this.selected.parent ?? this.selected),
      ArrowDown: () => this.select(this.childToVisit(this.selected)),
      ArrowLeft: () => this.select(this.neighbour(-1)),
      ArrowRight: () => this.select(this.neighbour(1)),
      Enter: zoomIn,
      ' ': zoomIn,
      Escape: () => this.zoomTo(this.zoom.lineage[0]),
    });
  }

  show(zoom) {
    this.zoom = zoom;
    this.layOut();
    this.select(zoom);
  }

  // `found` is what CallTree.search gave, or null.
  highlight(found) {
    this.found = found;
    this.paint();
  }

  // A bar of narrow frames opens their parent, and after that the largest of them.
  zoomTo(frame) {
    if (frame.narrow) frame = frame.parent === this.zoom ? heaviest(frame.narrow) : frame.parent;
    this.onZoom(frame, true);
    this.select(frame);
  }

  // Zooms only as far as it must to make the frame visible.
  select(frame) {
    const {element} = this, {ROW} = FlameGraph;
    if (!this.boxes.some(box => box.frame === frame))
      this.onZoom(frame.weight * 50 > frame.parent.weight ? frame.parent : frame, false);
    this.selected = frame;
    const top = frame.depth * ROW;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + ROW - element.clientHeight));
    this.paint();
    this.onPoint(frame);
  }

  childToVisit(frame) {
    return this.zoom.lineage[frame.depth + 1] ?? heaviest(frame.children) ?? frame;
  }

  neighbour(step) {
    const row = this.boxes.filter(box => box.frame.depth === this.selected.depth).sort((a, b) => a.x - b.x);
    return row[row.findIndex(box => box.frame === this.selected) + step]?.frame ?? this.selected;
  }

  frameAt(x, y) {
    const depth = Math.floor(y / FlameGraph.ROW);
    return this.boxes.find(box => box.frame.depth === depth && x >= box.x && x < box.x + box.width)?.frame;
  }

  layOut() {
    const {zoom, element, canvas} = this, width = this.width = element.clientWidth;
    const boxes = this.boxes = zoom.lineage.map(frame => ({frame, x: 0, width, isAboveZoom: frame !== zoom}));
    for (let at = zoom.depth; at < boxes.length; at++) this.addChildren(boxes[at], width / zoom.weight);
    canvas.parentElement.style.height = `${(largest(boxes, box => box.frame.depth) + 1) * FlameGraph.ROW}px`;
    canvas.style.height = `${element.clientHeight}px`;
    // A scroll bar came or went.
    if (element.clientWidth !== width) this.layOut();
    else this.paint();
  }

  // Those too narrow to draw share one grey bar, or they would pass for the parent's own.
  addChildren({frame: parent, x}, scale) {
    const narrow = [];
    const add = frame => {
      this.boxes.push({frame, x, width: frame.weight * scale});
      x += frame.weight * scale;
    };
    for (const child of parent.children) {
      if (child.weight * scale >= FlameGraph.NARROWEST) add(child);
      else narrow.push(child);
    }
    if (narrow.length) add(new NarrowFrames(parent, narrow));
  }

  paint() {
    const {canvas, element} = this, {ROW} = FlameGraph;
    const {scrollTop, clientHeight} = element, style = getComputedStyle(element);
    canvas.width = this.width * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${style.getPropertyValue('--mono')}`;
    pen.textBaseline = 'middle';
    const look = {text: style.color, letter: pen.measureText('m').width};
    for (const name of ['saturation', 'lightness', 'muted', 'narrow', 'match', 'ink'])
      look[name] = style.getPropertyValue(`--flame-${name}`);
    for (const box of this.boxes) {
      const y = box.frame.depth * ROW - scrollTop;
      if (y > -ROW && y < clientHeight) this.paintBox(pen, look, box, y);
    }
  }

  // A name keeps its hue in every graph. In a comparison, what grew is red and what shrank is blue.
  colourOf({frame, isAboveZoom}, look) {
    const {found} = this, {place, total, before} = frame;
    if (found && frame.matches(found)) return look.match;
    if (!frame.parent || isAboveZoom || (found && !frame.leadsTo(found))) return look.muted;
    if (frame.narrow) return look.narrow;
    if (frame.tree.isComparison) {
      const change = Math.abs(total - before) / Math.max(1, Math.abs(total), Math.abs(before));
      return `hsl(${total > before ? 4 : 212} ${100 * Math.sqrt(change)}% ${look.lightness})`;
    }
    place.hue ??= [...place.function].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 997, 7) % 42;
    return `hsl(${6 + place.hue} ${look.saturation} ${look.lightness})`;
  }

  paintBox(pen, look, box, y) {
    const height = FlameGraph.ROW - 1, width = box.width > 3 ? box.width - 1 : box.width;
    const colour = pen.fillStyle = this.colourOf(box, look), {frame} = box;
    pen.fillRect(box.x, y, width, height);
    if (frame === this.selected && (frame.parent || document.activeElement === this.element)) {
      pen.strokeStyle = look.text;
      pen.lineWidth = 1.5;
      pen.strokeRect(box.x + 0.75, y + 0.75, width - 1.5, height - 1.5);
    }
    const room = Math.floor((width - 8) / look.letter), name = frame.place.function;
    if (room < 3) return;
    const label = name.length > room ? FlameGraph.shorten(name, room) : name;
    pen.fillStyle = colour === look.muted ? look.text : look.ink;
    pen.fillText(label, box.x + 4, y + FlameGraph.ROW / 2, width - 8);
  }

  // Template arguments go first, then scopes, then the end.
  static shorten(name, room) {
    const shorter = [/<[^<>]*>/g, /^[^<]*?::/].reduce((text, part) => {
      for (let before; text.length > room && text !== before;)
        [before, text] = [text, text.replace(part, '')];
      return text;
    }, name);
    return shorter.length > room ? `${shorter.slice(0, room - 1)}…` : shorter;
  }
}
