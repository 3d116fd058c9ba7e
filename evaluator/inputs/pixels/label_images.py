"""From a stored array to an image of labels, for classes and objects."""

from functools import lru_cache

import cv2
import numpy as np

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.formats.stored import Stored
from evaluator.metrics.labels import COLOUR, IGNORED, VOID_INDEX, LabelImage, packed
from evaluator.options import Settings

_HIGHEST_INDEX = 65535


def _from_numbers(pixels: np.ndarray, ignored: tuple[int, ...]) -> LabelImage:
    if pixels.dtype.itemsize == 1 and pixels.dtype.kind in "bu":
        return LabelImage(pixels.astype(np.uint8, copy=False))
    if pixels.dtype == np.uint16:
        return LabelImage(pixels)
    if pixels.dtype.kind == "f" and not (pixels == np.round(pixels)).all():
        raise InputError("It holds fractions, which are no labels. Save labels, or scores shaped (C, H, W).")
    # Training code marks ignored pixels with -1 or -100.
    is_ignored = np.isin(pixels, [value for value in ignored if value < 0])
    indices = np.where(is_ignored, 0, pixels)
    if indices.min() < 0 or float(indices.max()) > _HIGHEST_INDEX:  # The limit does not fit a float16.
        span = f"{indices.min():g} to {indices.max():g}"
        raise InputError(
            f"The labels span {span}, not 0 to {_HIGHEST_INDEX}. If one is to be ignored, give ",
            Use("ignore_value"),
            ".",
        )
    return LabelImage(np.where(is_ignored, IGNORED, indices.astype(np.int32)))


def _from_channels(pixels: np.ndarray, ignored: tuple[int, ...]) -> LabelImage:
    """Alpha says nothing of the labels."""
    channels = cv2.split(pixels)[: 3 if pixels.shape[2] > 2 else 1]
    if all(np.array_equal(channels[0], other) for other in channels[1:]):
        return _from_numbers(channels[0], ignored)
    if pixels.dtype != np.uint8:
        raise InputError("Its colours have more than 8 bits. Save labels as indices or as 8-bit colours.")
    return LabelImage(packed(pixels[..., :3]) | COLOUR)


@lru_cache(maxsize=8)
def _colours(rgba: bytes) -> np.ndarray | None:
    """A palette's packed colours, unless all are grey. A set's files mostly share one."""
    colours = np.frombuffer(rgba, np.uint8).reshape(-1, 4)[:, :3]
    return None if (colours == colours[:, :1]).all() else packed(colours)


def _as_stored(stored: Stored, ignored: tuple[int, ...]) -> LabelImage:
    if stored.is_lossy:
        raise InputError("It is a JPEG or WebP, whose compression blends labels into others. Save labels as PNG.")
    if stored.palette is None:
        return (_from_numbers if stored.pixels.ndim == 2 else _from_channels)(stored.pixels, ignored)
    colours = _colours(stored.palette.tobytes())
    if colours is None:  # A palette of greys, as in a GIF, only stores greys.
        return LabelImage(cv2.LUT(stored.pixels, np.ascontiguousarray(stored.palette[:, 0])))
    return LabelImage(stored.pixels, colours)


def has_palette_void(settings: Settings) -> bool:
    """A palette's last index is void, unless another value is given or the table makes it a class."""
    return not settings.voids and all(VOID_INDEX not in row.in_files(is_mask=True) for row in settings.classes)


def void_indices(image: LabelImage, settings: Settings) -> tuple[int, ...]:
    return (VOID_INDEX,) if image.palette is not None and has_palette_void(settings) else settings.voids


def read_raw_labels(stored: Stored, settings: Settings) -> LabelImage:
    """Return the labels as the file stores them: as indices, as colours, or as both."""
    image = _as_stored(stored, settings.ignored)
    if image.codes.dtype != np.uint8:  # A photo is refused before its colours are counted as classes.
        limits.CLASSES.check(len(np.unique(image.runs.values)), "The image")
    return image
