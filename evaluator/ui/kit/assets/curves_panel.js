// One panel of the Curves page. Plotly draws the server's figure and does the zooming. The cursor and a lifted line lie
// on a sheet above it, so that moving the pointer costs no redraw.

const THRESHOLDS = Float64Array.from({ length: 256 }, (_, level) => level / 255);
const MARGIN = { l: 54, r: 34, t: 4, b: 40 };
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false };
const isSameList = (a, b) => a.length === b.length && a.every((item, index) => item === b[index]);
export const levelAsText = (level) => THRESHOLDS[level].toFixed(3);

// Streamlit's chart code brings Plotly, and the page has mostly loaded it by now.
async function loadPlotly(address) {
  await import(new URL(address, location));
  return window.Plotly;
}

function unpacked(text) {
  return text === null ? null : new Float64Array(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)).buffer);
}

function unpackedLine(line) {
  const [x, y, values] = [line.x, line.y, line.values].map(unpacked);
  return { ...line, x: x ?? THRESHOLDS, y, values: values ?? y, bands: line.bands.map((ends) => ends.map(unpacked)) };
}

export class Panel {
  // `owner` hears of what the user does.
  constructor(owner) {
    this.owner = owner;
    this.hidden = [];
    this.drawn = Promise.resolve(); // Plotly fails if it is asked for more before it has finished drawing.
    this.sheet = element("div", { className: "sheet" });
    this.overlay = shape("svg", { class: "overlay" });
    this.frame = element("div", { className: "frame" }, this.sheet, this.overlay);
    this.name = element("button", { className: "name", onclick: () => owner.activate(this) });
    this.enlarge = element("button", { className: "enlarge", onclick: () => owner.enlarge(this) });
    this.node = element("figure", {}, element("figcaption", {}, this.name, this.enlarge), this.frame);
    this.frame.onpointermove = (event) => owner.hover(this, event.buttons ? null : this.nearest(event));
    this.frame.onpointerleave = () => owner.hover(null, null);
    this.frame.onclick = (event) => {
      const point = this.nearest(event);
      if (point) owner.pin(this, point.line, point.level);
    };
  }

  close() {
    this.isClosed = true;
    this.drawn.then(() => window.Plotly?.purge(this.sheet));
  }

  // `data` is one of the server's panels. Returns whether it differs from the one before.
  update(data) {
    const text = JSON.stringify(data);
    if (text === this.text) return false;
    const allLines = data.lines.map(unpackedLine);
    Object.assign(this, { data, text, allLines, lines: allLines, hidden: [], shows: null });
    this.name.textContent = this.name.title = data.title;
    return true;
  }

  // Returns whether that changes the lines in sight.
  hide(methods) {
    const lines = this.allLines.filter((line) => !methods.includes(line.method));
    if (isSameList(lines, this.lines)) return false;
    Object.assign(this, { lines, hidden: methods });
    this.plot();
    return true;
  }

  // `limits` are x from, x to, y from and y to.
  draw(limits, width, height) {
    const shows = JSON.stringify([limits, width, height]);
    if (shows === this.shows || !width) return;
    const area = { x: MARGIN.l, y: MARGIN.t, width: width - MARGIN.l - MARGIN.r, height: height - MARGIN.t - MARGIN.b };
    Object.assign(this, { shows, limits, area, size: { width, height } });
    this.plot();
  }

  plot() {
    this.drawn = this.drawn.then(() => this.plotNow());
  }

  async plotNow() {
    const Plotly = await loadPlotly(this.owner.data.chartScript);
    if (this.isClosed || !this.limits) return;
    const { data, layout } = JSON.parse(this.data.figure);
    Object.assign(layout, this.size, { margin: MARGIN, showlegend: false, hovermode: false, autosize: false });
    Object.assign(layout.xaxis, { range: this.limits.slice(0, 2) });
    Object.assign(layout.yaxis, { range: this.limits.slice(2), zeroline: this.data.isDifference });
    layout.annotations = layout.annotations.filter(({ name }) => name !== "title");
    const traces = data.filter((trace) => !this.hidden.includes(trace.legendgroup));
    await Plotly.react(this.sheet, traces, layout, CONFIG);
    this.sheet.removeAllListeners("plotly_relayout");
    this.sheet.on("plotly_relayout", () => {
      const { xaxis, yaxis } = this.sheet.layout;
      this.owner.zoom(this, [...xaxis.range, ...yaxis.range]);
    });
  }

  // Pixels from the plotting area's top left corner.
  placeOf(x, y) {
    const [x0, x1, y0, y1] = this.limits;
    return [((x - x0) / (x1 - x0)) * this.area.width, ((y1 - y) / (y1 - y0)) * this.area.height];
  }

  outline(x, y) {
    return Array.from(y, (value, at) => this.placeOf(x[at], value)).filter(([, down]) => !Number.isNaN(down));
  }

  mark(level, isLifted) {
    if (!this.area) return;
    const inside = shape("svg", this.area);
    if (this.data.isByThreshold)
      inside.append(
        shape("path", { d: `M${this.placeOf(THRESHOLDS[level], 0)[0]},0V${this.area.height}`, class: "level" }),
      );
    for (const { x, y, bands, colour } of this.lines.filter(isLifted)) {
      for (const [low, high] of bands) {
        const points = [...this.outline(x, low), ...this.outline(x, high).reverse()].join(" ");
        inside.append(shape("polygon", { points, fill: colour, opacity: 0.25 }));
      }
      inside.append(shape("path", { d: `M${this.outline(x, y).join("L")}`, stroke: colour, class: "lifted" }));
    }
    for (const line of this.lines) {
      const [cx, cy] = this.placeOf(line.x[level], line.y[level]);
      inside.append(shape("circle", { cx, cy, r: isLifted(line) ? 5 : 3, stroke: line.colour }));
    }
    this.overlay.replaceChildren(inside);
  }

  // The line and threshold nearest to the pointer; null outside the plotting area.
  nearest(event) {
    if (!this.area) return null;
    const corner = this.frame.getBoundingClientRect();
    const [right, down] = [event.clientX - corner.left - this.area.x, event.clientY - corner.top - this.area.y];
    if (right < 0 || down < 0 || right > this.area.width || down > this.area.height) return null;
    const [x0, x1] = this.limits;
    const below = clamp(Math.round(255 * (x0 + (right / this.area.width) * (x1 - x0))), 0, 255);
    const [first, last] = this.data.isByThreshold ? [below, below] : [0, 255];
    let best = null;
    for (const line of this.lines) {
      for (let level = first; level <= last; level++) {
        const [x, y] = this.placeOf(line.x[level], line.y[level]);
        const distance = Math.hypot(x - right, y - down);
        if (distance < (best?.distance ?? Infinity)) best = { line, level, distance };
      }
    }
    return best;
  }
}
