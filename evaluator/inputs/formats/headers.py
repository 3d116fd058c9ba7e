"""What a file's header says, before any pixel is decoded."""

import io
import struct
from dataclasses import dataclass

import numpy as np
from PIL import (
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from evaluator.errors import InputError
from evaluator.inputs import limits

DAMAGED = "The file is truncated or damaged."
# Pillow raises all of these on broken files.
PILLOW_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, KeyError, TypeError, struct.error)

_PNG, _NPY = b"\x89PNG\r\n\x1a\n", b"\x93NUMPY"
_ORIENTATION = 0x0112
# The plugins are called directly: Image.open would apply Pillow's own global size limit.
_PLUGINS = (
    (_PNG, PngImagePlugin.PngImageFile),
    (b"\xff\xd8\xff", JpegImagePlugin.JpegImageFile),
    (b"BM", BmpImagePlugin.BmpImageFile),
    ((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), TiffImagePlugin.TiffImageFile),
    (b"GIF8", GifImagePlugin.GifImageFile),
    (b"RIFF", WebPImagePlugin.WebPImageFile),
)


@dataclass(frozen=True)
class Header:
    format: str
    mode: str  # Pillow's
    height: int  # as stored, before `orientation`
    width: int
    orientation: int = 1

    @property
    def shape(self) -> tuple[int, int]:
        return (self.width, self.height) if self.orientation >= 5 else (self.height, self.width)


def open_image(data: bytes) -> Image.Image:
    for magic, plugin in _PLUGINS:
        if data.startswith(magic):
            return plugin(io.BytesIO(data))
    raise InputError("The file is not a PNG, JPEG, BMP, TIFF, WebP, GIF or .npy image.")


def image_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """An array's shape without batch and channel axes of length 1."""
    while len(shape) > 2 and 1 in (shape[0], shape[-1]):
        shape = shape[1:] if shape[0] == 1 else shape[:-1]
    return shape


def _npy_header(data: bytes) -> Header:
    stream, npy = io.BytesIO(data), np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    stored, _, dtype = read(stream)
    if dtype.hasobject:
        raise InputError("The .npy file holds pickled objects, which are never loaded. Save a plain array.")
    shape = image_shape(stored)
    is_colour = len(shape) == 3 and shape[2] in (3, 4) and dtype == np.uint8
    if dtype.kind not in "buif" or not (len(shape) == 2 or is_colour) or min(shape) < 1:
        raise InputError(f"The array is {dtype} of shape {stored}; a map is numbers of shape (H, W).")
    return Header("NPY", "", shape[0], shape[1])


def _check_size(height: int, width: int) -> None:
    if height * width > limits.PIXELS.value:
        limits.PIXELS.check(height * width, f"An image of {width} × {height} pixels")


def _image_header(data: bytes) -> Header:
    has_exif = False
    if data.startswith(_PNG):
        if b"IEND" not in data[-8:] and b"IEND" not in data:
            raise InputError(DAMAGED)
        # Nearly every file is a grey PNG with no animation or orientation, and needs no parser.
        has_exif, preamble = b"eXIf" in data, data[: data.find(b"IDAT")]
        is_plain = not (has_exif or b"acTL" in preamble or b"exif" in preamble)
        if is_plain and data[12:16] == b"IHDR" and data[24:26] in (b"\x08\0", b"\x01\0"):
            width, height = struct.unpack(">II", data[16:24])
            return Header("PNG", "L" if data[24] == 8 else "1", height, width)
    image = open_image(data)
    _check_size(image.height, image.width)
    if getattr(image, "is_animated", False):
        raise InputError("The file has several pages or frames. Save each as a file of its own.")
    # A PNG's own method decodes the pixels, to find metadata that comes after them.
    orientation = (image.getexif() if has_exif else Image.Image.getexif(image)).get(_ORIENTATION, 1)
    if image.format == "TIFF" or orientation not in range(1, 9):
        orientation = 1  # Both libraries turn a TIFF by themselves.
    return Header(str(image.format), image.mode, image.height, image.width, orientation)


def read_header(data: bytes) -> Header:
    if not data:
        raise InputError("The file is empty.")
    if data.startswith(b"version https://git-lfs"):
        raise InputError("The file is a Git LFS pointer, not the image. Run `git lfs pull`.")
    try:
        header = _npy_header(data) if data.startswith(_NPY) else _image_header(data)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError("The image is too large for this format. Save it as a PNG.") from None
    except PILLOW_ERRORS:
        raise InputError(DAMAGED) from None
    _check_size(header.height, header.width)
    return header
