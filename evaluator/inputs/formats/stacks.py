"""Pictures that are the slices of one volume."""

from collections.abc import Callable

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import slices_in
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.stored import Header, Stored
from evaluator.inputs.formats.volumes import volume_header


def _form(stored: Stored) -> object:
    return stored.pixels.shape[2:], stored.pixels.dtype, None if stored.palette is None else stored.palette.tobytes()


def _as_colours(stored: Stored) -> Stored:
    """Programs save a blank slice in a plainer form than the others."""
    if stored.pixels.itemsize > 1:
        raise InputError("Its slices differ in their bit depth.")
    pixels = stored.pixels * np.uint8(255) if stored.pixels.dtype == np.bool_ else stored.pixels
    channels = np.atleast_3d(pixels if stored.palette is None else stored.palette[pixels])
    return Stored(channels[..., :3] if channels.shape[2] > 2 else channels[..., [0, 0, 0]], is_lossy=stored.is_lossy)


def read_stack(data: bytes, read_slice: Callable[[bytes], Stored]) -> Header:
    files = slices_in(data)
    height, width = read_slice(files[0]).pixels.shape[:2]
    grid = Grid((len(files), height, width), is_stack=True)

    def decode() -> Stored:
        slices = []
        for number, file in enumerate(files, 1):
            try:
                slices.append(read_slice(file))
            except InputError as error:
                raise InputError(f"Slice {number} of {len(files)}: ", error.message) from None
            if slices[-1].pixels.shape[:2] != (height, width):
                raise InputError(f"Slice {number} of {len(files)} has another size than the first.")
        if len(set(map(_form, slices))) > 1:
            slices = list(map(_as_colours, slices))
        pixels = np.concatenate([stored.pixels for stored in slices])
        return Stored(pixels, slices[0].palette, any(stored.is_lossy for stored in slices), grid=grid)

    return volume_header(grid, decode)
