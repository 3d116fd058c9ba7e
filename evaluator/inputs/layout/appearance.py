"""What a file looks like, for layout detection where names do not tell."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.pixels.photos import as_photo
from evaluator.inputs.pixels.rasters import as_raster, has_few_colours


class Look(IntEnum):
    """Ordered by how much it looks like a mask."""

    PHOTO = 0
    SOFT = 1  # a grey map or a heat map
    STEPPED = 2  # a few greys, or two values with wide soft edges
    NEARLY_TWO_VALUED = 3
    TWO_VALUED = 4  # or small labels


Peek = Callable[[FileRef], Look | None]


def look_at(file: FileRef) -> Look | None:
    """None for a file that is blank or unreadable, and so says nothing."""
    try:
        stored = read_image(read_bytes(file))
        raster = as_raster(stored)
        if raster.form == "colour":
            # A colour map has at most 256 entries.
            return Look.SOFT if has_few_colours(as_photo(stored), 256) else Look.PHOTO
    except InputError:
        return None
    step = max(1, max(raster.pixels.shape) // 256)
    values = raster.pixels[::step, ::step].astype(np.float64)
    low, high = values.min(), values.max()
    if not -np.inf < low < high < np.inf:
        return None
    distinct = len(np.unique(values))
    if distinct == 2 or raster.form in ("palette", "flat") or (raster.form == "grey" and high <= 20):
        return Look.TWO_VALUED
    at_the_ends = np.mean(np.minimum(values - low, high - values) <= (high - low) / 16)
    if at_the_ends >= 0.97:
        return Look.NEARLY_TWO_VALUED
    return Look.STEPPED if at_the_ends >= 0.8 or distinct <= 16 else Look.SOFT
