"""From a file's bytes to one channel of pixels, and what form they came in."""

import io
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from evaluator.errors import InputError
from evaluator.inputs.formats.headers import DAMAGED, PILLOW_ERRORS, Header, image_shape, open_image, read_header

Form = Literal[
    "grey",  # uint8 whose range the set decides
    "wide",  # uint16, likewise
    "binary",  # 0 and 255, from one bit
    "float",
    "alpha",  # the alpha of a cut-out
    "palette",  # 0 for black, else the index into a colour palette
    "flat",  # 0 for black, 255 for a few flat colours
    "colour",  # the grey of a colour picture
]

_MOST_FLAT_COLOURS = 32
_TINT = 8  # Channels this close are grey with compression noise.
_VOC_START = [[0, 0, 0], [128, 0, 0], [0, 128, 0]]


@dataclass(frozen=True)
class Raster:
    form: Form
    pixels: np.ndarray
    alpha: int | None = None  # the value of an alpha channel that does not vary


def _imdecode(data: bytes, flags: int) -> np.ndarray:
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise InputError(DAMAGED)
    return pixels


def _grey_of(data: bytes, header: Header, colours: np.ndarray) -> np.ndarray:
    """OpenCV's grey. Each decoder rounds in its own way, so the file is decoded for it."""
    if header.format in ("PNG", "JPEG"):
        return _imdecode(data, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
    return cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY)


def count_colours(colours: np.ndarray, most: int) -> int | None:
    """How many colours a three-channel image has; None if more than `most`."""
    found = Image.fromarray(colours).getcolors(most)
    return None if found is None else len(found)


def _from_channels(pixels: np.ndarray, data: bytes, header: Header) -> Raster:
    """Read BGR or BGRA."""
    deep = pixels.dtype == np.uint16
    channels: list[np.ndarray] = list(cv2.split(pixels))
    blue, green, red, *rest = channels
    alpha = None
    if rest:
        opacity = (rest[0] >> 8).astype(np.uint8) if deep else rest[0]
        if opacity.min() != opacity.max() or opacity.max() == 0:
            return Raster("alpha", opacity)
        alpha = int(opacity.max())
    tint = max(cv2.norm(blue, green, cv2.NORM_INF), cv2.norm(green, red, cv2.NORM_INF))
    if tint == 0:
        return replace(_from_channel(green), alpha=alpha)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise InputError("The file holds colours as floats; a map has one channel.")
    colours = cv2.merge([(part >> 8).astype(np.uint8) if deep else part for part in (blue, green, red)])
    # Among bright greys a faint tint is noise; only on its own can it be a dark label colour.
    is_noise = header.format in ("JPEG", "WEBP") or colours.max() > 8 * _TINT
    if tint <= _TINT * (257 if deep else 1) and (is_noise or not count_colours(colours, _MOST_FLAT_COLOURS)):
        return Raster("grey", _grey_of(data, header, colours), alpha)
    lit = (blue | green | red) != 0
    if not lit.all() and count_colours(colours, _MOST_FLAT_COLOURS):
        return Raster("flat", lit * np.uint8(255), alpha)
    return Raster("colour", _grey_of(data, header, colours), alpha)


def _from_channel(pixels: np.ndarray) -> Raster:
    if pixels.dtype == np.uint8:
        return Raster("grey", pixels)
    if pixels.dtype == np.bool_:
        return Raster("binary", pixels * np.uint8(255))
    if pixels.dtype.kind == "f":
        return Raster("float", pixels)
    if pixels.min() < 0 or pixels.max() > 65535:
        raise InputError(f"The values span {pixels.min()} to {pixels.max()}; whole numbers must fit 16 bits.")
    return Raster("wide", pixels.astype(np.uint16, copy=False))


def _from_palette(data: bytes, header: Header) -> Raster:
    try:
        image = open_image(data)
        indices = np.array(image)
        swatches = image.crop((0, 0, 256, 1))
        swatches.putdata(range(256))
        table = np.array(swatches.convert("RGBA"))[0]
    except PILLOW_ERRORS:
        raise InputError(DAMAGED) from None
    used = table[np.array(image.histogram()[:256]) > 0]
    is_voc = table[:3, :3].tolist() == _VOC_START
    if not is_voc and (np.ptp(used[:, 3]) or not used[:, 3].any()):
        return Raster("alpha", table[:, 3][indices])
    if not is_voc and not np.ptp(used[:, :3], axis=1).any():
        return Raster("grey", table[:, 0][indices])
    black = ~table[:, :3].any(axis=1)
    if is_voc or (black[0] and len(used) <= _MOST_FLAT_COLOURS):
        labels = np.arange(256, dtype=np.uint8)
        labels[:255][black[:255]] = 0
        return Raster("palette", labels[indices])
    return _from_channels(table[:, 2::-1][indices], data, header)


def _oriented(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation == 1:
        return pixels
    if orientation >= 5:
        pixels = pixels.swapaxes(0, 1)
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(pixels[::rows, ::columns])


def _load_array(data: bytes) -> np.ndarray:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError):
        raise InputError(DAMAGED) from None
    return np.ascontiguousarray(array.reshape(image_shape(array.shape)), array.dtype.newbyteorder("="))


def _pillow_pixels(data: bytes, mode: str) -> np.ndarray:
    try:
        return np.array(open_image(data).convert(mode))
    except PILLOW_ERRORS:
        raise InputError(DAMAGED) from None


def decode(data: bytes, header: Header | None = None) -> Raster:
    header = header or read_header(data)
    if header.mode == "P":
        raster = _from_palette(data, header)
    else:
        if header.format == "NPY":
            pixels = _load_array(data)
            pixels = pixels if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
        elif header.format == "TIFF" and header.mode in (
            "LA",
            "RGBA",
        ):  # OpenCV drops or multiplies this alpha.
            pixels = _pillow_pixels(data, "RGBA")[..., [2, 1, 0, 3]]
        else:
            pixels = _imdecode(data, cv2.IMREAD_UNCHANGED)
        raster = _from_channel(pixels) if pixels.ndim == 2 else _from_channels(pixels, data, header)
    if header.mode == "1":
        raster = Raster("binary", raster.pixels)
    if header.orientation != 1:
        raster = replace(raster, pixels=_oriented(raster.pixels, header.orientation))
    return raster


def decode_photo(data: bytes) -> np.ndarray:
    """RGB, upright."""
    header = read_header(data)
    if header.format != "NPY":
        colours = _imdecode(data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)[..., ::-1].copy()
        return _oriented(colours, header.orientation)
    array = _load_array(data)
    if array.ndim == 3:
        return np.ascontiguousarray(array[..., :3])
    grey = cv2.normalize(np.nan_to_num(array.astype(np.float32)), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
