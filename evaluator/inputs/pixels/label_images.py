"""From a stored array to an image of labels, for classes and objects."""

from functools import lru_cache

import cv2
import numpy as np

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.codings import has_palette_void
from evaluator.inputs.pixels.reading import check_size
from evaluator.metrics.labels import COLOUR, IGNORED, VOID_INDEX, LabelImage, packed, usual_colour
from evaluator.metrics.runs import Runs
from evaluator.options import Settings

_HIGHEST_INDEX = 65535
# DAVIS has VOC's palette, with 191 in the place of 192.
_USUAL_INDICES = {usual_colour(index): index for index in range(256)}
_USUAL_INDICES |= {
    int.from_bytes(colour.to_bytes(3).replace(b"\xc0", b"\xbf")): index for colour, index in _USUAL_INDICES.items()
}
_USUAL_START = list(map(usual_colour, range(8)))


def _from_numbers(pixels: np.ndarray, ignore_value: int | None) -> LabelImage:
    if pixels.dtype.itemsize == 1 and pixels.dtype.kind in "bu":
        return LabelImage(pixels.astype(np.uint8, copy=False))
    if pixels.dtype.kind == "f" and not (pixels == np.round(pixels)).all():
        raise InputError("It holds fractions, which are no labels. Save labels, or scores shaped (C, H, W).")
    # Training code marks ignored pixels with -1 or -100.
    is_ignored = pixels == ignore_value if ignore_value is not None and ignore_value < 0 else False
    indices = np.where(is_ignored, 0, pixels)
    if indices.min() < 0 or indices.max() > _HIGHEST_INDEX:
        span = f"{indices.min():g} to {indices.max():g}"
        raise InputError(
            f"The labels span {span}, not 0 to {_HIGHEST_INDEX}. If one is to be ignored, give ",
            Use("ignore_value"),
            ".",
        )
    return LabelImage(np.where(is_ignored, IGNORED, indices.astype(np.int32)))


def _from_channels(pixels: np.ndarray, ignore_value: int | None) -> LabelImage:
    """Alpha says nothing of the labels."""
    channels = cv2.split(pixels)[: 3 if pixels.shape[2] > 2 else 1]
    if all(np.array_equal(channels[0], other) for other in channels[1:]):
        return _from_numbers(channels[0], ignore_value)
    if pixels.dtype != np.uint8:
        raise InputError("Its colours have more than 8 bits. Save labels as indices or as 8-bit colours.")
    return LabelImage(packed(pixels[..., :3]) | COLOUR)


@lru_cache(maxsize=8)
def _colours(rgba: bytes) -> np.ndarray | None:
    """A palette's packed colours, unless all are grey. A set's files mostly share one."""
    colours = np.frombuffer(rgba, np.uint8).reshape(-1, 4)[:, :3]
    return None if (colours == colours[:, :1]).all() else packed(colours)


def _as_spelled(stored: Stored, ignore_value: int | None) -> LabelImage:
    if stored.is_lossy:
        raise InputError("It is a JPEG or WebP, whose compression blends labels into others. Save labels as PNG.")
    if stored.palette is None:
        return (_from_numbers if stored.pixels.ndim == 2 else _from_channels)(stored.pixels, ignore_value)
    colours = _colours(stored.palette.tobytes())
    if colours is None:  # A palette of greys, as in a GIF, only stores greys.
        return LabelImage(cv2.LUT(stored.pixels, np.ascontiguousarray(stored.palette[:, 0])))
    return LabelImage(stored.pixels, colours)


def _void_index(image: LabelImage, settings: Settings) -> int | None:
    return VOID_INDEX if image.palette is not None and has_palette_void(settings) else settings.void


def foreground_of(mask: LabelImage, settings: Settings) -> Runs:
    """All but index 0, black and the void, which in a mask of objects is ignored already."""
    codes = mask.runs.values
    is_foreground = (codes > 0) & (codes != COLOUR)
    if settings.task == "classes" and (void := _void_index(mask, settings)):
        is_foreground &= codes != void
    return mask.runs.with_values(is_foreground)


def _as_ids(image: LabelImage, settings: Settings) -> LabelImage:
    """Objects are numbered, so a colour stands for its index in the usual palette. Void becomes `IGNORED`."""
    codes = image.codes
    if image.palette is not None and image.palette[:8].tolist() != _USUAL_START:
        used = np.flatnonzero(cv2.calcHist([codes], [0], None, [256], [0, 256]))
        by_colour = [_USUAL_INDICES.get(colour, -1) for colour in image.palette[used].tolist()]
        if -1 not in by_colour and by_colour != used.tolist():  # An optimiser has reordered the palette.
            table = np.zeros(256, np.uint8)
            table[used] = by_colour
            codes = cv2.LUT(codes, table)
    elif codes.dtype != np.uint8 and codes.max() >= COLOUR:
        colours, places = np.unique(codes, return_inverse=True)
        if unknown := [colour - COLOUR for colour in colours.tolist() if colour - COLOUR not in _USUAL_INDICES]:
            raise InputError(f"The colour #{unknown[0]:06x} is no id in DAVIS's palette. Save objects as indices.")
        codes = np.array([_USUAL_INDICES[colour - COLOUR] for colour in colours.tolist()], np.uint8)[places].reshape(
            codes.shape
        )
    void = _void_index(image, settings)
    ids = LabelImage(codes)
    return ids.within(codes != void) if void is not None and void in ids.runs.values else ids


def read_labels(stored: Stored, settings: Settings) -> LabelImage:
    image = _as_spelled(stored, settings.ignore_value)
    if image.codes.dtype != np.uint8:  # A photo is refused before its colours are counted as classes.
        limits.CLASSES.check(len(np.unique(image.runs.values)), "The image")
    if settings.task != "objects":
        return image
    ids = _as_ids(image, settings)
    if ids.codes.dtype != np.uint8:
        limits.CLASSES.check(ids.runs.values.max(), "Its highest id")
    return ids


def read_predicted_labels(stored: Stored, mask_shape: tuple[int, ...], settings: Settings) -> LabelImage:
    """At the mask's size."""
    shape = stored.score_shape
    is_turned = shape and shape[1:] != mask_shape and (shape[:2] == mask_shape or shape[0] == shape[1] > shape[2])
    if is_turned:
        raise InputError(f"Its scores have the shape {shape}, with the classes last. Save them as (C, H, W).")
    image = read_labels(stored, settings)
    if image.codes.shape == mask_shape:
        return image
    check_size(image.codes.shape, mask_shape, settings)
    return LabelImage(cv2.resize(image.codes, mask_shape[::-1], interpolation=cv2.INTER_NEAREST), image.palette)
