"""What decoded pixels mean: a boolean mask, or an 8-bit map of the mask's size."""

from dataclasses import dataclass

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.pixels.ranges import HIGHEST_LABEL, SetRange, as_whole_numbers
from evaluator.inputs.pixels.rasters import Raster
from evaluator.inputs.problems import ProblemKind
from evaluator.options import Settings

# Each way of reading that is reported, once for a set: its kind of problem and its message.
NOTES: dict[str, tuple[ProblemKind, str]] = {
    "nonzero": ("reading", "The masks never exceed 128, so every non-zero value is object."),
    "unit": ("reading", "The maps hold only 0 and 1, which are read as 0 and 255."),
    "labels": ("reading", "The maps hold labels, which are read like the masks'."),
    "palette": (
        "reading",
        "Colour palette: black is background, index 255 is void, other colours are object.",
    ),
    "flat": ("reading", "Flat colours: black is background and every other colour is object."),
    "void": ("reading", "Void pixels count as background in the mask and in every map."),
    "alpha": ("reading", "These are cut-outs, so their alpha channel is the map."),
    "high_byte": ("reading", "16-bit files are read by their high byte."),
    "low_byte": ("reading", "The 16-bit or wider files never exceed 255, so they are read as 8-bit."),
    "float": ("reading", "Floats in 0..1 are scaled to 0..255 and rounded."),
    "logits": ("reading", "Floats are read as logits, through a sigmoid."),
    "colour": ("heatmap", "The maps are in colour, like heat maps; their brightness is scored."),
    "faint": ("suspect", f"No map exceeds {HIGHEST_LABEL}. If they hold labels, name the object's: --object-labels."),
    "unlabelled": (
        "suspect",
        "The object labels were not applied to these maps: they need a palette, "
        f"or a highest value of 2 to {HIGHEST_LABEL}.",
    ),
    "probabilities": ("suspect", "These floats lie in 0..1 already, yet went through the sigmoid for logits."),
}

_INTERPOLATION = {
    "bilinear": cv2.INTER_LINEAR,
    "nearest": cv2.INTER_NEAREST,
    "bicubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}


@dataclass(frozen=True)
class MaskReading:
    pixels: np.ndarray
    void: np.ndarray | None
    # Keys of NOTES, and "graded" (grey values), "label_regions" (small values that fill whole
    # regions, and nothing else between 0 and 255) or "mid_greys".
    notes: tuple[str, ...]


def _from_floats(pixels: np.ndarray, logits: bool, remedy: str) -> np.ndarray:
    pixels = pixels.astype(np.float64)
    low, high = pixels.min(), pixels.max()
    if np.isnan(low):
        raise InputError("The map holds NaN.")
    if logits:
        pixels = (1 + np.tanh(pixels / 2)) / 2
    elif low < 0 or high > 1 + 1e-6:
        raise InputError(f"The floats span {low:.3f} to {high:.3f}, not 0 to 1. {remedy}")
    return np.round(255 * pixels).astype(np.uint8)


def _to_bytes(raster: Raster, set_range: SetRange, is_mask: bool, notes: list[str]) -> tuple[np.ndarray, int]:
    """The 8-bit values of anything but floats, and the ceiling of their set."""
    pixels = raster.pixels
    if set_range.cutout and raster.alpha is not None:  # a cut-out that kept the whole picture
        return np.full(pixels.shape, raster.alpha, np.uint8), 255
    if raster.form not in ("grey", "wide"):
        notes += [raster.form] if raster.form in NOTES else []
        return pixels, 255
    peak = int(pixels.max())
    ceiling = set_range.ceiling(raster.form, peak, is_mask)
    if raster.form == "wide":
        notes += ["high_byte" if ceiling > 255 else "low_byte"] if peak else []
        pixels = (pixels >> 8 if ceiling > 255 else pixels).astype(np.uint8)
    return pixels, min(ceiling, 255)


def _labelled(labels: np.ndarray, settings: Settings, void_value: int | None) -> np.ndarray:
    if settings.object_labels:
        return np.isin(labels, settings.object_labels)
    return (labels != 0) & (labels != (void_value or 0))


def _grey_notes(values: np.ndarray) -> list[str]:
    between = cv2.inRange(values, np.array(1), np.array(254))
    count = cv2.countNonZero(between)
    if not count:
        return []
    if cv2.countNonZero(cv2.inRange(values, np.array(HIGHEST_LABEL + 1), np.array(254))):
        return ["graded", "mid_greys"]
    # Labels lie in even regions; JPEG noise and soft edges change from pixel to pixel.
    even = cv2.morphologyEx(values, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    return ["graded", "label_regions"] if np.count_nonzero(between[even]) > 0.3 * count else ["graded"]


def read_mask(raster: Raster, set_range: SetRange, settings: Settings) -> MaskReading:
    raster, notes = as_whole_numbers(raster), list[str]()
    if raster.form == "float":
        values, ceiling = _from_floats(raster.pixels, False, "Save the mask as 0 and 1."), 255
        notes.append("float")
    else:
        values, ceiling = _to_bytes(raster, set_range, True, notes)
    if "colour" in notes:
        raise InputError("This is a colour picture, not a mask of greys or of a few flat colours on black.")
    if settings.object_labels and raster.form == "flat":
        raise InputError("The mask holds RGB colours, which have no labels. Save it with a palette.")
    void_value = 255 if raster.form == "palette" and settings.void_value is None else settings.void_value
    if raster.form in ("binary", "flat") or void_value in settings.object_labels:
        void_value = None
    if raster.form == "binary":
        pixels = values != 0
    elif settings.mask_threshold is not None and raster.form != "palette":
        pixels = values > settings.mask_threshold
    elif settings.object_labels or void_value == 255 or raster.form == "palette" or ceiling <= 128:
        pixels = _labelled(values, settings, void_value)
        notes += ["nonzero"] if ceiling <= 128 and not settings.object_labels else []
    else:
        pixels = values > 128
        notes += _grey_notes(values)
    void = None if void_value is None else values == void_value
    if void is None or not void.any():
        return MaskReading(pixels, None, tuple(notes))
    return MaskReading(pixels & ~void, void, (*notes, "void"))


def read_prediction(raster: Raster, set_range: SetRange, settings: Settings) -> tuple[np.ndarray, tuple[str, ...]]:
    """The 8-bit map at its own size, and keys of NOTES."""
    if raster.form == "float":
        remedy = "If they are logits, turn on the logits setting (--logits)."
        values = _from_floats(raster.pixels, settings.logits, remedy)
        is_unit = raster.pixels.min() >= 0 and raster.pixels.max() <= 1
        return values, ("float" if not settings.logits else "probabilities" if is_unit else "logits",)
    notes: list[str] = []
    values, ceiling = _to_bytes(raster, set_range, False, notes)
    if raster.form == "palette":
        values = _labelled(values, settings, 255) * np.uint8(255)
    elif ceiling == 1:
        values = values * np.uint8(255)
        notes.append("unit" if 1 in (settings.object_labels or (1,)) else "unlabelled")
    elif ceiling == HIGHEST_LABEL and (settings.object_labels or settings.void_value is not None):
        values = _labelled(values, settings, settings.void_value) * np.uint8(255)
        notes.append("labels")
    elif ceiling == HIGHEST_LABEL:
        notes.append("faint")
    elif settings.object_labels and 2 < np.count_nonzero(np.bincount(values.ravel())) <= HIGHEST_LABEL:
        notes.append("unlabelled")
    return values, tuple(notes)


def check_size(shape: tuple[int, ...], mask_shape: tuple[int, ...], settings: Settings) -> None:
    if shape != mask_shape and settings.resize == "none":
        raise InputError(
            f"The map is {shape[1]} × {shape[0]}, its mask {mask_shape[1]} × {mask_shape[0]}, and resizing is off."
        )


def fit_to_mask(values: np.ndarray, mask: MaskReading, settings: Settings) -> np.ndarray:
    check_size(values.shape, mask.pixels.shape, settings)
    if values.shape != mask.pixels.shape:
        values = cv2.resize(values, mask.pixels.shape[::-1], interpolation=_INTERPOLATION[settings.resize])
    return values if mask.void is None else values * ~mask.void
