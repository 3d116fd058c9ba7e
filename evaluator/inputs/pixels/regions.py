"""Reading a region of interest."""

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.pixels.fitting import on_grid
from evaluator.inputs.pixels.rasters import as_raster


def read_region(data: bytes, mask_shape: tuple[int, ...], grid: Grid | None = None) -> np.ndarray:
    """Where pixels count: above 128, or in an image that never exceeds that, above 0."""
    raster = as_raster(on_grid(read_image(data, is_volume=grid is not None), grid))
    pixels = raster.pixels
    if raster.form == "colour":
        raise InputError("It is a colour picture, not a mask.")
    if pixels.shape != mask_shape:
        raise InputError(
            f"It is {pixels.shape[1]} × {pixels.shape[0]}, and the mask {mask_shape[1]} × {mask_shape[0]}."
        )
    return pixels > (0.5 if raster.form == "float" else 128 if pixels.max() > 128 else 0)
