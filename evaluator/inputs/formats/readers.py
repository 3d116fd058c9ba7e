"""The table of readers. A file's format is told by its content, never by its extension."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats import arrays, pictures
from evaluator.inputs.formats.stored import DAMAGED, DECODING_ERRORS, Header, Stored, check_size

LIBRARIES = ("cv2", "PIL")  # the modules whose version can change a decoded pixel


@dataclass(frozen=True)
class Reader:
    format: str
    signatures: tuple[bytes, ...]  # what its files start with
    read_header: Callable[[bytes], Header]


READERS = (
    Reader("PNG", (b"\x89PNG\r\n\x1a\n",), pictures.read_png),
    Reader("JPEG", (b"\xff\xd8\xff",), pictures.read_jpeg),
    Reader("BMP", (b"BM",), pictures.read_bmp),
    Reader("TIFF", (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), pictures.read_tiff),
    Reader("WebP", (b"RIFF",), pictures.read_webp),
    Reader("GIF", (b"GIF8",), pictures.read_gif),
    Reader(".npy", (b"\x93NUMPY",), arrays.read_npy),
)
FORMAT_NAMES = f"{', '.join(reader.format for reader in READERS[:-1])} or {READERS[-1].format}"


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except DECODING_ERRORS:
        raise InputError(DAMAGED) from None


def read_header(data: bytes) -> Header:
    """The image's size, checked against the limit before any pixel is decoded."""
    if not data:
        raise InputError("The file is empty.")
    if data.startswith(b"version https://git-lfs"):
        raise InputError("The file is a Git LFS pointer, not the image. Run `git lfs pull`.")
    reader = next((reader for reader in READERS if data.startswith(reader.signatures)), None)
    if reader is None:
        raise InputError(f"The file is not a {FORMAT_NAMES} image.")
    with _reporting_damage():
        header = reader.read_header(data)
    check_size(header.height, header.width)
    return header


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = pixels.swapaxes(0, 1)
    row_step = -1 if orientation in (3, 4, 7, 8) else 1
    column_step = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(pixels[::row_step, ::column_step])


def decode(header: Header) -> Stored:
    """The array as stored, turned upright."""
    with _reporting_damage():
        stored = header.decode()
    if header.orientation == 1:
        return stored
    turned = replace(stored, pixels=_upright(stored.pixels, header.orientation))
    if grey := stored.decoders_grey:
        return replace(turned, decoders_grey=lambda: _upright(grey(), header.orientation))
    return turned


def read_image(data: bytes) -> Stored:
    return decode(read_header(data))
