// The viewer's layers for classes and objects. Images are arrays of labels, in which -1 stands for none.

const IGNORED = -1;
const UNASSIGNED = -2;
const NAMES_OF_NONE = { [IGNORED]: "ignored", [UNASSIGNED]: "no class or object" };

// In a mask -1 counts for nothing. In a map it is still a prediction, such as an id that follows no object.
export function labelAsNamed(kind, label) {
  return kind === "map" && label === IGNORED ? UNASSIGNED : label;
}

// Gives each label's [r, g, b] and name, also of one that the server did not list.
export function labelLookup(known) {
  const byLabel = new Map(known.map(({ label, ...rest }) => [label, rest]));
  const colourOf = (label) => (label > 0 ? [97, 57, 151].map((step) => 95 + ((label * step) % 161)) : IGNORED_RGB);
  return (label) => byLabel.get(label) ?? { name: NAMES_OF_NONE[label] ?? `${label}`, rgb: colourOf(label) };
}

// Neighbours mostly have one label, so the last colour is kept.
function cachedColours(lookup, alpha) {
  let last = null;
  let colour = CLEAR;
  return (label) => {
    if (label !== last) {
      last = label;
      colour = label === 0 && alpha < 255 ? CLEAR : pack(lookup(label).rgb, alpha);
    }
    return colour;
  };
}

// With `chosen`, the errors are those of that class alone, and with `takenFor` too, only its pixels of that label.
// Without, wrong pixels have the colour that they were given.
export function labelLayer(mode, labels, mask, photo, lookup, { chosen, takenFor }, colours) {
  const ignored = pack(IGNORED_RGB);
  const isOver = mode === "photo" && photo;
  const colourOf = cachedColours(lookup, isOver ? 150 : 255);
  let colourAt = (i) => colourOf(labels[i]);
  if (mode === "errors" && labels !== mask && takenFor !== null) {
    const palette = [grey(0), pack(colours.extra)];
    colourAt = (i) => palette[mask[i] === chosen && labels[i] === takenFor ? 1 : 0];
  } else if (mode === "errors" && labels !== mask && chosen !== null) {
    const palette = [grey(0), pack(colours.extra), pack(colours.missed), pack(colours.hit)];
    colourAt = (i) => palette[(labels[i] === chosen ? 1 : 0) + (mask[i] === chosen ? 2 : 0)];
  } else if (mode === "errors" && labels !== mask) {
    const right = pack(colours.hit);
    colourAt = (i) => (labels[i] === mask[i] ? right : colourOf(labels[i]));
  }
  return { photo: isOver ? photo : null, colourAt: (i) => (mask[i] === IGNORED ? ignored : colourAt(i)) };
}

export function labelCounts(labels, mask, { chosen, takenFor }) {
  if (takenFor !== null)
    return { pixels: mask.reduce((sum, label, i) => sum + (label === chosen && labels[i] === takenFor), 0) };
  let [tp, fp, fn, wrong] = [0, 0, 0, 0];
  for (let i = 0; i < mask.length; i++) {
    if (mask[i] === IGNORED) continue;
    if (labels[i] !== mask[i]) wrong++;
    if (labels[i] === chosen) mask[i] === chosen ? tp++ : fp++;
    else if (mask[i] === chosen) fn++;
  }
  return chosen === null ? { wrong } : { tp, fp, fn };
}

export function labelsIn(labels) {
  const present = new Set();
  for (let i = 0; i < labels.length; i++) {
    if (i === 0 || labels[i] !== labels[i - 1]) present.add(labels[i]);
  }
  return present;
}
