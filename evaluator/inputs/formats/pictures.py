"""The everyday picture formats. Pillow reads their headers and palettes, and OpenCV most of their pixels."""

import io
from functools import partial

import cv2
import numpy as np
import simplejpeg
from PIL import Image
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.WebPImagePlugin import WebPImageFile

from evaluator.errors import InputError
from evaluator.inputs.formats.stored import DAMAGED, SEVERAL_PAGES, Header, Stored, unsupported
from evaluator.internals import is_harmless_jpeg_warning

_ORIENTATION_TAG = 0x0112
_JPEG_FRAMES = {0xC0, 0xC1, 0xC2, 0xC3, 0xC9, 0xCA, 0xCB}  # the markers of a frame's header


def open_with(plugin: type[ImageFile], data: bytes) -> ImageFile:
    """`Image.open` would apply Pillow's own size limit, which is global and so belongs to the user's program."""
    try:
        image = plugin(io.BytesIO(data))
    except Image.DecompressionBombError:
        raise InputError("The image is too large for this format. Save it as a PNG.") from None
    if getattr(image, "is_animated", False):
        raise InputError(SEVERAL_PAGES)
    return image


def orientation_of(image: ImageFile) -> int:
    """EXIF's alone, as in OpenCV. Pillow's `getexif` would add XMP's."""
    if "exif" not in image.info:
        return 1
    exif = Image.Exif()
    exif.load(image.info["exif"])
    return exif.get(_ORIENTATION_TAG, 1)


def with_opencv(data: bytes, flags: int = cv2.IMREAD_UNCHANGED) -> np.ndarray:
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    except cv2.error as error:
        if error.code == cv2.Error.StsNoMem:
            raise MemoryError from None
        pixels = None
    if pixels is None:
        raise InputError(DAMAGED)
    if pixels.ndim == 2:
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)


def _palette(image: ImageFile) -> np.ndarray:
    """Pillow colours each index itself, whichever way the file states its transparency."""
    swatches = image.crop((0, 0, 256, 1))
    swatches.putdata(range(256))
    return np.array(swatches.convert("RGBA"))[0]


def decode_picture(image: ImageFile, data: bytes, is_lossy: bool = False, has_own_grey: bool = False) -> Stored:
    grey = partial(with_opencv, data, cv2.IMREAD_GRAYSCALE) if has_own_grey else None
    if image.mode == "P":
        return Stored(np.array(image), _palette(image), decoders_grey=grey)
    pixels = with_opencv(data)
    return Stored(pixels != 0 if image.mode == "1" else pixels, None, is_lossy, grey, "transparency" in image.info)


def _jpeg_pixels(data: bytes, colour_space: str) -> np.ndarray:
    """simplejpeg gives OpenCV's pixels, but refuses the damaged scans that OpenCV fills in."""
    try:
        return simplejpeg.decode_jpeg(data, colour_space)
    except ValueError as warning:
        # Only the first warning is told, which would hide that of a cut file.
        is_whole = data.rfind(b"\xff\xd9") > data.rfind(b"\xff\xda")
        if not (is_whole and is_harmless_jpeg_warning(warning, data)):
            raise
    return np.atleast_3d(with_opencv(data, cv2.IMREAD_GRAYSCALE if colour_space == "GRAY" else cv2.IMREAD_COLOR))


def _decode_jpeg(data: bytes, is_grey: bool) -> Stored:
    def grey() -> np.ndarray:
        return _jpeg_pixels(data, "GRAY")[..., 0]

    return Stored(grey() if is_grey else _jpeg_pixels(data, "RGB"), is_lossy=True, decoders_grey=grey)


def _jpeg_bits(data: bytes) -> int:
    """Return the bits a sample that the frame's header states, or 8 if none is found."""
    at = 2
    while at + 4 < len(data) and data[at] == 0xFF:
        if data[at + 1] in _JPEG_FRAMES:
            return data[at + 4]
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return 8


def read_jpeg(data: bytes) -> Header:
    if (bits := _jpeg_bits(data)) != 8:
        raise unsupported(f"a {bits}-bit JPEG")
    image = open_with(JpegImageFile, data)
    decode = partial(_decode_jpeg, data, image.mode == "L")
    if image.mode == "CMYK":
        decode = partial(decode_picture, image, data, is_lossy=True, has_own_grey=True)
    return Header(image.height, image.width, decode, orientation_of(image))


def read_webp(data: bytes) -> Header:
    image = open_with(WebPImageFile, data)
    return Header(image.height, image.width, partial(decode_picture, image, data, is_lossy=True), orientation_of(image))


def read_bmp(data: bytes) -> Header:
    image = open_with(BmpImageFile, data)
    return Header(image.height, image.width, partial(decode_picture, image, data))


def read_gif(data: bytes) -> Header:
    image = open_with(GifImageFile, data)

    def decode() -> Stored:
        # OpenCV 4.10 has no decoder for it.
        return Stored(np.array(image), _palette(image) if image.mode == "P" else None)

    return Header(image.height, image.width, decode)


def read_netpbm(data: bytes) -> Header:
    image = open_with(PpmImageFile, data)
    return Header(image.height, image.width, partial(decode_picture, image, data))
