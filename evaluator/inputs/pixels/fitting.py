"""Putting a volume on its mask's grid. It is turned, but never resampled."""

from dataclasses import replace

import numpy as np

from evaluator.advice import Message, Use
from evaluator.errors import InputError
from evaluator.inputs.formats.grids import Grid, turn_by_shapes, turn_onto
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.sizes import resized
from evaluator.options import Settings


def _resized_slices(stored: Stored, grid: Grid, resize: str) -> np.ndarray:
    pixels = stored.voxels.view(np.uint8) * np.uint8(255) if stored.pixels.dtype == np.bool_ else stored.voxels
    settings = Settings(resize=resize if stored.palette is None else "nearest")
    return np.stack([resized(picture, grid.shape[1:], settings) for picture in pixels])


def on_grid(stored: Stored, grid: Grid | None, resize: str = "none", trusts_shapes: bool = False) -> Stored:
    """`resize` is for slices that were saved as pictures. With `trusts_shapes`, an equal shape is the same grid."""
    own = stored.grid
    if grid is None or own is None:
        return stored
    if turn := turn_onto(own, grid) or (trusts_shapes and turn_by_shapes(own, grid)):
        voxels = turn.of_voxels(stored.voxels)
    elif own.is_stack and own.shape[0] == grid.shape[0] and resize != "none":
        voxels = _resized_slices(stored, grid, resize)
    else:
        remedy = Message("If only its header is wrong, give ", Use("trust_shapes"), ".")
        raise InputError(
            f"It lies on another grid than its mask: {own}, against {grid}. ",
            remedy if own.shape == grid.shape else "Resample it to the mask's.",
        )
    return replace(stored, pixels=np.ascontiguousarray(voxels).reshape(-1, *voxels.shape[2:]), grid=grid)
