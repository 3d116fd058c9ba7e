"""What the readers of volumes share. A volume is held as one tall image, with its slices below each other."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.stored import Header, Stored

_SLAB_VOXELS = 4_000_000


def slab_bounds(shape: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yield ranges of slices that are small enough to be held as 64-bit floats."""
    step = max(_SLAB_VOXELS // (shape[1] * shape[2]), 1)
    return ((first, min(first + step, shape[0])) for first in range(0, shape[0], step))


def _narrowest_type(slab: np.ndarray) -> np.dtype:
    """Labels are often stored as floats or as 64-bit integers. 16 unsigned bits may be a soft map's, and stay."""
    if slab.dtype.kind in "bu" and slab.itemsize <= 2:
        return np.dtype(f"u{slab.itemsize}")
    low, high = slab.min(), slab.max()
    if not -(2**31) < low <= high < 2**31:  # which holds for NaN too
        return np.dtype(np.float32)
    fitting = (np.uint8, np.int16, np.uint16, np.int32)
    whole = np.dtype(next(kind for kind in fitting if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max))
    return whole if slab.dtype.kind != "f" or np.array_equal(slab.astype(whole), slab) else np.dtype(np.float32)


def gathered(slabs: Iterable[np.ndarray], grid: Grid) -> Stored:
    """Join the slabs in the narrowest type that holds their values."""
    voxels = np.empty(grid.shape, np.uint8)
    done = 0
    for slab in slabs:
        kind = np.promote_types(voxels.dtype, _narrowest_type(slab))
        kind = np.dtype(np.float32) if kind.kind == "f" else kind
        if kind != voxels.dtype:
            voxels, before = np.empty(grid.shape, kind), voxels
            voxels[:done] = before[:done]
        voxels[done : done + len(slab)] = slab
        done += len(slab)
    return Stored(voxels.reshape(-1, grid.shape[2]), grid=grid)


def from_array(voxels: np.ndarray, grid: Grid) -> Stored:
    voxels = voxels.reshape(grid.shape)
    return gathered((voxels[first:last] for first, last in slab_bounds(grid.shape)), grid)


def volume_header(grid: Grid, decode: Callable[[], Stored]) -> Header:
    slices, rows, columns = grid.shape
    return Header(slices * rows, columns, decode, grid=grid)


def fourth_axis(shape: Sequence[int]) -> InputError:
    return InputError(
        f"It has the shape {tuple(shape)}, and a volume has three axes. "
        "Save one label for each voxel, and each time point or channel as a file of its own."
    )


def check_numbers(kind: np.dtype) -> None:
    if kind.kind not in "buif":
        raise InputError(f"Its voxels are of the type {kind}; a volume holds plain numbers.")


def spacing_of(sides: Iterable[float], millimetres: float = 1) -> tuple[float, ...]:
    """Return nothing for sides that cannot be meant, such as 0."""
    spacing = tuple(abs(float(side)) * millimetres for side in sides)
    return spacing if all(0 < side < math.inf for side in spacing) else ()
