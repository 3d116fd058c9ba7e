// A slice with square pixels, its layers, and the strip of errors along an axis.

const LETTERS = ["APRL", "SIRL", "SIAP"]; // at the top, bottom, left and right of each plane

// How a plane's slices are stretched to their true proportions.
export function planeOf({ shape, spacing, isOriented }, plane) {
  const axes = [0, 1, 2].filter((axis) => axis !== plane);
  const finest = Math.min(...axes.map((axis) => spacing[axis]));
  const [rows, columns] = axes.map((axis) => {
    const length = Math.round((shape[axis] * spacing[axis]) / finest);
    return Int32Array.from({ length }, (_, at) => Math.floor((at * shape[axis]) / length));
  });
  const [height, width] = axes.map((axis) => shape[axis]);
  const voxels = { size: height * width, width };
  return { rows, columns, voxels, count: shape[plane], letters: isOriented ? LETTERS[plane] : "" };
}

export function stretched(values, { rows, columns, voxels }) {
  if (rows.length * columns.length === values.length) return values;
  const pixels = new values.constructor(rows.length * columns.length);
  for (let y = 0, out = 0; y < rows.length; y++) {
    for (let x = 0; x < columns.length; x++) pixels[out++] = values[rows[y] * voxels.width + columns[x]];
  }
  return pixels;
}

export function windowed(values, width, [span, level]) {
  const image = new ImageData(width, values.length / width);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < values.length; i++) pixels[i] = grey(clamp(255 * ((values[i] - level) / span + 0.5), 0, 255) | 0);
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// `parts` are the labels of the one structure that is chosen, if any is.
export function sliceLayer(mode, labels, mask, photo, lookup, parts, colours) {
  const inside = (voxels) => (i) => (parts.includes(voxels[i]) ? 1 : 0);
  const filled = (voxels, alpha) => {
    const colourOf = cachedColours(lookup, alpha);
    return (i) => (voxels[i] === 0 || (parts && !parts.includes(voxels[i])) ? CLEAR : colourOf(voxels[i]));
  };
  if (mode === "map") return { colourAt: filled(labels, 255) };
  if (mode === "photo" || labels === mask) return { photo, colourAt: filled(labels, photo ? 130 : 255) };
  if (mode === "contours" && parts) {
    const outlines = [
      [inside(mask), pack(colours.missed)],
      [inside(labels), pack(colours.extra)],
    ];
    return { photo, outlines };
  }
  if (mode === "contours") {
    return { photo, colourAt: filled(mask, 80), outlines: [[(i) => labels[i], cachedColours(lookup, 255)]] };
  }
  const palette = [CLEAR, pack(colours.extra), pack(colours.missed), pack(colours.hit, photo ? 90 : 255)];
  const [predicted, actual] = parts ? [inside(labels), inside(mask)] : [];
  const kindAt = parts
    ? (i) => predicted(i) + 2 * actual(i)
    : (i) => (labels[i] === mask[i] ? (mask[i] > 0 ? 3 : 0) : labels[i] > 0 ? 1 : 2);
  return { photo, colourAt: (i) => (mask[i] === IGNORED ? CLEAR : palette[kindAt(i)]) };
}

// One row of the strip: extra voxels on top of missed ones, over a band where the mask has the structure.
export function stripOf({ actual, extra, missed }, plane, tallest, colours) {
  const bars = (low, high) => actual[plane].map((_, at) => `M${at},${1 - low(at)}h1V${1 - high(at)}h-1z`).join("");
  const [none, ofMissed] = [() => 0, (at) => missed[plane][at] / tallest];
  const paths = [
    [bars(none, (at) => Math.sign(actual[plane][at])), "rgb(128 128 128 / 16%)"],
    [bars(none, ofMissed), `rgb(${colours.missed})`],
    [bars(ofMissed, (at) => ofMissed(at) + extra[plane][at] / tallest), `rgb(${colours.extra})`],
  ];
  const box = { viewBox: `0 0 ${actual[plane].length} 1`, preserveAspectRatio: "none" };
  return shape("svg", box, ...paths.map(([d, fill]) => shape("path", { d, fill })));
}
