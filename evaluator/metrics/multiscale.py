"""Multi-scale IoU (Ahmadzadeh et al., ICIP 2021), at every threshold in one pass.

A pixel carries a 256-bit set, the thresholds at which it is on. Sobel's sums are added bit by
bit on those sets, which gives the thresholds at which the pixel is an edge; a grid cell is the
union of its pixels. Grids are anchored at the bottom right corner, so maps are flipped first.
"""

import numpy as np

from evaluator.metrics.jit import helper, kernel, plain
from evaluator.metrics.mask import Mask, per_mask

SCALES = 10  # cells of 1, 2, 4, ... 512 pixels

# Row v + 1 holds the thresholds 0..v. Row 0 is for the padding, which is never on.
_ON = np.packbits(np.tri(257, 256, -1, np.uint8), axis=1, bitorder="little").view("<u8")


@helper
def _sums_differ(a: int, b: int, c: int, d: int, e: int, f: int) -> int:
    """The bits where a + 2b + c differs from d + 2e + f."""
    return (a ^ c ^ d ^ f) | (b ^ (a & c) ^ e ^ (d & f)) | ((a & b & c) ^ (d & e & f))


@helper
def _count_bits(bits: int, word: int, hits: np.ndarray) -> None:
    if bits:
        for bit in range(64):
            hits[64 * word + bit] += np.int64((np.uint64(bits) >> np.uint64(bit)) & np.uint64(1))


@kernel
def _pixel_pass(rows: np.ndarray, on: np.ndarray, wanted: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """Count the edges on `wanted` pixels per threshold, and return the edge sets of the 2×2 cells."""
    height, width = wanted.shape
    cells = np.zeros(((height + 1) // 2, (width + 1) // 2, 4), np.uint64)
    for y in range(height):
        for x in range(width):
            nw, n, ne = rows[y, x], rows[y, x + 1], rows[y, x + 2]
            w, e = rows[y + 1, x], rows[y + 1, x + 2]
            sw, s, se = rows[y + 2, x], rows[y + 2, x + 1], rows[y + 2, x + 2]
            lowest, highest = min(nw, n, ne, w, e, sw, s, se), max(nw, n, ne, w, e, sw, s, se)
            if lowest == highest:
                continue
            for word in range(lowest // 64, (highest - 1) // 64 + 1):
                a, b, c, d = on[nw, word], on[ne, word], on[sw, word], on[se, word]
                edge = _sums_differ(a, on[n, word], b, c, on[s, word], d)
                edge |= _sums_differ(a, on[w, word], c, b, on[e, word], d)
                cells[y // 2, x // 2, word] |= edge
                if wanted[y, x]:
                    _count_bits(edge, word, hits)
    return cells


@kernel
def _cell_pass(cells: np.ndarray, wanted: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """As `_pixel_pass`, one scale up."""
    height, width = wanted.shape
    coarser = np.zeros(((height + 1) // 2, (width + 1) // 2, 4), np.uint64)
    for y in range(height):
        for x in range(width):
            for word in range(4):
                coarser[y // 2, x // 2, word] |= cells[y, x, word]
                if wanted[y, x]:
                    _count_bits(cells[y, x, word], word, hits)
    return coarser


@per_mask
def _mask_edges(mask: Mask) -> list[np.ndarray]:
    padded = np.pad(mask.bytes[::-1, ::-1].astype(np.int8), 1)
    down, across = padded[2:] - padded[:-2], padded[:, 2:] - padded[:, :-2]
    vertical = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    horizontal = across[:-2] + 2 * across[1:-1] + across[2:]
    grids = [(vertical | horizontal) != 0]
    while len(grids) < SCALES:
        grid = np.pad(grids[-1], [(0, side % 2) for side in grids[-1].shape])
        grids.append(grid[::2, ::2] | grid[1::2, ::2] | grid[::2, 1::2] | grid[1::2, 1::2])
    return [plain(grid) for grid in grids]


def multiscale_curve(levels: np.ndarray, mask: Mask, scales: int = SCALES) -> np.ndarray:
    """The score at `level >= t` for t = 0..256, over `scales` cell sizes between 1 and 512."""
    grids = _mask_edges(mask)
    hits = np.zeros((SCALES, 257), np.int64)
    rows_of_on = np.pad(levels[::-1, ::-1].astype(np.int16) + 1, 1)
    cells = _pixel_pass(plain(rows_of_on), _ON, grids[0], hits[0])
    for scale in range(1, SCALES):
        cells = _cell_pass(cells, grids[scale], hits[scale])
    ratios = (hits + 1) / np.array([[np.count_nonzero(grid) + 1] for grid in grids])
    chosen = ratios[np.linspace(0, SCALES - 1, scales, dtype=int)]
    trapezoids = (chosen[1:] + chosen[:-1]) / 2
    return trapezoids.sum(axis=0) / (scales - 1)


def multiscale_iou(binary: np.ndarray, mask: Mask, scales: int = SCALES) -> float:
    return float(multiscale_curve(binary.view(np.uint8), mask, scales)[1])
