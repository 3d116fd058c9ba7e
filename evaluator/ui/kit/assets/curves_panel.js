// One panel of the Curves page. Plotly draws the axes and all lines once. The cursor and a lifted line
// are drawn on a sheet above it, so that moving the pointer costs no redraw of the chart.

const MARGIN = { l: 50, r: 30, t: 4, b: 36 };
const GRID = "rgba(128,128,128,0.16)";
const CLEAR = "rgba(0,0,0,0)";
const levelAsText = (level) => (level / 255).toFixed(3);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function shape(tag, attributes = {}, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

class Panel {
  // `data` is one of the server's panels, and `owner` hears of what the user does.
  constructor(data, owner) {
    this.data = data;
    this.plot = element("div", { className: "plot" });
    this.overlay = shape("svg", { class: "overlay" });
    const frame = element("div", { className: "frame" }, this.plot, this.overlay);
    const name = element("button", { className: "name", textContent: data.title, title: data.title, onclick: () => owner.activate(this) });
    this.enlarge = element("button", { className: "enlarge", onclick: () => owner.enlarge(this) });
    this.node = element("figure", {}, element("figcaption", {}, name, this.enlarge), frame);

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

  // `limits` are x from, x to, y from and y to.
  draw(limits) {
    const { clientWidth: width, clientHeight: height } = this.plot;
    const shows = JSON.stringify([limits, width, height]);
    if (shows === this.shows || !width) return;
    const isFirst = !this.shows;
    Object.assign(this, { limits, width, height, shows });
    const axis = (text, range) => ({ title: { text, standoff: 4, font: { size: 11 } }, range, gridcolor: GRID, zeroline: false, nticks: 6 });
    const zero = this.data.isDifference ? { zeroline: true, zerolinecolor: "gray" } : {};
    const layout = {
      width, height, margin: { ...MARGIN, autoexpand: false }, showlegend: false, hovermode: false,
      paper_bgcolor: CLEAR, plot_bgcolor: CLEAR, font: { family: "inherit", size: 10 },
      xaxis: axis(this.data.xTitle, limits.slice(0, 2)),
      yaxis: { ...axis(this.data.yTitle, limits.slice(2)), ...zero },
    };
    Plotly.react(this.plot, this.data.traces, layout, { displayModeBar: false, doubleClick: false, showTips: false });
    if (isFirst) this.plot.on("plotly_relayout", this.onZoom);
  }

  close() {
    if (this.shows) Plotly.purge(this.plot);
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
    return this.pixel(line.x ? line.x[level] : level / 255, y[level]);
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
    for (const line of this.data.lines) {
      for (let level = line.x ? 0 : below; level <= (line.x ? 255 : below); level++) {
        const [px, py] = this.point(line, level);
        const distance = Math.hypot(px - x, py - y);
        if (!best || distance < best.distance) best = { line, level, distance };
      }
    }
    return best;
  }

  path(line, y) {
    return y.map((_, level) => this.point(line, level, y).map((value) => value.toFixed(1)).join(","));
  }

  liftedShapes(line) {
    const bands = line.bands.map(([low, high]) => [...this.path(line, low), ...this.path(line, high).reverse()]);
    return [
      ...bands.map((points) => shape("polygon", { points: points.join(" "), fill: line.colour, opacity: 0.25 })),
      shape("polyline", { points: this.path(line, line.y).join(" "), fill: "none", stroke: line.colour, "stroke-width": 3, class: "lifted" }),
    ];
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
    const { left, top, width, height } = this.box;
    const inside = shape("svg", { x: left, y: top, width, height }); // It clips what it holds.
    const { lines } = this.data;
    if (!lines[0].x) {
      const [x] = this.point(lines[0], level);
      inside.append(shape("line", { x1: x, x2: x, y1: 0, y2: height, stroke: "currentColor", opacity: 0.45 }));
    }
    for (const line of lines.filter(isLifted)) inside.append(...this.liftedShapes(line));
    for (const line of lines) {
      const [cx, cy] = this.point(line, level);
      const r = isLifted(line) ? 5 : 3;
      inside.append(shape("circle", { cx, cy, r, fill: "var(--st-background-color)", stroke: line.colour, "stroke-width": 1.8, "data-line": line.id }));
    }
    this.overlay.replaceChildren(inside, ...this.isoLabels());
  }
}
