"""The table of readers. A file's format is told by its content, never by its extension."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.files.refs import STACK, FileRef, read_bytes
from evaluator.inputs.formats import arrays, itk, nifti, pictures, pngs, shapes, stacks, tiffs
from evaluator.inputs.formats.stored import DAMAGED, DECODING_ERRORS, Header, Stored, check_size, unsupported

Result = TypeVar("Result")
LIBRARIES = ("cv2", "PIL", "simplejpeg", "kornia_rs")  # the modules whose version can change a decoded pixel


class Reader(NamedTuple):
    format: str
    signatures: tuple[bytes, ...]  # what its files start with
    read_header: Callable[[bytes], Header]


READERS = (
    Reader("PNG", (b"\x89PNG\r\n\x1a\n",), pngs.read_png),
    Reader("JPEG", (b"\xff\xd8\xff",), pictures.read_jpeg),
    Reader("BMP", (b"BM",), pictures.read_bmp),
    Reader("TIFF", (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), tiffs.read_tiff),
    Reader("WebP", (b"RIFF",), pictures.read_webp),
    Reader("GIF", (b"GIF8",), pictures.read_gif),
    Reader("Netpbm", (b"P1", b"P2", b"P3", b"P4", b"P5", b"P6", b"Pf"), pictures.read_netpbm),
    Reader("NIfTI", nifti.SIGNATURES, nifti.read_nifti),
    Reader("NRRD", itk.NRRD, itk.read_itk),
    Reader("MetaImage", itk.META_IMAGE, itk.read_itk),
    Reader(".npy", (b"\x93NUMPY",), arrays.read_npy),
    Reader(".npz", (b"PK",), arrays.read_npz),
)
FORMAT_NAMES = f"{', '.join(reader.format for reader in READERS[:-1])} or {READERS[-1].format}"


def _reporting_damage(read: Callable[[], Result]) -> Result:
    """As a `contextmanager`, it would tie the error and the file's bytes into a cycle, from Python 3.12 on."""
    try:
        return read()
    except InputError:
        raise
    except NotImplementedError as error:
        raise unsupported(f"in a rare form ({error})") from None
    except DECODING_ERRORS:
        raise InputError(DAMAGED) from None


def _header_of_file(data: bytes) -> Header:
    if not data:
        raise InputError("The file is empty.")
    if data.startswith(b"version https://git-lfs"):
        raise InputError("The file is a Git LFS pointer, not the image. Run `git lfs pull`.")
    reader = next((reader for reader in READERS if data.startswith(reader.signatures)), None)
    if reader is None:
        raise InputError(f"The file is not a {FORMAT_NAMES} image.")
    return _reporting_damage(lambda: reader.read_header(data))


def read_header(data: bytes, is_volume: bool | None = None) -> Header:
    """Return the size, checked against the limit before any pixel is decoded. `is_volume` says what it must be."""
    if data.startswith(STACK):
        header = _reporting_damage(lambda: stacks.read_stack(data, partial(read_image, is_volume=False)))
    elif data.startswith(shapes.SIGNATURE):
        header = shapes.read_shapes(data)
    else:
        header = _header_of_file(data)
    if is_volume:
        header = header.as_volume or header
    if is_volume and header.grid is None:
        raise InputError("It is one picture, and this run's cases are volumes.")
    if is_volume is False and header.grid:
        raise InputError(f"It is a volume of {header.grid.shape[0]:,} slices, and this run's cases are pictures.")
    check_size(header.height, header.width, header.grid)
    return header


def upright_size(header: Header) -> tuple[int, int]:
    """Return the height and the width once the orientation is applied."""
    return (header.width, header.height) if header.orientation > 4 else (header.height, header.width)


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = pixels.swapaxes(0, 1)
    row_step = -1 if orientation in (3, 4, 7, 8) else 1
    column_step = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(pixels[::row_step, ::column_step])


def decode(header: Header) -> Stored:
    """The array as stored, turned upright."""
    stored = _reporting_damage(header.decode)
    if header.orientation not in range(2, 9):
        return stored
    turned = replace(stored, pixels=_upright(stored.pixels, header.orientation))
    if grey := stored.decoders_grey:
        return replace(turned, decoders_grey=lambda: _upright(grey(), header.orientation))
    return turned


def read_image(data: bytes, is_volume: bool | None = None) -> Stored:
    return decode(read_header(data, is_volume))


def same_picture(first: FileRef, second: FileRef) -> bool:
    if first.member and first == second:
        return False  # Two entries of one name in a zip; only the last can be read.
    try:
        data, other_data = read_bytes(first), read_bytes(second)
        if data == other_data:
            return True
        stored, other = read_image(data), read_image(other_data)
    except InputError:
        return False
    return stored.palette is None and other.palette is None and np.array_equal(stored.pixels, other.pixels)
