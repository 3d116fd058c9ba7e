"""PNGs. The commonest, of 8-bit greys, indices or RGB, go to kornia-rs, which is several times as fast as OpenCV."""

from functools import partial

import cv2
import kornia_rs
import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile
from PIL.PngImagePlugin import PngImageFile

from evaluator.errors import InputError
from evaluator.inputs.formats.pictures import decode_picture, open_with, orientation_of, with_opencv
from evaluator.inputs.formats.stored import DAMAGED, Header, Stored, check_size

_BIT_DEPTH = 24  # the byte in which a PNG states it
_KORNIA_MODES = {"L": "mono", "P": "mono", "RGB": "rgb"}


def _palette(image: ImageFile) -> np.ndarray | None:
    """Return the RGBA colour of each index, from the header alone."""
    if image.mode != "P" or image.palette is None:
        return None
    swatches = Image.frombytes("P", (256, 1), bytes(range(256)))
    swatches.putpalette(bytes(image.palette.palette).ljust(768, b"\0"))
    swatches.info = {key: value for key, value in image.info.items() if key == "transparency"}
    return np.asarray(swatches.convert("RGBA"))[0]


def _decode_8_bits(image: ImageFile, data: bytes) -> Stored:
    try:
        pixels = kornia_rs.io.decode_image_png_u8(data, (image.height, image.width), _KORNIA_MODES[image.mode])
    except MemoryError:
        raise
    except Exception:  # It raises nothing narrower.
        raise InputError(DAMAGED) from None
    grey = partial(with_opencv, data, cv2.IMREAD_GRAYSCALE)
    return Stored(pixels if image.mode == "RGB" else pixels[..., 0], _palette(image), decoders_grey=grey)


def read_png(data: bytes) -> Header:
    image = open_with(PngImageFile, data)
    if b"eXIf" in data and "exif" not in image.info:
        check_size(image.height, image.width)
        image.load()  # The chunk may follow the pixels.
    has_colour_key = image.mode != "P" and "transparency" in image.info
    if data[_BIT_DEPTH] == 8 and image.mode in _KORNIA_MODES and not has_colour_key:
        decode = partial(_decode_8_bits, image, data)
    else:
        decode = partial(decode_picture, image, data, has_own_grey=True)
    return Header(image.height, image.width, decode, orientation_of(image))
