"""The evidence of the pixels: what a file looks like, and whether some files resemble others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.layout.detection.series import Series, spread
from evaluator.inputs.pixels.labels import HIGHEST_LABEL, is_flat, numbers_its_objects
from evaluator.inputs.pixels.photos import as_photo, stretched_to_bytes
from evaluator.inputs.pixels.rasters import LABEL_COLOURS, Raster, as_raster, has_few_colours
from evaluator.metrics.resemblance import Likeness, Sketch, compare_sketches, sketch_of

PAIRS = 8
_SPARES = 3  # Blank files say nothing, so up to this many times as many are tried.


class Look(IntEnum):
    """Ordered by how much it looks like a mask."""

    PHOTO = 0  # in colour
    SOFT = 1  # a grey map, a heat map or a grey photo
    STEPPED = 2  # a few greys, or two values with soft edges
    FLAT = 3  # two values, or labels


class Appearance(NamedTuple):
    look: Look | None  # None for a blank image, which says nothing
    sketch: Sketch
    is_all_labelled: bool = False  # It has next to no background, so its sketch shows no object.


def _holds_labels(raster: Raster) -> bool:
    pixels = raster.pixels
    are_indices = raster.form != "float" and (pixels.max() <= 2 * HIGHEST_LABEL or numbers_its_objects(pixels))
    return raster.form in LABEL_COLOURS or are_indices


def _has_crisp_edges(values: np.ndarray) -> bool:
    """JPEG adds noise to both sides of a mask's edge, but hardly any mid grey, as a soft map has there."""
    is_bright = values > 128
    crossings = np.count_nonzero(is_bright[:, 1:] != is_bright[:, :-1])
    return bool(cv2.countNonZero(cv2.inRange(values, np.array(64), np.array(191))) < 0.2 * crossings)


def _look_of_greys(values: np.ndarray, greys: int, is_lossy: bool) -> Look | None:
    if greys == 1:
        return None
    if greys == 2 or (is_lossy and _has_crisp_edges(values)):
        return Look.FLAT
    step = max(1, max(values.shape) // 256)
    sample = stretched_to_bytes(values[::step, ::step])
    at_the_ends = np.mean((sample < 16) | (sample > 239))
    return Look.STEPPED if at_the_ends >= 0.8 or greys <= 16 else Look.SOFT


def _of_volume(stored: Stored, grid: Grid) -> Appearance:
    """Its sketch is its shadow along the slices, as they are shown."""
    voxels = grid.turn_to_show.of_voxels(stored.voxels)
    some = stored.pixels[:: max(stored.pixels.size // 2_000_000, 1)]
    low, high = float(stored.pixels.min()), float(stored.pixels.max())
    if low >= 0 and some.dtype.kind != "f" and is_flat(some):
        shadow = (voxels.max(axis=0) > 0) * np.uint8(255)
        return Appearance(Look.FLAT, sketch_of(shadow), is_all_labelled=bool(shadow.mean() > 0.75 * 255))
    is_map = low >= 0 and high <= (1 if some.dtype.kind == "f" else 255)
    look = None if low == high else Look.FLAT if high == 1 and some.dtype.kind != "f" else Look.SOFT
    return Appearance(look if is_map else Look.PHOTO, sketch_of(stretched_to_bytes(voxels.max(axis=0))))


def _appearance(file: FileRef) -> Appearance:
    stored = replace(read_image(read_bytes(file)), scores=None)  # Scores look like their labels.
    if stored.grid and not stored.grid.is_stack:
        return _of_volume(stored, stored.grid)
    raster = as_raster(stored)
    if raster.form == "colour":
        colours = as_photo(stored)
        if has_few_colours(colours):
            return Appearance(Look.FLAT, sketch_of(raster.pixels), is_all_labelled=True)
        # A colour map has at most 256 entries.
        return Appearance(Look.SOFT if has_few_colours(colours, 256) else Look.PHOTO, sketch_of(raster.pixels))
    if _holds_labels(raster):
        is_labelled = raster.pixels != 0
        look = Look.FLAT if is_labelled.any() else None
        return Appearance(look, sketch_of(is_labelled * np.uint8(255)), bool(is_labelled.mean() > 0.75))
    values = raster.pixels if raster.pixels.dtype == np.uint8 else stretched_to_bytes(raster.pixels)
    sketch = sketch_of(values)
    look = _look_of_greys(values, sketch.greys, stored.is_lossy)
    return Appearance(look, sketch_of(stretched_to_bytes(values)) if look == Look.FLAT else sketch)


def look_at(file: FileRef) -> Appearance | None:
    """Return None for a file that cannot be read, or not in the memory that there is. Scoring reports it."""
    try:
        return _appearance(file)
    except (InputError, MemoryError, cv2.error):
        return None


class Pixels:
    """A few files of each series, each read once."""

    def __init__(self, look_at: Callable[[FileRef], Appearance | None] = look_at) -> None:
        self._look_at = cache(look_at)

    def _telling(self, file: FileRef) -> Appearance | None:
        appearance = self._look_at(file)
        return appearance if appearance and appearance.look is not None else None

    def look(self, series: Series, wanted: int = 3) -> Look | None:
        """Return the middle look of the first files that have one."""
        appearances = filter(None, map(self._telling, islice(series.files.values(), wanted + 5)))
        looks = sorted(look for look, _, _ in islice(appearances, wanted) if look is not None)
        return looks[len(looks) // 2] if looks else None

    def likeness(self, pairs: Sequence[tuple[FileRef, FileRef]]) -> Likeness:
        """`pairs` are of a map and its mask."""
        tried = dict.fromkeys([*spread(pairs, PAIRS), *spread(pairs, PAIRS * _SPARES)])
        sketches = []
        for file, mask in islice((pair for pair in tried if self._telling(pair[1])), PAIRS):
            of_map, of_mask = self._look_at(file), self._look_at(mask)
            if of_map and of_mask and not (of_map.is_all_labelled or of_mask.is_all_labelled):
                sketches.append((of_map.sketch, of_mask.sketch))
        return compare_sketches(sketches)

    def show_one_region(self, series: Series) -> bool:
        """Return True if the files all show much the same large region, as fields of view do."""
        likeness = self.between(series, series)
        return likeness.pairs >= 3 and likeness.are_masks_still and likeness.coverage > 0.4

    def between(self, maps: Series, masks: Series) -> Likeness:
        """Compare the files that have the same names."""
        return self.likeness([(file, masks.by_key[key]) for key, file in maps.by_key.items() if key in masks.by_key])
