"""NRRD and MetaImage, through SimpleITK, which reads only from files."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats.grids import Grid, usable_affine
from evaluator.inputs.formats.stored import Header, Stored
from evaluator.inputs.formats.volumes import check_numbers, fourth_axis, from_array, spacing_of, volume_header

NRRD = (b"NRRD000",)
META_IMAGE = (b"ObjectType", b"NDims")
_DETACHED = re.compile(rb"^(data ?file *:|ElementDataFile *= *+(?!LOCAL\s))", re.IGNORECASE | re.MULTILINE)
_TO_RAS = np.diag([-1.0, -1, 1, 1])  # ITK's axes point left, back and up.


def _read(data: bytes, step: Callable[[Any], Any]) -> Any:
    try:
        import SimpleITK
    except ImportError:
        raise InputError("NRRD and MetaImage need an extra. In Maskboard's clone, run: pip install '.[itk]'") from None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("volume.nrrd" if data.startswith(NRRD) else "volume.mha")
        path.write_bytes(data)
        reader = SimpleITK.ImageFileReader()
        reader.SetFileName(str(path))
        reader.ReadImageInformation()
        return step(reader)


def _grid(reader: Any) -> Grid:
    size = reader.GetSize()
    if reader.GetNumberOfComponents() > 1 or len(size) > 3:
        raise fourth_axis((*size, reader.GetNumberOfComponents()) if len(size) < 4 else size)
    axes = len(size)
    affine = np.eye(4)
    affine[:axes, :axes] = np.reshape(reader.GetDirection(), (axes, axes)) * reader.GetSpacing()
    affine[:axes, 3] = reader.GetOrigin()
    spacing = spacing_of((*reader.GetSpacing(), 1)[:3][::-1])
    return Grid((*size, 1)[:3][::-1], spacing, usable_affine((_TO_RAS @ affine)[:, [2, 1, 0, 3]]))


def read_itk(data: bytes) -> Header:
    # Such a header could name any file on this machine.
    if _DETACHED.search(data):
        raise InputError("Its voxels lie in another file. Save it as one .nrrd or .mha file.")
    grid = _read(data, _grid)

    def voxels(reader: Any) -> Stored:
        import SimpleITK

        image = reader.Execute()
        values = SimpleITK.GetArrayViewFromImage(image)
        check_numbers(values.dtype)
        return from_array(values, grid)

    return volume_header(grid, lambda: _read(data, voxels))
