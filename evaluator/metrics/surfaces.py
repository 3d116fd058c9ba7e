"""The surfaces of many structures in two or three dimensions, and the distances between two of them.

One pass finds each block of 2 × 2 × 2 voxels that a structure fills only in part. Its *code* has a bit for each voxel
that is inside. All later work is on those blocks, and so grows with the surfaces and not with the volume.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from evaluator.metrics.jit import kernel, plain

_ID_SHIFT, _BLOCK_SHIFT = 44, 8  # A key has the structure's id, the block's index and the code.
_FULL = 255
# The bit of the voxel at (z, y, x) in a block is 4z + 2y + x. These are a corner and its three neighbours.
_FIRST_CORNER, _BESIDE_FIRST = 0b00000001, 0b00010110
_LAST_CORNER, _BESIDE_LAST = 0b10000000, 0b01101000


@kernel
def _block_keys(ids: np.ndarray, is_lit: np.ndarray) -> np.ndarray:
    """Block (z, y, x) ends at that voxel. A single slice is its own neighbour, so it has only an outline."""
    depth, height, width = ids.shape
    keys = []
    rows = np.zeros((4, width + 2), np.int32)
    corners = np.empty(8, np.int32)
    for z in range(depth + 1 if depth > 1 else 1):
        for y in range(height + 1):
            sources = [(z - 1 + row // 2 if depth > 1 else 0, y - 1 + row % 2) for row in range(4)]
            are_lit = [0 <= at < depth and 0 <= down < height and is_lit[at, down] for at, down in sources]
            if not (are_lit[0] or are_lit[1] or are_lit[2] or are_lit[3]):
                continue
            for row in range(4):
                for x in range(width):
                    rows[row, x + 1] = ids[sources[row][0], sources[row][1], x] if are_lit[row] else 0
            for x in range(width + 1):
                differences = 0
                for corner in range(8):
                    corners[corner] = rows[corner // 2, x + corner % 2]
                    differences |= corners[corner] ^ corners[0]
                if not differences:
                    continue
                block = (z * (height + 1) + y) * (width + 1) + x
                for corner in range(8):
                    code = 0
                    for other in range(8):
                        code |= (corners[other] == corners[corner]) << other
                    is_first_of_its_id = code % (1 << corner) == 0
                    if corners[corner] and is_first_of_its_id:
                        keys.append(np.int64(corners[corner]) << _ID_SHIFT | block << _BLOCK_SHIFT | code)
    return np.array(keys, np.int64)


@cache
def _triangle_normals() -> np.ndarray:
    """Return the triangles of marching cubes for each code, as normals whose lengths are their areas."""
    from skimage.measure import marching_cubes

    normals = np.zeros((256, 5, 3))
    for code in range(1, _FULL):
        inside = (code >> np.arange(8) & 1).reshape(2, 2, 2)
        # As in DeepMind's surface-distance, a code and its complement have one surface.
        fewer = 1 - inside if inside.sum() > 4 else inside
        vertices, faces, _, _ = marching_cubes(fewer.astype(np.float32), 0.5, method="lorensen")
        first, second, third = vertices[faces].astype(np.float64).transpose(1, 0, 2)
        normals[code, : len(faces)] = np.cross(second - first, third - first) / 2
    return normals


class _Points:
    """Places on a grid, as indices."""

    def __init__(self, indices: np.ndarray, spacing: np.ndarray) -> None:
        from scipy.spatial import KDTree

        self._indices = indices
        self._spacing = spacing
        self._tree = KDTree(indices * spacing, balanced_tree=False, compact_nodes=False)

    def distances_to(self, other: "_Points", reach: float = np.inf) -> np.ndarray:
        """Return each point's distance to the nearest of the others; well beyond `reach` it may be infinite."""
        _, nearest = other._tree.query(self._tree.data, distance_upper_bound=1.01 * reach + 1e-9)
        is_found = nearest < len(other._indices)
        # From whole steps, so that a distance which equals a tolerance does not depend on where it lies.
        steps = self._indices[is_found] - other._indices[nearest[is_found]]
        distances = np.full(len(nearest), np.inf)
        distances[is_found] = np.sqrt(np.square(steps * self._spacing).sum(axis=1))
        return distances


@dataclass(frozen=True)
class Surface:
    """One structure's surface. It keeps what it computes, so that all methods share the work on a mask."""

    blocks: np.ndarray  # ascending indices
    codes: np.ndarray
    shape: tuple[int, ...]  # of the voxels; a plane is one slice
    spacing: np.ndarray

    @cached_property
    def _places(self) -> np.ndarray:
        return np.column_stack(np.unravel_index(self.blocks, np.add(self.shape, 1)))

    @cached_property
    def border_voxels(self) -> np.ndarray:
        """The indices of those that have a face outside, which is MedPy's border."""
        is_last = (self.codes & _LAST_CORNER > 0) & (self.codes & _BESIDE_LAST != _BESIDE_LAST)
        is_first = (self.codes & _FIRST_CORNER > 0) & (self.codes & _BESIDE_FIRST != _BESIDE_FIRST)
        firsts = np.maximum(self._places[is_first] - 1, 0)
        flat = np.ravel_multi_index(tuple(np.concatenate([self._places[is_last], firsts]).T), self.shape)
        return np.column_stack(np.unravel_index(np.unique(flat), self.shape))

    @cached_property
    def border(self) -> _Points:
        return _Points(self.border_voxels, self.spacing)

    @cached_property
    def elements(self) -> _Points:
        return _Points(self._places, self.spacing)

    @cached_property
    def areas(self) -> np.ndarray:
        """Of the surface elements. On a plane they are proportional to the outline's lengths."""
        scaled = _triangle_normals() * self.spacing.prod() / self.spacing
        return np.linalg.norm(scaled, axis=2).sum(axis=1)[self.codes]

    @property
    def diagonal(self) -> float:
        extent = self.shape * self.spacing
        return float(np.linalg.norm(extent if self.shape[0] > 1 else extent[1:]))


class Surfaces:
    """Those of every id but 0 in a plane or a volume. Without a spacing, lengths are in voxels."""

    def __init__(self, ids: np.ndarray, spacing: Sequence[float] = ()) -> None:
        sides = [1] * (3 - ids.ndim) + list(ids.shape)
        steps = [1.0] * (3 - len(spacing)) + list(spacing)
        # A volume that is one voxel thick is a plane, whichever axis that is along.
        axes = sorted(range(3), key=lambda axis: sides[axis] > 1)
        self._shape = tuple(sides[axis] for axis in axes)
        self._spacing = np.array([steps[axis] for axis in axes])
        voxels = plain(ids).reshape(self._shape)
        self._keys = np.sort(_block_keys(voxels, voxels.max(axis=2) > 0))
        self._found: dict[tuple[int, ...], Surface] = {}

    def _keys_of(self, own_id: int) -> np.ndarray:
        start, stop = self._keys.searchsorted([own_id << _ID_SHIFT, own_id + 1 << _ID_SHIFT])
        return self._keys[start:stop] - (own_id << _ID_SHIFT)

    def of(self, ids: Iterable[int]) -> Surface:
        """Return the surface of what these ids fill together."""
        ids = tuple(ids)
        if ids not in self._found:
            keys = np.sort(np.concatenate([self._keys[:0], *map(self._keys_of, ids)]))
            blocks, starts = np.unique(keys >> _BLOCK_SHIFT, return_index=True)
            codes = np.bitwise_or.reduceat(keys & _FULL, starts)
            self._found[ids] = Surface(blocks[codes != _FULL], codes[codes != _FULL], self._shape, self._spacing)
        return self._found[ids]


def border_distances(predicted: Surface, actual: Surface) -> dict[str, float]:
    """Return MedPy's distances. `hd95` and `assd` pool the two directions."""
    keys = ("hd95", "assd", "hd", "hd95_max")
    if not len(actual.blocks):
        return dict.fromkeys(keys, np.nan)
    if not len(predicted.blocks):
        return dict.fromkeys(keys, actual.diagonal)  # Predicting nothing must never help.
    directions = predicted.border.distances_to(actual.border), actual.border.distances_to(predicted.border)
    gaps = np.concatenate(directions)
    larger_percentile = max(np.percentile(one_way, 95) for one_way in directions)
    return dict(zip(keys, (np.percentile(gaps, 95), gaps.mean(), gaps.max(), larger_percentile), strict=True))


def surface_overlap(predicted: Surface, actual: Surface, tolerance: float) -> float:
    """Return surface Dice: the share of both surfaces' area that lies within `tolerance` of the other surface."""
    if not len(actual.blocks):
        return np.nan
    if not len(predicted.blocks):
        return 0.0
    near = sum(
        own.areas[own.elements.distances_to(other.elements, tolerance) <= tolerance].sum()
        for own, other in ((predicted, actual), (actual, predicted))
    )
    return float(near / (predicted.areas.sum() + actual.areas.sum()))


def farthest_voxel(first: Surface, second: Surface) -> np.ndarray:
    """Return the index of the border voxel that lies farthest from the other border. Both must have one."""
    voxels = np.concatenate([first.border_voxels, second.border_voxels])
    distances = np.concatenate([first.border.distances_to(second.border), second.border.distances_to(first.border)])
    return voxels[distances.argmax()]
