"""PNGs. The commonest, of one byte or bit a pixel, go to kornia-rs, which is two or three times as fast as OpenCV."""

import struct
import zlib
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import NamedTuple

import cv2
import kornia_rs
import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile
from PIL.PngImagePlugin import PngImageFile

from evaluator.errors import InputError
from evaluator.inputs.formats.pictures import decode_picture, open_with, orientation_of, with_opencv
from evaluator.inputs.formats.stored import DECODING_ERRORS, Header, Stored, check_size

_PNG_DEPTH = 24  # where a PNG states its bits a sample
_PNG_INTERLACE = 28
_FIRST_CHUNK = slice(12, 33)  # IHDR, from its tag to its checksum
_NO_PIXELS = b"\0\0\0\0IDAT"
_LONGEST_KEPT_HEADER = 16_384
_AMONG_THREADS = ContextVar("among_threads", default=False)


def _png_palette(image: ImageFile) -> np.ndarray | None:
    """The colour of each index, from the header alone."""
    if image.palette is None:
        return None
    swatches = Image.frombytes("P", (256, 1), bytes(range(256)))
    swatches.putpalette(bytes(image.palette.palette).ljust(768, b"\0"))
    swatches.info = {key: value for key, value in image.info.items() if key == "transparency"}
    return np.asarray(swatches.convert("RGBA"))[0]


class _PlainPng(NamedTuple):
    """The header of a PNG with one byte for each pixel, a grey or an index, or with one bit."""

    shape: tuple[int, int]
    orientation: int
    palette: np.ndarray | None
    is_binary: bool


@lru_cache(maxsize=16)
def _as_plain_png(before_pixels: bytes) -> _PlainPng | None:
    """A mask and its maps, or a clip's frames, mostly start with the same bytes, and so are parsed once."""
    try:
        image = open_with(PngImageFile, before_pixels + _NO_PIXELS)
    except (InputError, *DECODING_ERRORS):
        return None
    if image.mode != "P" and "transparency" in image.info:
        return None
    has_bytes = image.mode in ("P", "L") and before_pixels[_PNG_DEPTH] == 8
    is_binary = image.mode == "1" and not before_pixels[_PNG_INTERLACE]
    if not (has_bytes or is_binary):
        return None
    return _PlainPng((image.height, image.width), orientation_of(image), _png_palette(image), is_binary)


def decode_without_gil() -> None:
    """On this thread from now on. kornia-rs holds the GIL, which among busy threads costs more than its speed saves."""
    _AMONG_THREADS.set(True)


def _bytes_of(data: bytes, shape: tuple[int, int]) -> np.ndarray:
    return kornia_rs.io.decode_image_png_u8(data, shape, "mono")[..., 0]


def _bits_of(data: bytes, shape: tuple[int, int]) -> np.ndarray:
    """kornia-rs takes only bytes. PNG filters whole bytes, so rows of bits are those of a narrower 8-bit image."""
    height, width = shape
    narrow = -(-width // 8)
    chunk = struct.pack(">4sIIB4x", b"IHDR", narrow, height, 8)
    restated = data[: _FIRST_CHUNK.start] + chunk + zlib.crc32(chunk).to_bytes(4) + data[_FIRST_CHUNK.stop :]
    return np.unpackbits(_bytes_of(restated, (height, narrow)), axis=1, count=width).view(np.bool_)


def _decode_plain_png(header: _PlainPng, data: bytes) -> Stored:
    if header.palette is None and not header.is_binary and _AMONG_THREADS.get():
        return Stored(with_opencv(data))
    try:
        pixels = (_bits_of if header.is_binary else _bytes_of)(data, header.shape)
    except Exception:  # It raises nothing narrower. The others tell harmless faults from damage.
        return decode_picture(open_with(PngImageFile, data), data, has_own_grey=True)
    if header.palette is None:
        return Stored(pixels)
    return Stored(pixels, header.palette, decoders_grey=partial(with_opencv, data, cv2.IMREAD_GRAYSCALE))


def read_png(data: bytes) -> Header:
    has_exif = b"eXIf" in data
    first_pixels = data.find(b"IDAT", 0, _LONGEST_KEPT_HEADER) - 4  # A chunk starts with its length.
    if first_pixels > 0 and not has_exif and (header := _as_plain_png(data[:first_pixels])):
        return Header(*header.shape, partial(_decode_plain_png, header, data), header.orientation)
    image = open_with(PngImageFile, data)
    if has_exif and "exif" not in image.info:
        check_size(image.height, image.width)
        image.load()  # The chunk may follow the pixels.
    return Header(
        image.height, image.width, partial(decode_picture, image, data, has_own_grey=True), orientation_of(image)
    )
