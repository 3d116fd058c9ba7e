// Painting the viewer's panels. The cost depends on a panel's size, never on the image's.

const CLEAR = 0;
const IGNORED_RGB = [110, 110, 110];
const IGNORED_BYTE = 2; // in a binary mask
const pack = ([red, green, blue], alpha = 255) => ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0;
const grey = (level) => pack([level, level, level]);

// The lowest 8-bit value whose x exceeds the threshold; 256 if none does.
export function firstValueAbove(table, threshold) {
  const value = table.findIndex((x) => x > threshold);
  return value < 0 ? 256 : value;
}

// The lowest 8-bit value from which on a map has no more than so many pixels.
export function firstValueKeeping(counts, pixels) {
  let kept = 0;
  for (let value = 255; value >= 0; value--) {
    kept += counts[value] + counts[256 + value];
    if (kept > pixels) return value + 1;
  }
  return 0;
}

// Background pixels at 0..255, object pixels at 256..511, and ignored ones after them. Without a mask, all are background.
export function histogram(values, mask) {
  const counts = new Uint32Array(768);
  for (let i = 0; i < values.length; i++) counts[values[i] + (mask ? 256 * mask[i] : 0)]++;
  return counts;
}

export function confusion(counts, first) {
  const sum = (from, to) => counts.subarray(from, to).reduce((total, count) => total + count, 0);
  return { tp: sum(256 + first, 512), fp: sum(first, 256), fn: sum(256, 256 + first) };
}

// For each screen pixel along one axis, the image pixel that it shows, or -1.
function sampled(length, centre, scale, limit) {
  return Int32Array.from({ length }, (_, at) => {
    const position = Math.floor(centre + (at + 0.5 - length / 2) / scale);
    return position >= 0 && position < limit ? position : -1;
  });
}

function fill(pixels, columns, rows, width, colourAt) {
  for (let y = 0, out = 0; y < rows.length; y++) {
    const start = rows[y] * width;
    for (let x = 0; x < columns.length; x++, out++) {
      pixels[out] = rows[y] < 0 || columns[x] < 0 ? CLEAR : colourAt(start + columns[x]);
    }
  }
}

// Outlines are traced on the screen, so that they stay thin at any zoom. `colour` may be a function of a label.
function trace(pixels, columns, rows, width, isOn, colour, thickness) {
  const stride = columns.length;
  const on = new Int32Array(pixels.length);
  const colourOf = typeof colour === "function" ? colour : () => colour;
  fill(on, columns, rows, width, isOn);
  for (let y = 0; y < rows.length - thickness; y++) {
    for (let at = y * stride, end = at + stride - thickness; at < end; at++) {
      const [here, right, below] = [on[at], on[at + thickness], on[at + thickness * stride]];
      if (here !== right || here !== below) pixels[at] = colourOf(Math.max(here, right, below));
    }
  }
}

// `layer` is { photo?, colourAt?, outlines? }; `place` has the image's size and the view's centre and zoom.
export function paint(canvas, layer, place) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const { width, height } = canvas;
  if (!width || !height) return;
  const scale = place.zoom * Math.min(width / place.width, height / place.height);
  const context = canvas.getContext("2d");
  const box = [width / 2 - place.x * scale, height / 2 - place.y * scale, place.width * scale, place.height * scale];
  context.imageSmoothingEnabled = scale < 1;
  if (layer.photo) context.drawImage(layer.photo, ...box);
  else if (layer.colourAt || layer.outlines) context.fillRect(...box);
  if (!layer.colourAt && !layer.outlines) return;

  // Shrunk images are sampled twice as finely, so that thin structures do not break up.
  const fine = scale < 1 && width * height < 400000 ? 2 : 1;
  const columns = sampled(width * fine, place.x, scale * fine, place.width);
  const rows = sampled(height * fine, place.y, scale * fine, place.height);
  const image = new ImageData(columns.length, rows.length);
  const pixels = new Uint32Array(image.data.buffer);
  if (layer.colourAt) fill(pixels, columns, rows, place.width, layer.colourAt);
  for (const [isOn, colour] of layer.outlines ?? []) {
    trace(pixels, columns, rows, place.width, isOn, colour, Math.round(1.5 * fine * devicePixelRatio));
  }
  const sheet = new OffscreenCanvas(image.width, image.height);
  sheet.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(sheet, 0, 0, width, height);
}

// What a method's panel shows in each view.
export function methodLayer(mode, { values, table, first, heat }, mask, photo, colours) {
  const [hit, extra, missed] = [colours.hit, colours.extra, colours.missed].map((rgb) => pack(rgb));
  if (mode === "errors") {
    const palette = [grey(0), extra, missed, hit];
    return { colourAt: (i) => palette[(values[i] >= first ? 1 : 0) + 2 * mask[i]] };
  }
  if (mode === "contours") {
    return {
      photo,
      outlines: [
        [(i) => mask[i] & 1, missed],
        [(i) => (values[i] >= first ? 1 : 0), extra],
      ],
    };
  }
  const levels = table.map((x) => Math.trunc(255 * x));
  const palette = Uint32Array.from(levels, (level) => {
    if (heat) return pack(heat[level], mode === "photo" ? 150 : 255);
    return mode === "photo" ? pack(colours.extra, (level * 0.75) | 0) : grey(level);
  });
  return { photo: mode === "photo" ? photo : null, colourAt: (i) => palette[values[i]] };
}

export function greyingIgnored(layer, mask) {
  const ignored = pack(IGNORED_RGB, layer.photo ? 210 : 255);
  const colourAt = layer.colourAt ?? (() => CLEAR);
  return { ...layer, colourAt: (i) => (mask[i] === IGNORED_BYTE ? ignored : colourAt(i)) };
}

export function paletteLayer(codes, colours) {
  const palette = Uint32Array.from(colours, (rgb) => pack(rgb));
  return { colourAt: (i) => palette[codes[i]] };
}

export function maskLayer(mode, mask, photo, colours) {
  const isOver = photo && (mode === "photo" || mode === "contours");
  const palette = isOver ? [CLEAR, pack(colours.missed, 170)] : [grey(0), grey(255)];
  return { photo: isOver ? photo : null, colourAt: (i) => palette[mask[i]] };
}

// By which of A (1) and B (2) are right, on the background and then on the object.
export function versusLayer(a, b, mask, colours) {
  const wrongAlone = [pack(colours.neither), pack(colours.missed), pack(colours.extra)];
  const palette = [...wrongAlone, grey(0), ...wrongAlone, grey(110)];
  const isRight = (map, i) => ((map.values[i] >= map.first ? 1 : 0) === mask[i] ? 1 : 0);
  return { colourAt: (i) => palette[isRight(a, i) + 2 * isRight(b, i) + 4 * mask[i]] };
}
