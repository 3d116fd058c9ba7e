// The sample viewer. Zoom, pan, view and threshold work in the browser; the server only hears of
// them afterwards, to keep the URL up to date. Names are only ever set as textContent.

const REPORT_DELAY = 500;
const PATIENCE = 3000; // for the answer to a step, after which it is asked for again
const TEXT_FIELDS = "textarea, input[aria-expanded=true], input:is([type=text], [type=number]):not([role=combobox])";
const rounded = (value) => Math.round(value * 100) / 100; // short enough for the URL

function swatch(tag, rgb, text) {
  if (!rgb) return element(tag, {}, text);
  const colour = element("i");
  colour.style.background = `rgb(${rgb})`;
  return element(tag, {}, colour, text);
}

const printCounts = (counts) =>
  Object.entries(counts)
    .map(([name, count]) => `${name.length > 2 ? name : name.toUpperCase()} ${count.toLocaleString("en")}`)
    .join("   ");

export class Viewer {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.panels = [];
    this.stars = new Map(); // by row, until the server has them too
    this.files = new Files((image) => image.mask === this.data.mask && this.redraw());
    this.actions = {
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      s: () => this.toggleStar(),
      "+": () => this.zoomBy(2),
      "=": () => this.zoomBy(2),
      "-": () => this.zoomBy(0.5),
      0: () => this.zoomBy(0),
    };
    const buttons = { previous: "ArrowLeft", next: "ArrowRight", star: "s", "zoom-in": "+", "zoom-out": "-", fit: "0" };
    for (const [name, key] of Object.entries(buttons)) this.find(`.${name}`).onclick = this.actions[key];
    this.find(".mode").onchange = (event) => {
      this.mode = event.target.value;
      event.target.blur(); // or the arrow keys would go on changing it
      this.arrange();
      this.changed();
    };
    this.find(".cut").oninput = (event) => {
      this.cut = rounded(event.target.value);
      if (["map", "photo", "kinds"].includes(this.mode)) {
        this.mode = "errors"; // These views have no threshold to move.
        this.arrange();
      }
      this.changed();
    };
    this.find(".own").onclick = () => {
      this.cut = null;
      this.redraw();
      this.report({ unpin: true });
    };
    this.find(".cut").onpointerup = (event) => event.target.blur();
    // A control keeps the focus after a click, but only one that was reached with Tab is meant to keep the keys.
    this.onPress = () => (this.hasTabbed = false);
    this.onKey = (event) => {
      this.hasTabbed ||= event.key === "Tab";
      const isIn = (selector) => event.composedPath().some((node) => node.matches?.(selector));
      const isTyping = isIn(TEXT_FIELDS) || (this.hasTabbed && isIn("input, select, [role=radiogroup], [role=slider]"));
      if (event.key === "Enter" && isIn("input[type=text]:not([role=combobox])")) afterPaint(() => event.target.blur());
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !this.actions[event.key]) return;
      event.preventDefault();
      event.stopPropagation();
      this.actions[event.key]();
    };
    addEventListener("keydown", this.onKey, true);
    addEventListener("pointerdown", this.onPress, true);
    this.resizes = new ResizeObserver(() => this.redraw());
    this.resizes.observe(root);
  }

  close() {
    removeEventListener("keydown", this.onKey, true);
    removeEventListener("pointerdown", this.onPress, true);
    this.resizes.disconnect();
    this.files.keepOnly([]);
    clearTimeout(this.timer);
    clearTimeout(this.waiting);
  }

  // `told.images` are the server's open image, and then those next to it.
  update(told, send) {
    Object.assign(this, { told, send });
    const [open] = told.images;
    // While presses are under way, the position that they lead to is the newer one.
    const neighbours = Object.entries(told.neighbours);
    const [wanted] = neighbours.find(([, { row }]) => row === this.row) ?? [open.position];
    if (Number(wanted) === open.position) this.stopWaiting();
    this.goTo(this.waiting ? Number(wanted) : open.position);
    for (const [row, isStarred] of this.stars) {
      if (!neighbours.some(([, other]) => other.row === row && other.starred !== isStarred)) this.stars.delete(row);
    }
    const old = this.data;
    this.show(told.images.find((image) => image.position === this.position) ?? old ?? open);
    const isNewImage = old?.mask !== this.data.mask;
    // While a report is pending, or when it merely comes back, the browser's look is the newer one.
    const isNewLook = isNewImage || !(this.timer || JSON.stringify(told.look) === this.reported);
    if (isNewLook && !this.waiting) {
      this.takeLook(told.look);
      this.placeAt(told.look.zoom ?? (isNewImage ? this.data.zoom : null));
    }
    if (isNewImage && old && !this.waiting) this.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
    this.offerModes();
    this.arrange();
  }

  takeLook({ mode, cut, label }) {
    Object.assign(this, { mode, cut, label });
  }

  look() {
    const { x, y, zoom } = this.place;
    return { mode: this.mode, cut: this.cut, zoom: zoom > 1 ? [x, y, zoom] : null, label: this.label };
  }

  get hint() {
    return "Scroll to zoom, drag to pan, ← → for the next image";
  }

  goTo(position) {
    Object.assign(this, { position, row: this.told.neighbours[position].row });
  }

  get isStarred() {
    return this.stars.get(this.row) ?? this.told.neighbours[this.position].starred;
  }

  toggleStar() {
    this.stars.set(this.row, !this.isStarred);
    this.showPosition();
    this.report({});
  }

  stopWaiting() {
    clearTimeout(this.waiting);
    this.waiting = null;
  }

  placeAt(centreAndZoom) {
    const { width, height } = this.data;
    const [x, y, zoom] = centreAndZoom ?? [width / 2, height / 2, 1];
    this.place = { width, height, x, y, zoom };
  }

  show(image) {
    const isNew = this.data?.mask !== image.mask;
    const before = this.data;
    this.data = { ...image, ...this.told, position: image.position };
    if (isNew) {
      this.files.keepOnly(this.told.images);
      this.cursor = null;
      const isSameClip = image.clip && ["clip", "width", "height"].every((name) => image[name] === before?.[name]);
      if (image.zoom || !isSameClip) this.placeAt(image.zoom);
    }
    this.showPosition();
  }

  offers(mode) {
    return !(this.data.labels && ["contours", "kinds", "versus"].includes(mode));
  }

  offerModes() {
    const { data } = this;
    for (const option of this.find(".mode").options) option.disabled = option.hidden = !this.offers(option.value);
    this.find("[value=photo]").disabled ||= !data.photo;
    this.find("[value=versus]").disabled ||= data.methods.length < 2;
    this.find("[value=errors]").textContent = data.labels ? "Errors" : "TP / FP / FN";
    this.find(".threshold").hidden = !!data.labels;
    if (this.find(`[value=${this.mode}]`).disabled) this.mode = "errors";
  }

  file(url) {
    return this.files.get(url, this.data, Boolean(this.data.labels));
  }

  arrange() {
    const { data, mode } = this;
    const methods = mode === "versus" ? data.methods.slice(0, 2) : data.methods;
    const wanted = [
      ...(data.photo ? [{ kind: "photo", name: data.photoName, url: data.photo }] : []),
      { kind: "mask", name: "Mask", url: data.mask },
      ...methods.map((method) => ({ kind: "map", ...method })),
      ...(mode === "versus" ? [{ kind: "versus", name: `${methods[0].name} against ${methods[1].name}` }] : []),
    ];
    // Panels are kept where they can be, so that a drag survives an answer from the server.
    const grid = this.find(".panels");
    while (grid.children.length > wanted.length) grid.lastChild.remove();
    while (grid.children.length < wanted.length) grid.append(this.newPanel());
    this.panels = wanted.map((panel, index) => ({ ...panel, node: grid.children[index] }));
    for (const { node, name, score } of this.panels) {
      node.querySelector("b").textContent = node.querySelector("b").title = name;
      node.querySelector("figcaption span").textContent = score ?? "";
    }
    const rows = Math.ceil(wanted.length / (data.width < data.height ? 7 : 4));
    grid.style.setProperty("--columns", Math.ceil(wanted.length / rows));
    grid.classList.toggle("narrow", grid.clientWidth / Math.ceil(wanted.length / rows) < 210);
    grid.style.setProperty("--aspect", clamp(data.width / data.height, 0.6, 2.5));
    grid.style.setProperty("--tallest", rows === 1 ? "46vh" : "21vh");
    if (!data.labels) this.showKey(methods);
    this.redraw();
  }

  showKey([a, b]) {
    const { hit, extra, missed, neither } = this.data.colours;
    const entries =
      {
        errors: [
          [hit, "true positive"],
          [extra, "false positive"],
          [missed, "false negative"],
        ],
        kinds: [[hit, "Right"], ...this.data.kinds],
        contours: [
          [missed, "mask"],
          [extra, "prediction"],
        ],
        versus: [
          [missed, `only ${a?.name} right`],
          [extra, `only ${b?.name} right`],
          [neither, "both wrong"],
        ],
      }[this.mode] ?? [];
    this.find(".key").replaceChildren(...entries.map(([rgb, text]) => swatch("span", rgb, text)));
  }

  // The label that the chosen one is taken for, while the metric is that cell of the confusion matrix.
  get takenFor() {
    const [actual, predicted] = this.data.confusion ?? [];
    return this.mode === "errors" && this.label === actual ? predicted : null;
  }

  get chosen() {
    return this.mode === "errors" ? this.label : null;
  }

  // A click on a label shows its errors alone, and another click all errors again.
  chooseLabel(label) {
    Object.assign(this, { label: label === this.chosen ? null : label, mode: "errors" });
    this.changed();
  }

  legendLabels(present) {
    return [...present].sort((a, b) => a - b);
  }

  showLegend(present, lookup) {
    const buttons = this.legendLabels(present).map((label) => {
      const button = swatch("button", lookup(label).rgb, lookup(label).name);
      button.setAttribute("aria-pressed", label === this.chosen);
      button.disabled = label in NAMES_OF_NONE;
      button.onclick = () => this.chooseLabel(label);
      return button;
    });
    const entries = this.legendEntries(lookup).map(([rgb, text]) => swatch("span", rgb, text));
    const key = this.find(".key");
    // A button that is replaced between the press and the release would lose its click.
    const shows = [...buttons, ...entries].map((node) => node.outerHTML).join("");
    if (key.innerHTML !== shows) key.replaceChildren(...buttons, ...entries);
  }

  legendEntries(lookup) {
    const { hit, extra, missed } = this.data.colours;
    const name = lookup(this.label).name;
    const ofOne =
      this.takenFor === null
        ? [
            [hit, `${name} found`],
            [extra, `taken for ${name}`],
            [missed, `${name} missed`],
          ]
        : [[extra, `${name} taken for ${lookup(labelAsNamed("map", this.takenFor)).name}`]];
    return this.mode !== "errors" ? [] : this.label === null ? [[hit, "right"]] : ofOne;
  }

  newPanel() {
    const canvas = element("canvas");
    const caption = element("figcaption", {}, element("b"), element("span"));
    const lines = ["where", "counts", "notice", "value"].map((className) => element("div", { className }));
    const node = element("figure", {}, caption, canvas, ...lines);
    const scale = () =>
      this.place.zoom * Math.min(canvas.clientWidth / this.place.width, canvas.clientHeight / this.place.height);
    const point = (event) => {
      const box = canvas.getBoundingClientRect();
      return {
        x: this.place.x + (event.clientX - box.left - box.width / 2) / scale(),
        y: this.place.y + (event.clientY - box.top - box.height / 2) / scale(),
      };
    };
    let grabbed = null;
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.onWheel(event, point(event));
    };
    canvas.ondblclick = (event) => this.zoomBy(2, point(event));
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      document.activeElement?.blur();
      grabbed = point(event);
    };
    canvas.onlostpointercapture = () => (grabbed = null);
    canvas.onpointerleave = () => this.showValues(null);
    canvas.onpointermove = (event) => {
      const at = point(event);
      if (grabbed) this.moveTo(this.place.x + grabbed.x - at.x, this.place.y + grabbed.y - at.y);
      else this.showValues(at);
    };
    return node;
  }

  onWheel(event, at) {
    this.zoomBy(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 300), at);
  }

  zoomBy(factor, around = this.place) {
    const { x, y, zoom, width, height } = this.place;
    const fixed = { x: around.x, y: around.y };
    this.place.zoom = rounded(clamp(zoom * factor, 1, Math.max(Math.max(width, height) / 8, 2)));
    const kept = zoom / this.place.zoom;
    this.moveTo(fixed.x + (x - fixed.x) * kept, fixed.y + (y - fixed.y) * kept);
  }

  moveTo(x, y) {
    const { width, height, zoom } = this.place;
    this.place.x = rounded(clamp(x, width / 2 / zoom, width - width / 2 / zoom));
    this.place.y = rounded(clamp(y, height / 2 / zoom, height - height / 2 / zoom));
    this.changed();
  }

  step(by) {
    const position = clamp(this.position + by, 0, this.data.count - 1);
    if (position === this.position || !this.told.neighbours[position]) return;
    this.goTo(position);
    this.stopWaiting();
    this.waiting = setInterval(() => this.report({}), PATIENCE);
    this.show(this.told.images.find((image) => image.position === position) ?? this.data);
    this.offerModes();
    this.arrange();
    this.report({});
  }

  showPosition() {
    const [number, count] = [this.position + 1, this.data.count];
    this.find(".position").textContent = `${number.toLocaleString("en")} of ${count.toLocaleString("en")}`;
    const { title } = this.told.neighbours[this.position];
    this.find(".title").textContent = this.find(".title").title = title;
    this.find(".star").textContent = this.isStarred ? "★" : "☆";
    this.find(".star").setAttribute("aria-pressed", this.isStarred);
    // The last image that arrived must not pass for the one that is named.
    this.root.classList.toggle("behind", this.data.position !== this.position);
    this.find(".previous").disabled = number === 1;
    this.find(".next").disabled = number === count;
  }

  // Until the slider is moved, each map is cut where its score was.
  showThreshold() {
    const own = [...new Set(this.data.methods.filter((method) => method.cut).map((method) => method.cut.threshold))];
    this.find(".cut").value = this.cut ?? own[0] ?? 0.5;
    this.find("output").textContent = this.cut?.toFixed(3) ?? (own.length === 1 ? own[0].toFixed(3) : "each its own");
    this.find(".own").hidden = this.cut === null && !this.data.isPinned;
  }

  changed() {
    this.redraw();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.report({}), REPORT_DELAY);
  }

  report(event) {
    clearTimeout(this.timer);
    this.timer = null;
    const look = this.look();
    this.reported = JSON.stringify(look);
    const told = { ...event, look, row: this.row, stars: [...this.stars] };
    afterPaint(() => this.send("event", told));
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      this.draw();
      this.fetchAhead();
    });
  }

  fetchAhead() {
    this.files.fetchAhead(this.told.images, Boolean(this.told.labels));
  }

  get marked() {
    return { chosen: this.chosen, takenFor: this.takenFor };
  }

  layerOf(labels, mask, photo, lookup) {
    return labelLayer(this.mode, labels, mask, photo, lookup, this.marked, this.data.colours);
  }

  countsOf(file, mask) {
    return labelCounts(file.content, mask, this.marked);
  }

  drawLabels() {
    const { data } = this;
    const lookup = labelLookup(data.labels);
    const mask = this.file(data.mask).content;
    const photo = data.photo && this.file(data.photo).content;
    const present = new Set();
    for (const panel of this.panels) {
      const file = this.file(panel.url);
      const isReady = file.content && (mask || panel.kind === "photo");
      let layer = isReady ? { photo } : {};
      let counts = "";
      if (isReady && panel.kind !== "photo") {
        layer = this.layerOf(file.content, mask, photo, lookup);
        file.present ??= labelsIn(file.content);
        for (const label of file.present) present.add(labelAsNamed(panel.kind, label));
        if (panel.kind === "map") {
          file.counts ??= {};
          const key = JSON.stringify(this.marked);
          file.counts[key] ??= printCounts(this.countsOf(file, mask));
          counts = file.counts[key];
        }
      }
      paint(panel.node.querySelector("canvas"), layer, this.place);
      panel.node.querySelector(".counts").textContent = counts;
      panel.node.querySelector(".where").textContent = "";
      panel.node.querySelector(".notice").textContent = isReady ? "" : (file.error ?? "Loading…");
    }
    this.showLegend(present, lookup);
    this.showValues(this.cursor);
  }

  // The lowest value that a map keeps where it was scored.
  ownFirst(panel, file) {
    return firstValueKeeping(file.histogram, panel.cut.kept_pixels);
  }

  describeCut({ cut }) {
    if (this.cut !== null) return `at ${this.cut.toFixed(3)}`;
    return cut.meaning === "fixed" ? "" : `at ${cut.threshold.toFixed(3)}, ${cut.meaning}`;
  }

  draw() {
    const { data, mode } = this;
    this.find(".mode").value = mode;
    if (data.labels) return this.drawLabels();
    this.showThreshold();
    const mask = this.file(data.mask).content;
    const photo = data.photo && this.file(data.photo).content;
    const maps = [];
    for (const panel of this.panels) {
      const file = panel.url ? this.file(panel.url) : {};
      let layer = null;
      let counts = "";
      let where = "";
      if (panel.kind === "photo" && photo) layer = { photo };
      if (panel.kind === "mask" && mask) layer = maskLayer(mode, mask, photo, data.colours);
      if (panel.kind === "map" && mode === "kinds") {
        const kinds = this.file(panel.kindsUrl);
        const entries = [[data.colours.hit, "Right"], ...data.kinds];
        if (kinds.content) {
          layer = paletteLayer(kinds.content, [[0, 0, 0], ...entries.map(([rgb]) => rgb)]);
          kinds.histogram ??= histogram(kinds.content);
          counts = entries
            .flatMap(([, name], index) =>
              kinds.histogram[index + 1] ? `${name} ${kinds.histogram[index + 1].toLocaleString("en")}` : [],
            )
            .join(" · ");
        }
        where = "at 0.500";
      } else if (panel.kind === "map" && mask && file.content) {
        file.histogram ??= histogram(file.content, mask);
        const first = this.cut === null ? this.ownFirst(panel, file) : firstValueAbove(panel.table, this.cut);
        const map = { values: file.content, table: panel.table, first, heat: data.heat };
        maps.push(map);
        layer = methodLayer(mode, map, mask, photo, data.colours);
        where = this.describeCut(panel, first);
        counts = printCounts(confusion(file.histogram, map.first));
      }
      if (panel.kind === "versus" && maps.length === 2) layer = versusLayer(...maps, mask, data.colours);
      if (layer && mask && panel.kind !== "photo") {
        const maskFile = this.file(data.mask);
        maskFile.hasIgnored ??= mask.includes(IGNORED_BYTE);
        if (maskFile.hasIgnored) layer = greyingIgnored(layer, mask);
      }
      // Each file that arrives asks for a redraw; only the panels that it changes are painted.
      const canvas = panel.node.querySelector("canvas");
      const size = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
      const sources = panel.kind === "versus" ? data.methods.map((method) => method.url) : panel.url;
      const shows = JSON.stringify([
        sources,
        !!layer,
        !!layer?.photo,
        mode,
        this.cut,
        panel.cut ?? data.methods.map((method) => method.cut),
        this.place,
        size,
      ]);
      if (canvas.shows !== shows) paint(canvas, layer ?? {}, this.place);
      canvas.shows = shows;
      // Once the slider has moved, the counts are no longer those of the score.
      const scoredAt =
        this.cut !== null && panel.scoreIsOfCut && panel.cut ? ` at ${panel.cut.threshold.toFixed(3)}` : "";
      panel.node.querySelector("figcaption span").textContent = (panel.score ?? "") + scoredAt;
      panel.node.querySelector(".counts").textContent = counts;
      panel.node.querySelector(".where").textContent = where;
      panel.node.querySelector(".notice").textContent = layer ? "" : (file.error ?? (panel.url ? "Loading…" : ""));
    }
    this.showValues(this.cursor);
  }

  showValues(at) {
    const { width, height, zoom } = this.place;
    const [x, y] = at ? [Math.floor(at.x), Math.floor(at.y)] : [-1, -1];
    const isInside = x >= 0 && x < width && y >= 0 && y < height;
    this.cursor = at;
    const hint = isInside ? `x ${x}, y ${y}` : this.hint;
    this.find(".cursor").textContent = `${hint} · ${width} × ${height} · zoom ${zoom.toFixed(1)}×`;
    for (const panel of this.panels)
      panel.node.querySelector(".value").textContent = isInside ? this.valueAt(panel, x, y) : "";
  }

  valueAt({ kind, url, table }, x, y) {
    const value = ["mask", "map"].includes(kind) ? this.file(url).content?.[y * this.place.width + x] : undefined;
    if (value === undefined) return "";
    if (this.data.labels) return labelLookup(this.data.labels)(labelAsNamed(kind, value)).name;
    return kind === "mask" ? ["background", "object", "ignored"][value] : `${table[value].toFixed(3)} (${value})`;
  }
}
