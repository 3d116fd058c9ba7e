// One panel of the Curves page. Plotly draws the axes, the lines of equal F and the best points, and handles
// the zoom. The curves lie on a sheet below it and the cursor on one above: as Plotly's traces, they would
// take a tenth of a second a panel whenever one of them changes.

const MARGIN = { l: 50, r: 30, t: 4, b: 36 };
const GRID = "rgba(128,128,128,0.16)";
const GUIDE = "rgba(128,128,128,0.45)";
const CLEAR = "rgba(0,0,0,0)";
const isSameList = (a, b) => a.length === b.length && a.every((item, index) => item === b[index]);
const levelAsText = (level) => (level / 255).toFixed(3);

function shape(tag, attributes = {}, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

function unpacked(text) {
  if (text === null) return null;
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return new Float64Array(bytes.buffer);
}

function unpackedLine(line) {
  const [x, y, values, sure] = [line.x, line.y, line.values, line.sure].map(unpacked);
  return { ...line, x, y, values, sure, bands: line.bands.map((ends) => ends.map(unpacked)) };
}

const across = (line, level) => (line.x ? line.x[level] : level / 255);

class Panel {
  // `owner` hears of what the user does.
  constructor(owner) {
    this.sheet = shape("svg", { class: "sheet" });
    this.plot = element("div", { className: "plot" });
    this.overlay = shape("svg", { class: "overlay" });
    const frame = element("div", { className: "frame" }, this.sheet, this.plot, this.overlay);
    this.name = element("button", { className: "name", onclick: () => owner.activate(this) });
    this.enlarge = element("button", { className: "enlarge", onclick: () => owner.enlarge(this) });
    this.node = element("figure", {}, element("figcaption", {}, this.name, this.enlarge), frame);

    frame.onpointermove = (event) => event.buttons || owner.hover(this, this.nearest(event));
    frame.onpointerleave = () => owner.hover(null, null);
    // Plotly covers the page while the button is down, so the click never arrives here.
    frame.onpointerdown = (down) => {
      const point = this.nearest(down);
      const released = (up) => point && Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 5 && owner.pin(this, point.line, point.level);
      if (down.button === 0) addEventListener("pointerup", released, { once: true, capture: true });
    };
    this.onZoom = () => owner.zoom(this, [...this.plot.layout.xaxis.range, ...this.plot.layout.yaxis.range]);
  }

  // `data` is one of the server's panels. Returns whether it differs from the one before.
  update(data) {
    const text = JSON.stringify(data);
    if (text === this.text) return false;
    Object.assign(this, { data, text, allLines: data.lines.map(unpackedLine), sheetShows: null });
    this.lines = this.allLines;
    this.name.textContent = this.name.title = data.title;
    return true;
  }

  // Returns whether that changes the lines in sight.
  hide(methods) {
    const lines = this.allLines.filter((line) => !methods.includes(line.method));
    if (isSameList(lines, this.lines)) return false;
    Object.assign(this, { lines, sheetShows: null });
    return true;
  }

  // `limits` are x from, x to, y from and y to.
  draw(limits) {
    const { clientWidth: width, clientHeight: height } = this.plot;
    const shows = JSON.stringify([limits, width, height]);
    if (shows === this.sheetShows || !width) return;
    Object.assign(this, { limits, width, height, sheetShows: shows });
    // The best lines are drawn last, and ours on top.
    const lines = this.lines.toReversed().sort((a, b) => a.isOurs - b.isOurs);
    const bands = lines.filter((line) => line.showsBands).flatMap((line) => this.bandShapes(line, 0.18));
    this.sheet.replaceChildren(this.clipped(...bands, ...lines.flatMap((line) => this.lineShapes(line))));
    this.drawAxes([...this.isoTraces(), ...(this.data.isDifference ? [] : [this.bestPoints(lines)])]);
  }

  drawAxes(traces) {
    const { limits, width, height } = this;
    const axis = (text, range) => ({ title: { text, standoff: 4, font: { size: 11 } }, range, gridcolor: GRID, zeroline: false, nticks: 6 });
    const zero = this.data.isDifference ? { zeroline: true, zerolinecolor: "gray" } : {};
    const layout = {
      width, height, margin: { ...MARGIN, autoexpand: false }, showlegend: false, hovermode: false,
      paper_bgcolor: CLEAR, plot_bgcolor: CLEAR, font: { family: "inherit", size: 10 },
      xaxis: axis(this.data.xTitle, limits.slice(0, 2)),
      yaxis: { ...axis(this.data.yTitle, limits.slice(2)), ...zero },
    };
    const shows = JSON.stringify([traces, layout]);
    if (shows === this.plotShows) return;
    Plotly.react(this.plot, traces, layout, { displayModeBar: false, doubleClick: false, showTips: false });
    if (!this.plotShows) this.plot.on("plotly_relayout", this.onZoom);
    this.plotShows = shows;
  }

  isoTraces() {
    const { isoLines } = this.data;
    const [x, y] = ["x", "y"].map((axis) => isoLines.flatMap((line) => [...line[axis], null]));
    return isoLines.length ? [{ x, y, mode: "lines", line: { color: GUIDE, width: 0.7 } }] : [];
  }

  bestPoints(lines) {
    const looks = { color: lines.map((line) => line.colour), symbol: lines.map((line) => line.symbol) };
    return {
      x: lines.map((line) => across(line, line.best)),
      y: lines.map((line) => line.y[line.best]),
      mode: "markers",
      marker: { ...looks, size: 9, line: { color: "white", width: 1 } },
    };
  }

  close() {
    if (this.plotShows) Plotly.purge(this.plot);
  }

  get box() {
    return { left: MARGIN.l, top: MARGIN.t, width: this.width - MARGIN.l - MARGIN.r, height: this.height - MARGIN.t - MARGIN.b };
  }

  // From the plotting area's top left corner.
  pixel(x, y) {
    const [x0, x1, y0, y1] = this.limits;
    const { width, height } = this.box;
    return [((x - x0) / (x1 - x0)) * width, ((y1 - y) / (y1 - y0)) * height];
  }

  point(line, level, y = line.y) {
    return this.pixel(across(line, level), y[level]);
  }

  // The line and threshold nearest to the pointer; null outside the plotting area.
  nearest(event) {
    if (!this.limits) return null;
    const corner = this.plot.getBoundingClientRect();
    const { left, top, width, height } = this.box;
    const [x, y] = [event.clientX - corner.left - left, event.clientY - corner.top - top];
    if (x < 0 || y < 0 || x > width || y > height) return null;
    const [x0, x1] = this.limits;
    const below = Math.min(Math.max(Math.round(255 * (x0 + (x / width) * (x1 - x0))), 0), 255);
    let best = null;
    for (const line of this.lines) {
      for (let level = line.x ? 0 : below; level <= (line.x ? 255 : below); level++) {
        const [px, py] = this.point(line, level);
        const distance = Math.hypot(px - x, py - y);
        if (!best || distance < best.distance) best = { line, level, distance };
      }
    }
    return best;
  }

  // The plotting area, which cuts off what it holds.
  clipped(...shapes) {
    const { left, top, width, height } = this.box;
    const area = shape("svg", { x: left, y: top, width, height });
    area.append(...shapes);
    return area;
  }

  // A point's coordinates for each level, or null where there is no value.
  outline(line, y) {
    return Array.from(y, (value, level) => {
      const [right, down] = this.point(line, level, y);
      return Number.isNaN(value) ? null : `${Math.round(right * 10) / 10},${Math.round(down * 10) / 10}`;
    });
  }

  stroke(line, y, className) {
    const points = this.outline(line, y);
    const steps = points.map((point, level) => (point ? `${points[level - 1] ? "L" : "M"}${point}` : ""));
    return shape("path", { d: steps.join(""), stroke: line.colour, class: className });
  }

  // A difference is faint where its band includes 0.
  lineShapes(line) {
    const look = `line ${line.dash} ${line.isOurs ? "ours" : ""}`;
    return line.sure ? [this.stroke(line, line.y, "unsure"), this.stroke(line, line.sure, look)] : [this.stroke(line, line.y, look)];
  }

  bandShapes(line, opacity) {
    const outlines = line.bands.map(([low, high]) => [...this.outline(line, low), ...this.outline(line, high).reverse()]);
    return outlines.map((points) => shape("polygon", { points: points.filter(Boolean).join(" "), fill: line.colour, opacity }));
  }

  // Outside the right edge, where there are neither curves nor ticks.
  isoLabels() {
    const { left, top, width, height } = this.box;
    const edge = this.limits[1];
    return this.data.isoLines.flatMap(({ f, x, y }) => {
      const after = x.findIndex((value) => value >= Math.min(edge, 1));
      if (after < 1) return [];
      const share = (Math.min(edge, 1) - x[after - 1]) / (x[after] - x[after - 1]);
      const [, down] = this.pixel(edge, y[after - 1] + share * (y[after] - y[after - 1]));
      return down > 4 && down < height - 2 ? [shape("text", { x: left + width + 3, y: top + down + 3 }, `F ${f}`)] : [];
    });
  }

  mark(level, isLifted) {
    if (!this.limits) return;
    const inside = this.clipped();
    const { lines } = this;
    if (!this.allLines[0].x) {
      const [x] = this.pixel(level / 255, 0);
      inside.append(shape("line", { x1: x, x2: x, y1: 0, y2: this.box.height, stroke: "currentColor", opacity: 0.45 }));
    }
    for (const line of lines.filter(isLifted)) inside.append(...this.bandShapes(line, 0.25), this.stroke(line, line.y, "lifted"));
    for (const line of lines) {
      const [cx, cy] = this.point(line, level);
      const r = isLifted(line) ? 5 : 3;
      inside.append(shape("circle", { cx, cy, r, fill: "var(--st-background-color)", stroke: line.colour, "stroke-width": 1.8, "data-line": line.id }));
    }
    this.overlay.replaceChildren(inside, ...this.isoLabels());
  }
}
