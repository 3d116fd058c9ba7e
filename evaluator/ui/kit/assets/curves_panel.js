// One panel of the Curves page. The axes and curves lie on one sheet, and the cursor and a lifted line on another
// above it, so that moving the pointer costs no redraw. Plotly would take a twentieth of a second for each
// panel whenever a line or an axis changes.

const THRESHOLDS = Float64Array.from({ length: 256 }, (_, level) => level / 255);
const LEAST_DRAG = 5; // pixels; less is a click
const isSameList = (a, b) => a.length === b.length && a.every((item, index) => item === b[index]);
export const levelAsText = (level) => THRESHOLDS[level].toFixed(3);

function unpacked(text) {
  if (text === null) return null;
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return new Float64Array(bytes.buffer);
}

function unpackedLine(line) {
  const [x, y, values, sure] = [line.x, line.y, line.values, line.sure].map(unpacked);
  return {
    ...line,
    x: x ?? THRESHOLDS,
    y,
    values: values ?? y,
    sure,
    bands: line.bands.map((ends) => ends.map(unpacked)),
  };
}

export class Panel {
  // `owner` hears of what the user does.
  constructor(owner) {
    this.owner = owner;
    this.sheet = shape("svg", { class: "sheet" });
    this.overlay = shape("svg", { class: "overlay" });
    this.frame = element("div", { className: "frame" }, this.sheet, this.overlay);
    this.name = element("button", { className: "name", onclick: () => owner.activate(this) });
    this.enlarge = element("button", { className: "enlarge", onclick: () => owner.enlarge(this) });
    this.node = element("figure", {}, element("figcaption", {}, this.name, this.enlarge), this.frame);
    this.frame.onpointerdown = (event) => this.press(event);
    this.frame.onpointermove = (event) => this.move(event);
    this.frame.onpointerup = () => this.release();
    this.frame.onpointercancel = () => (this.drag = null);
    this.frame.onpointerleave = () => owner.hover(null, null);
  }

  // `data` is one of the server's panels. Returns whether it differs from the one before.
  update(data) {
    const text = JSON.stringify(data);
    if (text === this.text) return false;
    Object.assign(this, { data, text, allLines: data.lines.map(unpackedLine), shows: null });
    this.lines = this.allLines;
    this.name.textContent = this.name.title = data.title;
    return true;
  }

  // Returns whether that changes the lines in sight.
  hide(methods) {
    const lines = this.allLines.filter((line) => !methods.includes(line.method));
    if (isSameList(lines, this.lines)) return false;
    this.lines = lines;
    this.showLines();
    return true;
  }

  showLines() {
    for (const [line, layers] of this.layers ?? []) {
      for (const layer of layers) layer.classList.toggle("hidden", !this.lines.includes(line));
    }
  }

  draw(limits, width, height) {
    const shows = JSON.stringify([limits, width, height]);
    if (shows === this.shows || !width) return;
    const axes = new Axes(limits, width, height);
    const { xLabel, yLabel, isoLines, isDifference } = this.data;
    const layersOf = (line) => [
      shape("g", {}, ...(line.showsBands ? bandShapes(axes, line, 0.18) : [])),
      shape("g", {}, ...lineShapes(axes, line)),
      shape("g", {}, ...(isDifference ? [] : [bestPoint(axes, line)])),
    ];
    // The best lines are drawn last, and ours on top.
    const lines = this.allLines.toReversed().sort((a, b) => a.isOurs - b.isOurs);
    Object.assign(this, { axes, shows, layers: new Map(lines.map((line) => [line, layersOf(line)])) });
    const stacked = [0, 1, 2].flatMap((depth) => lines.map((line) => this.layers.get(line)[depth]));
    this.showLines();
    this.sheet.replaceChildren(
      axes.shapes(xLabel, yLabel, isDifference),
      axes.unclipped(...isoLines.flatMap((line) => isoLabel(axes, line))),
      axes.clipped(
        ...isoLines.map(({ x, y }) => stroke(axes, x, y, { class: "iso" })),
        shape("g", { class: "lines" }, ...stacked),
      ),
    );
  }

  mark(level, isLifted) {
    const { axes, lines, drag } = this;
    if (!axes) return;
    const inside = axes.clipped();
    if (this.data.isByThreshold)
      inside.append(shape("path", { d: `M${axes.right(THRESHOLDS[level])},0V${axes.height}`, class: "level" }));
    for (const line of lines.filter(isLifted)) {
      inside.append(
        ...bandShapes(axes, line, 0.25),
        stroke(axes, line.x, line.y, { stroke: line.colour, class: "lifted" }),
      );
    }
    inside.append(...lines.map((line) => cursorRing(axes, line, level, isLifted(line))));
    if (drag?.to) {
      const [a, b] = this.corners(drag);
      inside.append(shape("path", { d: `M${a.right},${a.down}H${b.right}V${b.down}H${a.right}Z`, class: "zoom" }));
    }
    this.overlay.replaceChildren(inside);
  }

  // The line and threshold nearest to a place; null outside the plotting area.
  nearest(place) {
    if (!place.isInside) return null;
    const below = clamp(Math.round(255 * this.axes.valuesAt(place).x), 0, 255);
    const [first, last] = this.data.isByThreshold ? [below, below] : [0, 255];
    let best = null;
    for (const line of this.lines) {
      for (let level = first; level <= last; level++) {
        const distance = Math.hypot(
          this.axes.right(line.x[level]) - place.right,
          this.axes.down(line.y[level]) - place.down,
        );
        if (distance < (best?.distance ?? Infinity)) best = { line, level, distance };
      }
    }
    return best;
  }

  press(event) {
    const from = this.axes?.locate(event, this.frame);
    if (event.button !== 0 || !from?.isInside) return;
    this.frame.setPointerCapture(event.pointerId);
    this.drag = { from, to: null };
  }

  move(event) {
    const place = this.axes?.locate(event, this.frame);
    if (!place) return;
    if (!this.drag) return this.owner.hover(this, this.nearest(place));
    const { from } = this.drag;
    this.drag.to = Math.hypot(place.right - from.right, place.down - from.down) < LEAST_DRAG ? null : place;
    this.owner.hover(null, null);
  }

  // The lower left and the upper right. A drag along one axis leaves the other as it is.
  corners({ from, to }) {
    const span = (a, b, whole) => (Math.abs(a - b) < LEAST_DRAG ? [0, whole] : [Math.min(a, b), Math.max(a, b)]);
    const [left, right] = span(from.right, to.right, this.axes.width);
    const [top, bottom] = span(from.down, to.down, this.axes.height);
    return [
      { right: left, down: bottom },
      { right, down: top },
    ];
  }

  release() {
    const { drag } = this;
    this.drag = null;
    if (drag?.to) {
      const [low, high] = this.corners(drag).map((corner) => this.axes.valuesAt(corner));
      return this.owner.zoom(this, [low.x, high.x, low.y, high.y]);
    }
    const point = drag && this.nearest(drag.from);
    if (point) this.owner.pin(this, point.line, point.level);
  }
}
