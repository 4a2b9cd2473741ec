// Draws a CallTree, callers above callees. The canvas is only as high as its scrolling frame, and
// branches under a pixel wide are skipped whole, so the cost follows the screen and not the tree.
class FlameGraph {
  static ROW = 20;
  static NARROWEST = 0.5;

  // `onPoint` hears of the node that the pointer or the keyboard is on.
  constructor(frame, onPoint) {
    Object.assign(this, {frame, onPoint, canvas: frame.querySelector('canvas')});
    const nodeUnder = event => this.nodeAt(event.offsetX, event.offsetY + frame.scrollTop);
    this.canvas.onmousemove = event => onPoint(nodeUnder(event) ?? this.selected);
    this.canvas.onmouseleave = () => onPoint(this.selected);
    this.canvas.onclick = event => this.zoomTo(nodeUnder(event) ?? this.zoom);
    frame.onscroll = frame.onfocus = frame.onblur = () => this.paint();
    addEventListener('resize', () => this.layOut());
    const zoomIn = () => this.zoomTo(this.selected);
    onKeys(frame, {
      ArrowUp: () => this.select(this.tree.parent[this.selected]),
      ArrowDown: () => this.select(this.heaviestChild(this.selected)),
      ArrowLeft: () => this.select(this.neighbour(-1)),
      ArrowRight: () => this.select(this.neighbour(1)),
      Enter: zoomIn,
      ' ': zoomIn,
      Escape: () => this.zoomTo(0),
    });
  }

  show(tree) {
    Object.assign(this, {tree, marks: null});
    this.zoomTo(0);
  }

  // `marks` are those of CallTree.search, or null.
  highlight(marks) {
    this.marks = marks;
    this.paint();
  }

  zoomTo(node) {
    this.zoom = node;
    this.layOut();
    this.select(node);
  }

  // Zooms only as far as it must to make the node visible.
  select(node) {
    const {tree, frame} = this;
    if (!this.boxes.some(box => box.node === node)) {
      const parent = tree.parent[node];
      this.zoom = tree.weight[node] * 100 > tree.weight[parent] ? parent : node;
      this.layOut();
    }
    this.selected = node;
    const top = tree.depth[node] * FlameGraph.ROW, lowest = top + FlameGraph.ROW - frame.clientHeight;
    frame.scrollTop = Math.min(top, Math.max(frame.scrollTop, lowest));
    this.paint();
    this.onPoint(node);
  }

  heaviestChild(node) {
    const {weight} = this.tree;
    const children = this.tree.children(node);
    if (node !== this.zoom && this.tree.contains(node, this.zoom))
      return children.find(child => this.tree.contains(child, this.zoom));
    return children.reduce((best, child) => (weight[child] > weight[best] ? child : best),
                           children[0] ?? node);
  }

  neighbour(step) {
    const row = this.boxes.filter(box => box.depth === this.tree.depth[this.selected]);
    return row[row.findIndex(box => box.node === this.selected) + step]?.node ?? this.selected;
  }

  nodeAt(x, y) {
    const depth = Math.floor(y / FlameGraph.ROW);
    return this.boxes.find(box => box.depth === depth && x >= box.x && x < box.x + box.width)?.node;
  }

  layOut() {
    const {tree, zoom, frame, canvas} = this;
    const width = this.width = frame.clientWidth, scale = width / tree.weight[zoom];
    const boxes = this.boxes = [{node: zoom, depth: tree.depth[zoom], x: 0, width}];
    for (let node = zoom; node;) {
      node = tree.parent[node];
      boxes.push({node, depth: tree.depth[node], x: 0, width, isAboveZoom: true});
    }
    this.slivers = [];
    for (let node = zoom + 1; node < tree.end[zoom];) {
      const box = {node, depth: tree.depth[node], width: tree.weight[node] * scale,
                   x: (tree.start[node] - tree.start[zoom]) * scale};
      const isVisible = box.width >= FlameGraph.NARROWEST;
      if (isVisible) boxes.push(box);
      else if (box.width) this.addSliver(box);
      node = isVisible ? node + 1 : tree.end[node];
    }
    this.slivers = this.slivers.filter(sliver => sliver.width >= 1);
    const rows = largest([...boxes, ...this.slivers], box => box.depth) + 1;
    canvas.parentElement.style.height = `${rows * FlameGraph.ROW}px`;
    canvas.style.height = `${frame.clientHeight}px`;
    // A scroll bar came or went.
    if (frame.clientWidth !== width) this.layOut();
    else this.paint();
  }

  // A run of callees too narrow to draw becomes one grey bar, or it would pass for the caller's own.
  addSliver(box) {
    const last = this.slivers.at(-1);
    if (last?.next === box.node && last.depth === box.depth) last.width += box.width;
    else this.slivers.push(box);
    this.slivers.at(-1).next = this.tree.end[box.node];
  }

  paint() {
    const {canvas, frame} = this, {ROW} = FlameGraph;
    const {scrollTop, clientHeight} = frame, style = getComputedStyle(frame);
    canvas.width = this.width * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${style.getPropertyValue('--mono')}`;
    pen.textBaseline = 'middle';
    const look = {text: style.color, letter: pen.measureText('m').width};
    for (const name of ['saturation', 'lightness', 'muted', 'match', 'ink'])
      look[name] = style.getPropertyValue(`--flame-${name}`);
    pen.fillStyle = look.muted;
    for (const {x, depth, width} of this.slivers) pen.fillRect(x, depth * ROW - scrollTop, width, ROW - 1);
    for (const box of this.boxes) {
      const y = box.depth * ROW - scrollTop;
      if (y > -ROW && y < clientHeight) this.paintBox(pen, look, box, y);
    }
  }

  // A name keeps its hue in every graph.
  colourOf({node, isAboveZoom}, look) {
    const mark = this.marks?.[node];
    if (mark === 2) return look.match;
    if (!node || isAboveZoom || mark === 0) return look.muted;
    const place = this.tree.place(node);
    place.hue ??= [...place.function].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 997, 7) % 42;
    return `hsl(${6 + place.hue} ${look.saturation} ${look.lightness})`;
  }

  paintBox(pen, look, box, y) {
    const height = FlameGraph.ROW - 1, width = box.width > 3 ? box.width - 1 : box.width;
    const colour = pen.fillStyle = this.colourOf(box, look);
    pen.fillRect(box.x, y, width, height);
    if (box.node === this.selected && (box.node || document.activeElement === this.frame)) {
      pen.strokeStyle = look.text;
      pen.lineWidth = 1.5;
      pen.strokeRect(box.x + 0.75, y + 0.75, width - 1.5, height - 1.5);
    }
    const room = Math.floor((width - 8) / look.letter), name = this.tree.place(box.node).function;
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
