// The viewer for instances. The server sends each one's outline and fate, and the slider hides the less confident.

const MOST_CAPTIONS = 25; // More would hide the picture, so then only the one under the pointer has its own.

function withPath(instance) {
  const path = new Path2D();
  for (const outline of instance.outlines) {
    for (const [at, [x, y]] of outline.entries()) path[at ? "lineTo" : "moveTo"](x + 0.5, y + 0.5);
    path.closePath();
  }
  const top = instance.outlines.flat().reduce((best, point) => (point[1] < best[1] ? point : best), [0, Infinity]);
  return { ...instance, path, top };
}

export class InstanceViewer extends Viewer {
  constructor(root) {
    super(root);
    this.files.read = async (response) => (await response.json()).map(withPath);
    this.find(".threshold").firstChild.textContent = "Confidence ";
    this.find(".cut").setAttribute("aria-label", "Confidence");
  }

  offerModes() {
    this.mode = "errors";
    this.find(".mode").hidden = true;
    this.find(".threshold").hidden = this.data.minConfidence === null;
  }

  get lowest() {
    return this.cut ?? this.data.minConfidence ?? 0;
  }

  // The most confident were matched first, so an object whose match is hidden is missed, and nothing else changes.
  shownOf(panel) {
    const all = (this.file(panel.url).content ?? []).filter(({ label }) => [null, label].includes(this.label));
    if (panel.kind === "mask") return all;
    return all.flatMap((instance) => {
      const isHidden = instance.confidence !== null && instance.confidence < this.lowest;
      if (instance.is_predicted) return isHidden ? [] : [instance];
      if (instance.fate === "matched") return isHidden ? [{ ...instance, fate: "missed" }] : [];
      return [instance];
    });
  }

  captionOf(panel, { label, is_predicted: isPredicted, fate, confidence, iou, error }) {
    const parts = [label > 0 ? labelLookup(this.data.labels)(label).name : ""];
    if (isPredicted && confidence !== null) parts.push(confidence.toFixed(2));
    if (panel.kind === "map" && fate === "matched") parts.push(`IoU ${iou.toFixed(2)}`);
    else if (fate !== "matched") parts.push(fate === "false" && error ? error.replace("_", " ") : fate);
    return parts.filter(Boolean).join(" · ");
  }

  colourOf(panel, { fate, label }, index) {
    if (fate === "ignored") return IGNORED_RGB;
    if (panel.kind === "map") return this.data.fates[fate];
    return label > 0 ? labelLookup(this.data.labels)(label).rgb : labelLookup([])(index + 1).rgb;
  }

  paintInstances(panel, canvas, instances) {
    const context = canvas.getContext("2d");
    const { x, y, zoom, width, height } = this.place;
    const scale = zoom * Math.min(canvas.width / width, canvas.height / height);
    const [left, top] = [canvas.width / 2 - x * scale, canvas.height / 2 - y * scale];
    context.setTransform(scale, 0, 0, scale, left, top);
    context.lineWidth = (1.6 * devicePixelRatio) / scale;
    instances.forEach((instance, index) => {
      const rgb = this.colourOf(panel, instance, index).join(" ");
      Object.assign(context, { strokeStyle: `rgb(${rgb})`, fillStyle: `rgb(${rgb} / 22%)` });
      context.fill(instance.path, "evenodd");
      context.stroke(instance.path);
    });
    context.resetTransform();
    const line = 13 * devicePixelRatio;
    Object.assign(context, { font: `${11 * devicePixelRatio}px sans-serif`, textBaseline: "middle" });
    const placed = [];
    for (const instance of instances.length <= MOST_CAPTIONS * zoom ? instances : []) {
      const caption = this.captionOf(panel, instance);
      const room = context.measureText(caption).width + 4;
      const [across, down] = [left + instance.top[0] * scale, top + instance.top[1] * scale];
      if (!caption || across < 0 || across > canvas.width || down < 0 || down > canvas.height) continue;
      const box = [clamp(across - room / 2, 0, canvas.width - room), Math.max(down - line, 0), room, line];
      if (placed.some(([a, b, wide]) => a < box[0] + room && box[0] < a + wide && Math.abs(b - box[1]) < line))
        continue;
      placed.push(box);
      context.fillStyle = "rgb(0 0 0 / 65%)";
      context.fillRect(...box);
      context.fillStyle = "#fff";
      context.fillText(caption, box[0] + 2, box[1] + line / 2);
    }
  }

  legendEntries() {
    return Object.entries(this.data.fates).map(([fate, rgb]) => [rgb, fate]);
  }

  draw() {
    const photo = this.data.photo && this.file(this.data.photo).content;
    const present = new Set(this.label === null ? [] : [this.label]);
    for (const panel of this.panels) {
      const file = this.file(panel.url);
      const canvas = panel.node.querySelector("canvas");
      paint(canvas, photo ? { photo } : { outlines: [] }, this.place);
      panel.shown = panel.kind === "photo" ? [] : this.shownOf(panel);
      this.paintInstances(panel, canvas, panel.shown);
      for (const { label } of panel.kind === "photo" ? [] : (file.content ?? [])) if (label > 0) present.add(label);
      const count = (fate) => [fate, panel.shown.filter((instance) => instance.fate === fate).length];
      const counts =
        panel.kind === "map" ? Object.keys(this.data.fates).map(count) : [["objects", count("matched")[1]]];
      const hasCounts = panel.kind !== "photo" && file.content;
      panel.node.querySelector(".counts").textContent = hasCounts ? printCounts(Object.fromEntries(counts)) : "";
      panel.node.querySelector(".notice").textContent = file.content ? "" : (file.error ?? "Loading…");
    }
    this.find(".cut").value = this.lowest;
    this.find("output").textContent = this.lowest.toFixed(3);
    this.find(".own").hidden = this.cut === null;
    this.showLegend(present, labelLookup(this.data.labels));
    this.showValues(this.cursor);
  }

  valueAt(panel, x, y) {
    const context = panel.node.querySelector("canvas").getContext("2d");
    const under = (panel.shown ?? []).filter(({ path }) => context.isPointInPath(path, x + 0.5, y + 0.5, "evenodd"));
    return under
      .map((instance) => this.captionOf(panel, instance))
      .filter(Boolean)
      .join("; ");
  }
}
