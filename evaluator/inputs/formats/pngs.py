"""PNGs. The commonest, of one byte a pixel, go to kornia-rs, which is two or three times as fast as OpenCV."""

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


class _BytesPng(NamedTuple):
    """The header of a PNG with one byte for each pixel: a grey, or an index."""

    shape: tuple[int, int]
    orientation: int
    palette: np.ndarray | None


@lru_cache(maxsize=16)
def _as_bytes_png(before_pixels: bytes) -> _BytesPng | None:
    """A mask and its maps, or a clip's frames, mostly start with the same bytes, and so are parsed once."""
    try:
        image = open_with(PngImageFile, before_pixels + _NO_PIXELS)
    except (InputError, *DECODING_ERRORS):
        return None
    is_plain = image.mode == "P" or (image.mode == "L" and "transparency" not in image.info)
    if not is_plain or before_pixels[_PNG_DEPTH] != 8:
        return None
    return _BytesPng((image.height, image.width), orientation_of(image), _png_palette(image))


def decode_without_gil() -> None:
    """On this thread from now on. kornia-rs holds the GIL, which among busy threads costs more than its speed saves."""
    _AMONG_THREADS.set(True)


def _decode_bytes_png(header: _BytesPng, data: bytes) -> Stored:
    if header.palette is None and _AMONG_THREADS.get():
        return Stored(with_opencv(data))
    try:
        pixels = kornia_rs.io.decode_image_png_u8(data, header.shape, "mono")[..., 0]
    except Exception:  # It raises nothing narrower. The others tell harmless faults from damage.
        return decode_picture(open_with(PngImageFile, data), data, has_own_grey=True)
    if header.palette is None:
        return Stored(pixels)
    return Stored(pixels, header.palette, decoders_grey=partial(with_opencv, data, cv2.IMREAD_GRAYSCALE))


def read_png(data: bytes) -> Header:
    has_exif = b"eXIf" in data
    first_pixels = data.find(b"IDAT", 0, _LONGEST_KEPT_HEADER) - 4  # A chunk starts with its length.
    if first_pixels > 0 and not has_exif and (header := _as_bytes_png(data[:first_pixels])):
        return Header(*header.shape, partial(_decode_bytes_png, header, data), header.orientation)
    image = open_with(PngImageFile, data)
    if has_exif and "exif" not in image.info:
        check_size(image.height, image.width)
        image.load()  # The chunk may follow the pixels.
    return Header(
        image.height, image.width, partial(decode_picture, image, data, has_own_grey=True), orientation_of(image)
    )
