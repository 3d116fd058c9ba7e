"""What a file looks like, which is the evidence of the pixels in layout detection."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.pixels.labels import HIGHEST_LABEL, numbers_its_objects
from evaluator.inputs.pixels.photos import as_photo, stretched_to_bytes
from evaluator.inputs.pixels.rasters import LABEL_COLOURS, Raster, as_raster, has_few_colours
from evaluator.metrics.resemblance import Sketch, sketch_of


class Look(IntEnum):
    """Ordered by how much it looks like a mask."""

    PHOTO = 0  # in colour
    SOFT = 1  # a grey map, a heat map or a grey photo
    STEPPED = 2  # a few greys, or two values with wide soft edges
    NEARLY_TWO_VALUED = 3
    TWO_VALUED = 4  # or labels


class Appearance(NamedTuple):
    look: Look | None  # None for a blank image, which says nothing
    sketch: Sketch


LookAt = Callable[[FileRef], Appearance | None]


def _as_bytes(raster: Raster) -> np.ndarray:
    """Near enough to how it would be scored, without knowing its set."""
    pixels = raster.pixels
    are_labels = raster.form != "float" and (pixels.max() <= HIGHEST_LABEL or numbers_its_objects(pixels))
    if raster.form in LABEL_COLOURS or are_labels:
        return (pixels != 0) * np.uint8(255)
    return pixels if pixels.dtype == np.uint8 else stretched_to_bytes(pixels)


def _has_crisp_edges(values: np.ndarray) -> bool:
    """JPEG adds noise to both sides of a mask's edge, but hardly any mid grey, as a soft map has there."""
    is_bright = values > 128
    crossings = np.count_nonzero(is_bright[:, 1:] != is_bright[:, :-1])
    return bool(cv2.countNonZero(cv2.inRange(values, np.array(64), np.array(191))) < 0.2 * crossings)


def _look_of_greys(values: np.ndarray, greys: int, is_lossy: bool) -> Look | None:
    if greys == 1:
        return None
    if greys == 2 or (is_lossy and _has_crisp_edges(values)):
        return Look.TWO_VALUED
    step = max(1, max(values.shape) // 256)
    sample = stretched_to_bytes(values[::step, ::step])
    at_the_ends = np.mean((sample < 16) | (sample > 239))
    if at_the_ends >= 0.97:
        return Look.NEARLY_TWO_VALUED
    return Look.STEPPED if at_the_ends >= 0.8 or greys <= 16 else Look.SOFT


def look_at(file: FileRef) -> Appearance | None:
    """Return None for a file that cannot be read, or not in the memory that there is. Scoring reports it."""
    try:
        return _appearance(file)
    except (InputError, MemoryError, cv2.error):
        return None


def _appearance(file: FileRef) -> Appearance:
    stored = replace(read_image(read_bytes(file)), scores=None)  # Scores look like their labels.
    raster = as_raster(stored)
    values = _as_bytes(raster)
    sketch = sketch_of(values)
    if raster.form == "colour":
        # A colour map has at most 256 entries.
        return Appearance(Look.SOFT if has_few_colours(as_photo(stored), 256) else Look.PHOTO, sketch)
    look = _look_of_greys(values, sketch.greys, stored.is_lossy)
    return Appearance(look, sketch_of(stretched_to_bytes(values)) if look == Look.TWO_VALUED else sketch)
