"""NIfTI 1 and 2, through NiBabel. The axes are reversed, so that the slices come first."""

import gzip
import io
import math
from typing import IO, Any

from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import npy_bytes
from evaluator.inputs.formats.grids import Grid, usable_affine
from evaluator.inputs.formats.stored import DAMAGED, Header, Stored
from evaluator.inputs.formats.volumes import (
    check_numbers,
    fourth_axis,
    gathered,
    slab_bounds,
    spacing_of,
    volume_header,
)

GZIP = b"\x1f\x8b"
_HEADER_SIZES = (348, 540)  # of the two versions; a file starts with that number
SIGNATURES = (GZIP, *(size.to_bytes(4, order) for size in _HEADER_SIZES for order in ("little", "big")))
_MILLIMETRES = {"meter": 1000, "micron": 0.001}


def _opened(data: bytes) -> tuple[Any, IO[bytes]]:
    import nibabel

    stream: Any = gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(GZIP) else io.BytesIO(data)
    start = stream.read(4)
    if start not in SIGNATURES[1:]:
        raise InputError("The file is compressed with gzip, but holds no NIfTI volume.")
    stream.seek(0)
    kind = nibabel.Nifti1Image if start in SIGNATURES[1:3] else nibabel.Nifti2Image
    try:
        return kind.from_stream(stream), stream
    except (nibabel.spatialimages.HeaderDataError, nibabel.wrapstruct.WrapStructError):
        raise InputError(DAMAGED) from None


def _grid(image: Any) -> Grid:
    header = image.header
    sides = (*image.shape, 1, 1)[:3]
    if math.prod(image.shape[3:]) != 1:
        raise fourth_axis(image.shape)
    if min(sides) < 1:
        raise InputError(DAMAGED)
    millimetres = _MILLIMETRES.get(header.get_xyzt_units()[0], 1)
    spacing = spacing_of((*header.get_zooms(), 1, 1)[:3][::-1], millimetres)
    affine = image.affine[:, [2, 1, 0, 3]] * [[millimetres], [millimetres], [millimetres], [1]]
    is_oriented = header["sform_code"] or header["qform_code"]
    return Grid(sides[::-1], spacing, usable_affine(affine) if is_oriented else None)


def read_nifti(data: bytes) -> Header:
    image, stream = _opened(data)
    check_numbers(image.get_data_dtype())
    grid = _grid(image)

    def decode() -> Stored:
        voxels = image.dataobj.reshape(grid.shape[::-1])
        stored = gathered((voxels[..., first:last].T for first, last in slab_bounds(grid.shape)), grid)
        stream.read(1)  # Only at its end does gzip check what it has read.
        return stored

    return volume_header(grid, decode)


def bare_nifti(stored: Stored) -> bytes:
    """Return a file with nothing but a volume's voxels and its grid, or as a plain array if it has no orientation."""
    import nibabel

    assert stored.grid is not None
    if stored.grid.affine is None:
        return npy_bytes(stored.voxels)
    image = nibabel.Nifti1Image(stored.voxels.T, stored.grid.affine[:, [2, 1, 0, 3]])
    return gzip.compress(image.to_bytes(), 1)
