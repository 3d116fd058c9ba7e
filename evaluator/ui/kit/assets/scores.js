// The viewer for anomaly maps. Each arrives as 256 levels of its method's colour scale, whose scores are its `steps`.

const printScore = (score) => Number(score.toPrecision(5)).toString();

export class ScoreViewer extends Viewer {
  offers(mode) {
    return mode !== "kinds";
  }

  ownFirst(panel) {
    return panel.cut.level;
  }

  describeCut(panel, first) {
    return first > 255 ? "above all scores" : `from ${printScore(panel.steps[first])}`;
  }

  // Methods have different units, so the slider is a place on each one's scale.
  showThreshold() {
    super.showThreshold();
    this.find("output").textContent = "";
  }

  showKey(methods) {
    if (!["map", "photo"].includes(this.mode)) return super.showKey(methods);
    const stops = this.data.heat.filter((_, level) => level % 17 === 0).map((rgb) => `rgb(${rgb})`);
    const scales = methods
      .filter((method) => method.steps)
      .map(({ name, scale: [low, high] }) => {
        const bar = element("i", { className: "heat" });
        bar.style.background = `linear-gradient(to right, ${stops})`;
        return element("span", {}, `${name}: ${printScore(low)} `, bar, printScore(high));
      });
    this.find(".key").replaceChildren(...scales);
  }

  valueAt(panel, x, y) {
    const level = panel.kind === "map" ? this.file(panel.url).content?.[y * this.place.width + x] : undefined;
    return level === undefined ? super.valueAt(panel, x, y) : `≈ ${printScore(panel.steps[level])}`;
  }
}
