"""Where a volume's voxels lie, and how a volume on the same grid is turned to match another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from evaluator.errors import InputError

_TOLERANCE = 0.1  # in voxels, at the volume's corners
# The patient's directions along the axes of a volume as radiologists see it: slices go up, rows back, columns left.
_AS_SEEN = np.array([[0, 0, 1], [0, -1, 0], [-1, 0, 0]])


class Turn(NamedTuple):
    """Axis i of the result is the axis `order[i]` of the volume, reversed where `is_flipped[i]`."""

    order: tuple[int, ...] = (0, 1, 2)
    is_flipped: tuple[bool, ...] = (False, False, False)

    @classmethod
    def nearest(cls, directions: np.ndarray) -> "Turn":
        """Column j of `directions` is where the volume's axis j points, in the axes of the result."""
        from scipy.optimize import linear_sum_assignment

        _, order = linear_sum_assignment(np.abs(directions) / np.linalg.norm(directions, axis=0), maximize=True)
        return cls(tuple(order.tolist()), tuple((directions[range(3), order] < 0).tolist()))

    def of_sides(self, sides: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(sides[axis] for axis in self.order)

    def of_voxels(self, voxels: np.ndarray) -> np.ndarray:
        swapped = voxels.transpose(*self.order, *range(3, voxels.ndim))
        return np.flip(swapped, tuple(np.flatnonzero(self.is_flipped)))


@dataclass(frozen=True, eq=False)
class Grid:
    shape: tuple[int, ...]  # slices, rows and columns
    spacing: tuple[float, ...] = ()  # in millimetres along those axes; empty if the file states none
    affine: np.ndarray | None = None  # 4 × 4, from such an index to millimetres right, anterior and superior
    is_stack: bool = False  # Its slices are pictures, which may be resized as pictures are.

    def __str__(self) -> str:
        text = " × ".join(map(str, self.shape[::-1])) + " voxels"
        if self.spacing:
            text += f" of {' × '.join(f'{side:.4g}' for side in self.spacing[::-1])} mm"
        if self.affine is not None:
            from nibabel.orientations import aff2axcodes

            letters = "".join(aff2axcodes(self.affine)[::-1])
            text += f", {letters} from ({', '.join(f'{place:.5g}' for place in self.affine[:3, 3])})"
        return text

    @property
    def turn_to_show(self) -> Turn:
        """The turn to the usual anatomical orientation, as far as the file tells it."""
        return Turn() if self.affine is None else Turn.nearest(_AS_SEEN @ self.affine[:3, :3])


def usable_affine(affine: np.ndarray) -> np.ndarray | None:
    return affine if np.isfinite(affine).all() and np.linalg.matrix_rank(affine) == 4 else None


def _turn_by_affines(grid: Grid, target: Grid) -> Turn | None:
    assert grid.affine is not None and target.affine is not None
    to_target = np.linalg.inv(target.affine) @ grid.affine
    turn = Turn.nearest(to_target[:3, :3])
    if turn.of_sides(grid.shape) != target.shape:
        return None
    corners = np.array(list(product(*((0, side - 1) for side in grid.shape))))
    placed = corners @ to_target[:3, :3].T + to_target[:3, 3]
    swapped = corners[:, turn.order]
    expected = np.where(turn.is_flipped, np.subtract(target.shape, 1) - swapped, swapped)
    return turn if np.abs(placed - expected).max() <= _TOLERANCE else None


def turn_by_shapes(grid: Grid, target: Grid) -> Turn | None:
    """A bare array beside a NIfTI file has the file's order of axes if NiBabel gave it, and the reverse if ITK did."""
    may_be_reversed = (grid.affine is None) != (target.affine is None) and not (grid.is_stack or target.is_stack)
    if may_be_reversed and grid.shape == target.shape == target.shape[::-1]:
        raise InputError(
            f"Only one side states its orientation, and {grid} fit in either order of the axes. "
            "Save masks and predictions in one format."
        )
    if grid.shape == target.shape:
        return Turn()
    return Turn((2, 1, 0)) if may_be_reversed and grid.shape == target.shape[::-1] else None


def turn_onto(grid: Grid, target: Grid) -> Turn | None:
    """Return the turn that puts each voxel on the target's, or None if they lie on different grids."""
    if grid.affine is None or target.affine is None:
        return turn_by_shapes(grid, target)
    return _turn_by_affines(grid, target)
