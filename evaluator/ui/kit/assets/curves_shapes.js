// What a panel draws of a line, on given axes.

const TRIANGLE = "M0,-5.5L5.2,3H-5.2Z";
const SQUARE = "M-4,-4h8v8h-8Z";
const CROSS = "M-1.8,-5.4h3.6v3.6h3.6v3.6h-3.6v3.6h-3.6v-3.6h-3.6v-3.6h3.6Z";
const STAR = "M0,-6.5L1.6,-2.2L6.2,-2L2.6,0.8L3.8,5.3L0,2.7L-3.8,5.3L-2.6,0.8L-6.2,-2L-1.6,-2.2Z";
const CIRCLE = "M-4.5,0a4.5,4.5 0 0 0 9,0a4.5,4.5 0 0 0 -9,0Z";
// Each has an outline and an angle.
const MARKERS = {
  circle: [CIRCLE, 0],
  square: [SQUARE, 0],
  diamond: [SQUARE, 45],
  cross: [CROSS, 0],
  x: [CROSS, 45],
  star: [STAR, 0],
  "triangle-up": [TRIANGLE, 0],
  "triangle-right": [TRIANGLE, 90],
  "triangle-down": [TRIANGLE, 180],
  "triangle-left": [TRIANGLE, 270],
};

const tenths = (pixels) => Math.round(pixels * 10) / 10;

// The coordinates of each point, or null where there is no value.
function outline(axes, x, y) {
  return Array.from(y, (value, at) =>
    Number.isNaN(value) ? null : `${tenths(axes.right(x[at]))},${tenths(axes.down(value))}`,
  );
}

function stroke(axes, x, y, attributes) {
  const points = outline(axes, x, y);
  const steps = points.map((point, at) => (point ? `${points[at - 1] ? "L" : "M"}${point}` : ""));
  return shape("path", { d: steps.join(""), ...attributes });
}

// A difference is faint where its band includes 0.
export function lineShapes(axes, line) {
  const draw = (y, className) => stroke(axes, line.x, y, { stroke: line.colour, class: className });
  const look = `line ${line.dash} ${line.isOurs ? "ours" : ""}`;
  return line.sure ? [draw(line.y, "unsure"), draw(line.sure, look)] : [draw(line.y, look)];
}

export function bandShapes(axes, line, opacity) {
  const outlines = line.bands.map(([low, high]) => [
    ...outline(axes, line.x, low),
    ...outline(axes, line.x, high).reverse(),
  ]);
  return outlines.map((points) =>
    shape("polygon", { points: points.filter(Boolean).join(" "), fill: line.colour, opacity }),
  );
}

export function bestPoint(axes, line) {
  const [d, angle] = MARKERS[line.symbol];
  const transform = `translate(${axes.right(line.x[line.best])} ${axes.down(line.y[line.best])}) rotate(${angle})`;
  return shape("path", { d, transform, fill: line.colour, class: "point" });
}

export function cursorRing(axes, line, level, isLifted) {
  const place = { cx: axes.right(line.x[level]), cy: axes.down(line.y[level]), r: isLifted ? 5 : 3 };
  return shape("circle", { ...place, stroke: line.colour });
}

// Outside the right edge, where there are neither curves nor ticks.
export function isoLabel(axes, { f, x, y }) {
  const edge = Math.min(axes.limits[1], 1);
  const after = x.findIndex((value) => value >= edge);
  if (after < 1) return [];
  const share = (edge - x[after - 1]) / (x[after] - x[after - 1]);
  const down = axes.down(y[after - 1] + share * (y[after] - y[after - 1]));
  return down > 4 && down < axes.height - 2
    ? [shape("text", { x: axes.width + 3, y: down + 3, class: "iso-label" }, `F ${f}`)]
    : [];
}
