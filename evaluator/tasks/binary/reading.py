"""What decoded pixels mean: a boolean mask, or an 8-bit map of the mask's size."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from evaluator.advice import Message, Use, joined
from evaluator.declaring import several
from evaluator.errors import InputError
from evaluator.inputs.pixels.labels import (
    HIGHEST_LABEL,
    are_counted,
    even_pixels,
    lies_in_regions,
    lowest_and_highest,
    values_in,
)
from evaluator.inputs.pixels.ranges import SetRange, as_whole_numbers
from evaluator.inputs.pixels.rasters import Form, Raster
from evaluator.inputs.pixels.sizes import resized
from evaluator.metrics.prediction import Prediction
from evaluator.options import Settings

from .notes import Note

_NOTES_OF_FORMS: dict[Form, Note] = {
    "alpha": "alpha", "palette": "palette", "flat": "flat", "on_white": "on_white",}  # fmt: skip
_ROWS_AT_ONCE = 4096  # A whole volume would be too large in 64 bits.
_MOST_LABELS_A_MASK = 100  # More values than this between 0 and 255 are a soft edge.


@dataclass(frozen=True)
class MaskReading:
    pixels: np.ndarray
    void: np.ndarray | None
    notes: tuple[Note, ...]
    merged: tuple[int, ...] = ()  # some of the labels that became the object
    ignored: np.ndarray | None = None  # those of the void pixels that histograms leave out

    @property
    def ignored_pixels(self) -> int:
        return 0 if self.ignored is None else int(np.count_nonzero(self.ignored))


@dataclass(frozen=True)
class MapReading:
    values: np.ndarray  # 8-bit, at the map's own size
    notes: tuple[Note, ...]
    merged: tuple[int, ...] = ()


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """In a form that cannot overflow."""
    return (1 + np.tanh(logits / 2)) / 2


def _from_floats(pixels: np.ndarray, logits: bool, remedy: str) -> np.ndarray:
    low, high = float(pixels.min()), float(pixels.max())
    if np.isnan(low):
        raise InputError("The map holds NaN.")
    if not logits and (low < 0 or high > 1 + 1e-6):
        raise InputError(f"The floats span {low:.3f} to {high:.3f}, not 0 to 1. ", remedy)
    values = np.empty(pixels.shape, np.uint8)
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = pixels[top : top + _ROWS_AT_ONCE].astype(np.float64)
        values[top : top + _ROWS_AT_ONCE] = np.round(255 * (sigmoid(rows) if logits else rows))
    return values


def _to_bytes(raster: Raster, set_range: SetRange, is_mask: bool, notes: list[Note]) -> tuple[np.ndarray, int]:
    """The 8-bit values of anything but floats, and the ceiling of their set."""
    pixels = raster.pixels
    if set_range.cutout and raster.alpha is not None:  # a cut-out that kept all of the picture, or none
        return raster.alpha, 255
    if set_range.on_white and raster.form in ("grey", "binary"):  # a file without any colour
        return (pixels != 255) * np.uint8(255), 255
    if raster.form not in ("grey", "wide"):
        if raster.form in _NOTES_OF_FORMS:
            notes.append(_NOTES_OF_FORMS[raster.form])
        return pixels, 255
    peak = int(pixels.max())
    ceiling = set_range.ceiling(raster.form, peak, is_mask)
    if raster.form == "wide" and 255 < ceiling < 65535:
        notes.append("own_peak")
        pixels = np.round(pixels * (255 / ceiling)).astype(np.uint8)
    elif raster.form == "wide":
        if peak:
            notes.append("high_byte" if ceiling > 255 else "low_byte")
        pixels = (pixels >> 8 if ceiling > 255 else pixels).astype(np.uint8)
    return pixels, min(ceiling, 255)


def _objects(labels: np.ndarray, settings: Settings, voids: tuple[int, ...]) -> tuple[np.ndarray, tuple[int, ...]]:
    """Where the labels are object, and those that were merged without the user's saying so."""
    if settings.object_labels:
        return np.isin(labels, settings.object_labels), ()
    is_object = labels != 0
    for value in voids:
        is_object &= labels != value
    return is_object, lowest_and_highest(labels, is_object)


def _count_between(values: np.ndarray, low: int, high: int) -> int:
    return cv2.countNonZero(cv2.inRange(values, np.array(low), np.array(high)))


def _is_noise_at_the_cut(values: np.ndarray, greys: np.ndarray) -> bool:
    is_noisy = {126, 127, 129, 130}.issubset(greys.tolist())
    return is_noisy and 2 * _count_between(values, 120, 136) > _count_between(values, 64, 255)


def _grey_notes(values: np.ndarray) -> list[Note]:
    """What the values between 0 and 255 are like."""
    between = cv2.inRange(values, np.array(1), np.array(254))
    if not cv2.countNonZero(between):
        return []
    greys = values_in(values, between)
    if _is_noise_at_the_cut(values, greys):
        return ["graded", "soft", "at_the_cut"]
    is_dark = greys[-1] <= HIGHEST_LABEL
    if len(greys) > _MOST_LABELS_A_MASK or not lies_in_regions(even := even_pixels(values), between):
        return ["graded"] if is_dark else ["graded", "soft"]
    of_regions = values_in(values, between * even)
    if of_regions[0] == 1:
        return ["graded", "label_regions", "label_one"]
    # A patch that was darkened and not blackened keeps some noise around its own value.
    is_noisy = len(greys) - len(of_regions) >= 3
    is_labels = not is_noisy and (is_dark or are_counted(of_regions.tolist()))
    return ["graded", "label_regions"] if is_labels else ["graded"]


def _mask_values(
    raster: Raster, set_range: SetRange, settings: Settings, notes: list[Note]
) -> tuple[np.ndarray, Note | None]:
    """The values to cut, and if they are labels the note that says why."""
    if raster.form == "colour":
        raise InputError("This is a colour picture, not a mask of greys or of a few flat colours on black or white.")
    if settings.object_labels and raster.colours:
        raise InputError("The mask holds RGB colours, which have no labels. Save it with a palette.")
    if raster.form == "float":
        notes.append("float")
        return _from_floats(raster.pixels, False, "Save the mask as 0 and 1."), None
    if raster.form in ("grey", "wide") and raster.form in set_range.labelled and settings.mask_threshold is None:
        return raster.pixels, "mask_labels"
    values, ceiling = _to_bytes(raster, set_range, True, notes)
    return values, "nonzero" if ceiling <= 128 else None


def _void_values(form: Form, settings: Settings) -> tuple[int, ...]:
    if form in ("binary", "flat", "on_white"):
        return ()
    return (255,) if form == "palette" and not settings.voids and 255 not in settings.object_labels else settings.voids


def read_mask(raster: Raster, set_range: SetRange, settings: Settings, region: np.ndarray | None = None) -> MaskReading:
    """`region` is where pixels count."""
    reading = _read_values(raster, set_range, settings)
    if region is not None:
        void = ~region if reading.void is None else ~region | reading.void
        ignored = ~region if reading.ignored is None else ~region | reading.ignored
        reading = replace(reading, pixels=reading.pixels & region, void=void, ignored=ignored)
    if reading.ignored_pixels == reading.pixels.size:
        raise InputError("All of its pixels are ignored.")
    if reading.ignored is None or not reading.ignored_pixels:
        return reading
    return replace(reading, notes=(*reading.notes, "ignored"))


def _read_values(raster: Raster, set_range: SetRange, settings: Settings) -> MaskReading:
    raster = as_whole_numbers(raster)
    notes: list[Note] = []
    values, why_labels = _mask_values(raster, set_range, settings, notes)
    voids = _void_values(raster.form, settings)
    merged = raster.colours
    if raster.form == "binary":
        pixels = values != 0
    elif settings.mask_threshold is not None and raster.form != "palette":
        pixels = values > settings.mask_threshold
    elif why_labels or settings.object_labels or 255 in voids or raster.form == "palette":
        pixels, merged = _objects(values, settings, voids)
        if why_labels and not settings.object_labels:
            notes.append(why_labels)
    else:
        pixels = values > 128
        notes += _grey_notes(values)
    # 16-bit values were cut down to 8, but an ignored value is one of the file's own.
    void = np.any([(raster.pixels if value > 255 else values) == value for value in voids], axis=0) if voids else None
    if void is None or not void.any():
        return MaskReading(pixels, None, tuple(notes), merged)
    if settings.ignore_value is not None:
        return MaskReading(pixels & ~void, void, tuple(notes), merged, ignored=void)
    return MaskReading(pixels & ~void, void, (*notes, "void"), merged)


def _from_labels(labels: np.ndarray, settings: Settings, void_value: int | None, notes: list[Note]) -> MapReading:
    is_object, merged = _objects(labels, settings, several(void_value))
    return MapReading(is_object * np.uint8(255), tuple(notes), merged)


def _read_floats(pixels: np.ndarray, settings: Settings) -> MapReading:
    readings = joined(", ", [Use("logits", True), Use("task", "anomaly")])
    remedy = Message("Say what they are, with ", readings, " or ", Use("float_greys", True), ".")
    values = _from_floats(pixels / 255 if settings.float_greys else pixels, settings.logits, remedy)
    if not settings.logits:
        return MapReading(values, ("float",))
    are_probabilities = pixels.min() >= 0 and pixels.max() <= 1
    return MapReading(values, ("probabilities" if are_probabilities else "logits",))


def read_prediction(raster: Raster, set_range: SetRange, settings: Settings) -> MapReading:
    reading = _read_map(raster, set_range, settings)
    return replace(reading, values=255 - reading.values) if set_range.inverted else reading


def _read_map(raster: Raster, set_range: SetRange, settings: Settings) -> MapReading:
    if raster.form == "float":
        return _read_floats(raster.pixels, settings)
    if raster.form == "colour" and not (set_range.cutout and raster.alpha is not None):
        remedy = "Save the grey map itself; with plt.imsave, pass cmap='gray'."
        raise InputError(f"It is in colour, like a heat map, so its greys are not its scores. {remedy}")
    if raster.form == "palette":
        is_only_void = raster.pixels.max() == 255 and len(values_in(raster.pixels)) == 1
        is_lost = is_only_void and 255 not in settings.object_labels
        return _from_labels(raster.pixels, settings, 255, ["palette", "only_void"] if is_lost else ["palette"])
    if raster.form in ("grey", "wide") and raster.form in set_range.labelled:
        return _from_labels(raster.pixels, settings, settings.void_value, ["labels"])
    notes: list[Note] = []
    values, ceiling = _to_bytes(raster, set_range, False, notes)
    if ceiling == 1:
        values = values * np.uint8(255)
        notes.append("unit" if 1 in (settings.object_labels or (1,)) else "unlabelled")
    elif ceiling == HIGHEST_LABEL and (settings.object_labels or settings.void_value is not None):
        return _from_labels(values, settings, settings.void_value, [*notes, "labels"])
    elif ceiling == HIGHEST_LABEL:
        notes.append("faint")
    elif settings.object_labels and 1 < len(values_in(values)) < HIGHEST_LABEL:
        notes.append("unlabelled")
    return MapReading(values, tuple(notes), raster.colours)


def is_stretched(raster: Raster, set_range: SetRange, settings: Settings) -> bool:
    """A probability means what it says, so floats are stretched only on request."""
    is_float = (raster.form == "float" or set_range.rounded_floats) and not settings.float_greys
    return settings.stretch and (settings.stretch_floats or not is_float)


def as_prediction(values: np.ndarray, mask: MaskReading, stretch: bool, settings: Settings) -> Prediction:
    """At the mask's size, with x = 0 on void pixels. Ignored ones have no say in the stretch either."""
    values = resized(values, mask.pixels.shape, settings)
    if mask.void is None:
        return Prediction(values, stretch=stretch)
    values = values * ~mask.void
    if mask.ignored is None or not stretch:
        return Prediction(values, stretch=stretch)
    low, high, _, _ = cv2.minMaxLoc(values, (~mask.ignored).view(np.uint8))
    if low == high:
        return Prediction(values, stretch=False)
    return Prediction(np.maximum(values, int(low)))
