// The viewer for volumes. It shows one slice as the other viewer shows an image of labels.

const PLANE_NAMES = { true: ["Axial", "Coronal", "Sagittal"], false: ["Slices", "Rows", "Columns"] };

export class VolumeViewer extends Viewer {
  constructor(root) {
    super(root);
    this.files = new VolumeFiles(() => this.arrived());
    this.slices = new Map(); // of the open slice, by address
    Object.assign(this.actions, {
      ArrowUp: () => this.goToSlice(this.slice + 1),
      ArrowDown: () => this.goToSlice(this.slice - 1),
    });
    this.find(".slice").oninput = (event) => this.goToSlice(Number(event.target.value));
    this.find(".slice").onpointerup = (event) => event.target.blur();
    this.find(".worst").onclick = () => this.goToSlice(null);
    root.querySelectorAll(".planes button").forEach((button, plane) => {
      button.onclick = () => {
        Object.assign(this, { plane, chosenSlice: null });
        this.changed();
      };
    });
    for (const input of root.querySelectorAll(".window input")) {
      input.oninput = () => {
        const [span, level] = [".span", ".level"].map((selector) => this.find(selector).valueAsNumber);
        if (span > 0 && Number.isFinite(level)) this.window = [span, level];
        this.changed();
      };
    }
  }

  get hint() {
    return "Scroll or ↑ ↓ for slices, Ctrl + scroll to zoom, ← → for the next case";
  }

  look() {
    return { ...super.look(), zoom: null, plane: this.plane, slice: this.chosenSlice, window: this.window };
  }

  takeLook(look) {
    super.takeLook(look);
    Object.assign(this, { plane: look.plane, chosenSlice: look.slice, window: look.window });
  }

  show(image) {
    if (this.data?.mask !== image.mask) Object.assign(this, { chosenSlice: null, geometry: null });
    super.show({ ...image, ...this.geometry?.size });
  }

  // The place in a slice is not part of the URL, so an answer from the server leaves it alone.
  placeAt() {
    const { width, height } = this.data;
    if (this.place?.width !== width || this.place?.height !== height || !this.geometry) super.placeAt(null);
  }

  chooseLabel(label) {
    Object.assign(this, { label: label === this.label ? null : label, chosenSlice: null });
    this.changed();
  }

  get chosen() {
    return this.label;
  }

  offerModes() {
    super.offerModes();
    this.find("[value=contours]").textContent = "Outlines";
    this.find("[value=photo]").textContent = "Labels over scan";
    this.find("[value=map]").textContent = "Labels";
    this.find(".window").hidden = !this.data.photo;
  }

  offers(mode) {
    return mode === "contours" || super.offers(mode);
  }

  onWheel(event, at) {
    if (event.ctrlKey || event.metaKey) super.onWheel(event, at);
    else if (event.deltaY) this.goToSlice(this.slice - Math.sign(event.deltaY));
  }

  goToSlice(slice) {
    if (!this.geometry) return;
    this.chosenSlice = slice === null ? null : clamp(slice, 0, this.geometry.count - 1);
    this.slice = this.chosenSlice ?? this.slice;
    this.changed();
  }

  // Slabs that come ahead of time change nothing in sight.
  arrived() {
    if (this.isComplete) this.fetchAhead();
    else this.redraw();
  }

  get urls() {
    return [...new Set(this.panels.map((panel) => panel.url))];
  }

  fetchAhead() {
    if (this.geometry) this.files.fetchAround(this.urls, this.plane, this.slice, this.geometry.count);
  }

  // What the server says of the method that the worst slice is chosen for, or failing that of the mask.
  get about() {
    const ofFocus = this.files.about(this.data.focus, this.label);
    return ofFocus.error ? this.files.about(this.data.mask, this.label) : ofFocus;
  }

  locate() {
    const about = this.about.content;
    if (!about) return;
    if (this.geometry?.plane !== this.plane) {
      const geometry = planeOf(about, this.plane);
      const size = { width: geometry.columns.length, height: geometry.rows.length };
      this.geometry = { ...geometry, plane: this.plane, size, names: PLANE_NAMES[about.isOriented] };
      Object.assign(this.data, size);
      super.placeAt(null);
      this.arrange();
    }
    this.slice = clamp(this.chosenSlice ?? about.worst[this.plane], 0, this.geometry.count - 1);
  }

  file(url) {
    if (this.geometry?.plane !== this.plane) return { error: this.about.error };
    const slab = this.files.slab(url, this.plane, this.slice);
    const isScan = url === this.data.photo;
    const span = isScan && (this.window ?? this.files.about(url).content?.window);
    if (!slab.content || (isScan && !span)) return { error: slab.error };
    const shows = JSON.stringify([this.plane, this.slice, span]);
    if (this.slices.get(url)?.shows !== shows) {
      const { size } = this.geometry.voxels;
      const voxels = slab.content.subarray((this.slice % SLAB) * size, ((this.slice % SLAB) + 1) * size);
      const pixels = stretched(voxels, this.geometry);
      this.slices.set(url, { shows, voxels, span, content: isScan ? windowed(pixels, this.data.width, span) : pixels });
    }
    return this.slices.get(url);
  }

  get parts() {
    return this.data.labels.find(({ label }) => label === this.label)?.parts ?? null;
  }

  layerOf(labels, mask, photo, lookup) {
    return sliceLayer(this.mode, labels, mask, photo, lookup, this.parts, this.data.colours);
  }

  // They are of the slice's voxels, and not of its stretched pixels.
  countsOf(file) {
    const sides = [file, this.file(this.data.mask)].map(({ voxels }) => voxels);
    const { parts } = this;
    if (!parts) return labelCounts(...sides, { chosen: null, takenFor: null });
    const whole = (voxels) => voxels.map((label) => (parts.includes(label) ? 1 : Math.min(label, 0)));
    return labelCounts(...sides.map(whole), { chosen: 1, takenFor: null });
  }

  // Every structure is on offer, also on a slice that lacks it.
  legendLabels() {
    return this.data.labels.map(({ label }) => label).filter((label) => label > 0);
  }

  legendEntries() {
    const { hit, extra, missed } = this.data.colours;
    const ofOutlines = [
      [missed, "mask"],
      [extra, "prediction"],
    ];
    const ofErrors = [
      [hit, "right"],
      [extra, "extra"],
      [missed, "missed"],
    ];
    if (this.mode === "contours")
      return this.parts ? ofOutlines : [[null, "The mask is filled, the prediction outlined."]];
    return this.mode === "errors" ? ofErrors : [];
  }

  showStrips() {
    const abouts = this.data.methods.map((method) => this.files.about(method.url, this.label));
    const shows = JSON.stringify([this.urls, this.label, this.plane, abouts.map((about) => !about.content)]);
    if (shows !== this.stripsShow) {
      const heights = ({ extra, missed }) => extra[this.plane].map((count, at) => count + missed[this.plane][at]);
      const tallest = Math.max(1, ...abouts.flatMap(({ content }) => (content ? heights(content) : [])));
      const rows = abouts.map(({ content }, at) => {
        const name = element("span", { textContent: this.data.methods[at].name });
        return element("div", {}, name, content ? stripOf(content, this.plane, tallest, this.data.colours) : "");
      });
      this.find(".strips").replaceChildren(...rows);
    }
    this.stripsShow = shows;
    return abouts.every((about) => about.content || about.error);
  }

  showPlace() {
    const { count, names, letters } = this.geometry;
    Object.assign(this.find(".slice"), { max: count - 1, value: this.slice });
    this.find(".along").style.setProperty("--at", (this.slice + 0.5) / count);
    this.find(".number").textContent = `Slice ${this.slice + 1} of ${count}`;
    this.find(".worst").disabled = this.chosenSlice === null;
    this.root.querySelectorAll(".planes button").forEach((button, plane) => {
      button.textContent = names[plane];
      button.setAttribute("aria-pressed", plane === this.plane);
    });
    const [top, bottom, left, right] = letters;
    this.panels[0].node.querySelector(".where").textContent =
      letters && `${top} up, ${bottom} down, ${left} left, ${right} right`;
    const span = this.data.photo && this.file(this.data.photo).span;
    if (span && !this.find(".window").matches(":focus-within")) {
      [this.find(".span").value, this.find(".level").value] = span.map((value) => Number(value.toPrecision(4)));
    }
  }

  draw() {
    this.locate();
    super.draw();
    const hasStrips = this.geometry && this.showStrips();
    if (this.geometry) this.showPlace();
    const isThere = (file) => file.content || file.error;
    this.isComplete = hasStrips && isThere(this.about) && this.urls.every((url) => isThere(this.file(url)));
  }
}
