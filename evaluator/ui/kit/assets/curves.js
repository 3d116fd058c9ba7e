// The Curves page: linked panels with one threshold cursor, and a legend that reads them out. The server
// hears only of a pin, a zoom or an enlarged panel. Names are only ever set as textContent.

class Curves {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.panels = [];
    this.hovered = null; // { panel, line, level } under the pointer, which the cursor follows for as long as it is there
    this.lifted = null; // a line's id
    this.sortsByValue = false;
    this.find(".cursor").oninput = (event) => {
      Object.assign(this, { level: Number(event.target.value), sortsByValue: true });
      window.maskboardLevel = this.level; // It outlives a visit to another page.
      this.mark();
    };
    for (const [name, sortsByValue] of [
      ["by-value", true],
      ["by-score", false],
    ]) {
      this.find(`.${name}`).onclick = () => Object.assign(this, { sortsByValue }).mark();
    }
    for (const button of root.querySelectorAll("[data-axes]")) {
      button.onclick = () =>
        this.change({ axes: Object.fromEntries(this.kinds.map((kind) => [kind, button.dataset.axes])) });
    }
    this.find("select").onchange = (event) => this.activate(this.panels[event.target.selectedIndex]);
    this.onLift = (event) => this.lift(event.detail);
    this.onHide = (event) => this.hide(event.detail);
    addEventListener("maskboard-lift", this.onLift);
    addEventListener("maskboard-hide", this.onHide);
    this.resizes = new ResizeObserver(() => this.draw());
    this.resizes.observe(root);
  }

  close() {
    removeEventListener("maskboard-lift", this.onLift);
    removeEventListener("maskboard-hide", this.onHide);
    this.resizes.disconnect();
    for (const panel of this.panels) panel.close();
  }

  update(data, send) {
    const old = this.data;
    Object.assign(this, { data, send, look: data.look, kinds: [...new Set(data.panels.map((panel) => panel.kind))] });
    if (!old || JSON.stringify(old.pin) !== JSON.stringify(data.pin))
      this.level = data.pin?.level ?? this.level ?? window.maskboardLevel ?? data.level;
    this.updatePanels(data.panels);
    this.draw();
  }

  // Panels are kept where they can be, so that only those that changed are drawn again.
  updatePanels(wanted) {
    const before = this.panels;
    const dataset = this.active?.data.dataset ?? this.data.pin?.dataset;
    this.panels = wanted.map(({ id }) => before.find((panel) => panel.data.id === id) ?? new Panel(this));
    const changed = this.panels.filter((panel, index) => panel.update(wanted[index]));
    for (const panel of before) if (!this.panels.includes(panel)) panel.close();
    const isRearranged = !isSameList(this.panels, before);
    if (!changed.length && !isRearranged) return;
    if (isRearranged) this.find(".panels").replaceChildren(...this.panels.map((panel) => panel.node));
    if (!this.panels.includes(this.active))
      this.active = this.panels.find((panel) => panel.data.dataset === dataset) ?? this.panels[0];
    Object.assign(this, { hovered: null, listed: null });
    this.find("select").replaceChildren(
      ...this.panels.map((panel) => element("option", { textContent: panel.data.title })),
    );
  }

  // Ahead of the server's answer.
  hide(methods) {
    const changed = this.panels.filter((panel) => panel.hide(methods));
    if (!changed.length) return;
    this.listed = null;
    this.mark();
  }

  change(look) {
    this.look = { ...this.look, ...look };
    this.draw();
    this.send("event", { look: this.look });
  }

  zoom(panel, limits) {
    const [x0, x1, y0, y1] = limits.map((value) => Number(value.toPrecision(4))); // short enough for the URL
    if (x0 < x1 && y0 < y1) this.change({ axes: { ...this.look.axes, [panel.data.kind]: [x0, x1, y0, y1] } });
    else this.mark();
  }

  enlarge(panel) {
    this.change({ enlarged: this.look.enlarged === panel.data.id ? null : panel.data.id });
  }

  activate(panel) {
    this.active = panel;
    this.mark();
  }

  hover(panel, point) {
    this.hovered = point && { panel, ...point };
    this.lift(point && point.distance < 14 ? point.line.id : null);
  }

  lift(id) {
    this.lifted = id;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.mark());
  }

  pin(panel, line, level) {
    Object.assign(this, { level, active: panel });
    this.mark();
    const pin = { method: line.method, subset: line.subset, dataset: panel.data.dataset, kind: panel.data.kind, level };
    this.send("event", { look: this.look, pin });
  }

  draw() {
    if (!this.data) return;
    const enlarged = this.panels.find((panel) => panel.data.id === this.look.enlarged);
    this.shown = enlarged ? [enlarged] : this.panels;
    this.active = enlarged ?? this.active;
    const count = this.shown.length;
    const grid = this.find(".panels");
    const columns = Math.min(count === 4 ? 2 : 3, count, Math.max(Math.floor(grid.clientWidth / 250), 1));
    const room = (innerHeight - 290) / Math.min(Math.ceil(count / columns), 2);
    grid.style.setProperty("--columns", columns);
    grid.style.setProperty(
      "--height",
      `${Math.round(Math.max(Math.min(room, (1.15 * grid.clientWidth) / columns), 230))}px`,
    );
    for (const panel of this.panels) {
      panel.node.hidden = !this.shown.includes(panel);
      panel.enlarge.hidden = this.panels.length < 2;
      panel.enlarge.textContent = enlarged ? "✕" : "⤢";
      panel.enlarge.title = enlarged ? "Show all panels" : `Enlarge ${panel.data.title}`;
      panel.enlarge.setAttribute("aria-label", panel.enlarge.title);
    }
    const axesOf = (panel) => this.look.axes[panel.data.kind] ?? "all";
    const { clientWidth: width, clientHeight: height } = this.shown[0].frame; // Asking each would lay out the page each time.
    for (const panel of this.shown)
      panel.draw(Array.isArray(axesOf(panel)) ? axesOf(panel) : panel.data[axesOf(panel)], width, height);
    const hasLeaders = this.shown.some(({ data }) => String(data.leaders) !== String(data.all));
    for (const button of this.root.querySelectorAll("[data-axes]")) {
      const fits = (axes) => (axes === "leaders" && !hasLeaders ? "all" : axes) === button.dataset.axes;
      button.setAttribute("aria-pressed", this.shown.map(axesOf).every(fits));
    }
    this.find("[data-axes=leaders]").disabled = !hasLeaders;
    this.mark();
  }

  mark() {
    if (!this.shown) return;
    const level = this.hovered?.level ?? this.level;
    const active = this.hovered?.panel ?? this.active;
    const isLifted = (line) => line.id === this.lifted;
    this.find(".cursor").value = level;
    this.find("output").textContent = levelAsText(level);
    this.root.classList.toggle(
      "lifting",
      this.shown.some((panel) => panel.lines.length > 1 && panel.lines.some(isLifted)),
    );
    for (const panel of this.shown) {
      panel.node.classList.toggle("active", panel === active && this.shown.length > 1);
      panel.mark(level, isLifted);
    }
    this.showLegend(active, level);
  }

  newEntry(panel, line) {
    const swatch = element("i", { className: `swatch ${line.dash}` });
    swatch.style.color = line.colour;
    const cells = [
      element("td", { title: line.label }, swatch, line.label),
      element("td"),
      element("td", {}, this.print(panel, line.score)),
    ];
    if (!panel.data.isDifference) cells.push(element("td", {}, levelAsText(line.best)));
    const remark = line.remark
      ? [element("tr", { className: "remark" }, element("td", { colSpan: cells.length }, line.remark))]
      : [];
    const entry = element("tbody", { tabIndex: 0 }, element("tr", {}, ...cells), ...remark);
    entry.classList.toggle("ours", line.isOurs);
    entry.classList.toggle("partial", !line.isWhole);
    // Not on entering, which the page's scrolling to a pin does too.
    entry.onmousemove = entry.onfocus = () => this.lift(line.id);
    entry.onpointerleave = entry.onblur = () => this.lift(null);
    entry.onclick = () => this.pin(panel, line, this.level);
    entry.onkeydown = (event) => event.key === "Enter" && entry.onclick();
    return entry;
  }

  print(panel, value) {
    return value === null || Number.isNaN(value)
      ? "–"
      : `${panel.data.isDifference && value > 0 ? "+" : ""}${value.toFixed(3)}`;
  }

  showLegend(panel, level) {
    const { lines } = panel;
    const { sign, valueLabel, scoreLabel, isDifference } = panel.data;
    const table = this.find("table");
    if (this.listed !== panel) {
      this.listed = panel;
      this.entries = new Map(lines.map((line) => [line, this.newEntry(panel, line)]));
      table.replaceChildren(table.tHead, ...this.entries.values());
    }
    const sortsByValue = this.sortsByValue || Boolean(this.hovered);
    this.find("select").selectedIndex = this.panels.indexOf(panel);
    this.find("select").hidden = this.shown.length < 2;
    this.find(".by-value").textContent = `${valueLabel} at\n${levelAsText(level)}`;
    this.find(".by-score").textContent = scoreLabel;
    this.find(".by-value").setAttribute("aria-pressed", sortsByValue);
    this.find(".by-score").setAttribute("aria-pressed", !sortsByValue);
    this.find("th.best").textContent = "best at";
    this.find("th.best").hidden = isDifference;

    const valueAtCursor = (line) => line.values[level];
    const byValue = (a, b) => b.isWhole - a.isWhole || sign * (valueAtCursor(b) - valueAtCursor(a));
    const ordered = sortsByValue ? lines.toSorted(byValue) : lines;
    const pin = this.data.pin;
    ordered.forEach((line, place) => {
      const entry = this.entries.get(line);
      entry.rows[0].cells[1].textContent = this.print(panel, valueAtCursor(line));
      entry.classList.toggle("lifted", line.id === this.lifted);
      entry.classList.toggle(
        "pinned",
        pin?.dataset === panel.data.dataset && line.method === pin.method && line.subset === pin.subset,
      );
      if (table.tBodies[place] !== entry) table.insertBefore(entry, table.tBodies[place]);
    });
    this.find(".readout").textContent = this.readout(
      panel,
      lines.find((line) => line.id === this.lifted),
      level,
    );
  }

  readout(panel, line, level) {
    if (!line) return "Click a curve or a name to see its images at that threshold. Drag to zoom.";
    const { xLabel, yLabel, isByThreshold } = panel.data;
    const ofX = isByThreshold ? "" : `, ${xLabel.toLowerCase()} ${line.x[level].toFixed(3)}`;
    const band = line.bands
      .slice(-1)
      .map((ends) => ` (${ends.map((end) => this.print(panel, end[level])).join(" to ")})`);
    return `${line.label} at ${levelAsText(level)}\n${yLabel} ${this.print(panel, line.y[level])}${band}${ofX}`;
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".curves");
  root.curves ??= new Curves(root);
  const curves = root.curves;
  curves.update(data, setTriggerValue);
  return () => {
    curves.close();
    root.curves = null;
  };
}
