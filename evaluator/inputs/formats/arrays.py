"""Arrays saved by NumPy. Nothing is ever unpickled."""

import io
import math
import zipfile

import cv2
import numpy as np
from numpy.lib import format as npy

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.formats.grids import Grid
from evaluator.inputs.formats.stored import Header, Stored, unsupported
from evaluator.inputs.formats.volumes import fourth_axis, from_array, volume_header
from evaluator.inputs.names import some_of


def image_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """An array's shape without batch and channel axes of length 1."""
    while len(shape) > 2 and 1 in (shape[0], shape[-1]):
        shape = shape[1:] if shape[0] == 1 else shape[:-1]
    return shape


def _largest(scores: np.ndarray) -> Stored:
    if np.isnan(scores.max()):
        raise InputError("The scores hold NaN.")
    return Stored(scores.argmax(axis=0).astype(np.int32), scores=scores)


def with_scores_resized(stored: Stored, shape: tuple[int, ...]) -> Stored:
    """Return the classes whose scores are the largest once those are resized bilinearly, as in a training loop."""
    assert stored.scores is not None
    classes = np.zeros(shape, np.int32)
    largest = np.full(shape, -np.inf, np.float32)
    for label, scores in enumerate(stored.scores):
        resized = cv2.resize(np.nan_to_num(scores.astype(np.float32)), shape[::-1], interpolation=cv2.INTER_LINEAR)
        classes[resized > largest] = label
        np.maximum(largest, resized, out=largest)
    return Stored(classes)


def read_npy(data: bytes) -> Header:
    stream = io.BytesIO(data)
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    stored_shape, is_fortran, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError("The .npy file holds pickled objects, which are never loaded. Save a plain array.")
    shape = image_shape(stored_shape)
    is_colour = len(shape) == 3 and shape[2] in (3, 4) and dtype == np.uint8
    if len(shape) > 3:
        raise fourth_axis(stored_shape)
    if dtype.kind not in "buif" or len(shape) not in (2, 3) or min(shape) < 1:
        raise InputError(f"The array is {dtype} of shape {stored_shape}; a map is numbers of shape (H, W).")

    def decode() -> Stored:
        array = np.load(io.BytesIO(data), allow_pickle=False)
        return Stored(np.ascontiguousarray(array.reshape(shape), dtype.newbyteorder("=")))

    if len(shape) == 2 or is_colour:
        return Header(shape[0], shape[1], decode)

    def decode_volume() -> Stored:
        voxels = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        return from_array(voxels.reshape(stored_shape, order="F" if is_fortran else "C"), Grid(shape))

    volume = volume_header(Grid(shape), decode_volume)
    if dtype.kind != "f":
        return volume
    return Header(shape[1], shape[2], lambda: _largest(decode().pixels), depth=shape[0], as_volume=volume)


def read_npz(data: bytes) -> Header:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if len(entries) != 1 or not entries[0].filename.endswith(".npy"):
            names = some_of([entry.filename.removesuffix(".npy") for entry in entries]) or "nothing"
            raise InputError(f"The file holds {names}. An .npz must hold one array, the map.")
        limits.ENTRY.check(entries[0].file_size, "The array")
        if entries[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise unsupported("an .npz with a compression that NumPy does not write")
        with archive.open(entries[0]) as stream:
            return read_npy(stream.read(entries[0].file_size))


def npy_bytes(array: np.ndarray) -> bytes:
    stream = io.BytesIO()
    np.save(stream, np.ascontiguousarray(array), allow_pickle=False)
    return stream.getvalue()
