"""From a stored array to the one channel that carries the picture, and the form that it came in."""

from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from evaluator.errors import InputError
from evaluator.inputs.formats.stored import Stored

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


def has_few_colours(colours: np.ndarray, most: int = _MOST_FLAT_COLOURS) -> bool:
    return Image.fromarray(colours).getcolors(most) is not None


def high_byte(pixels: np.ndarray) -> np.ndarray:
    return (pixels >> 8).astype(np.uint8) if pixels.dtype == np.uint16 else pixels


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


def _from_colours(channels: list[np.ndarray], stored: Stored) -> Raster:
    red, green, blue = channels
    tint = max(cv2.norm(blue, green, cv2.NORM_INF), cv2.norm(green, red, cv2.NORM_INF))
    if tint == 0:
        return _from_channel(green)
    if green.dtype not in (np.uint8, np.uint16):
        raise InputError("The file holds colours as floats; a map has one channel.")
    colours = cv2.merge([high_byte(red), high_byte(green), high_byte(blue)])

    def grey() -> np.ndarray:
        return stored.decoders_grey() if stored.decoders_grey else cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)

    is_faint = tint <= _TINT * (257 if green.dtype == np.uint16 else 1)
    # Among bright greys a faint tint is noise; only on its own can it be a dark label colour.
    is_noise = stored.is_lossy or colours.max() > 8 * _TINT
    if is_faint and (is_noise or not has_few_colours(colours)):
        return Raster("grey", grey())
    is_lit = (red | green | blue) != 0
    if not is_lit.all() and has_few_colours(colours):
        return Raster("flat", is_lit * np.uint8(255))
    return Raster("colour", grey())


def _from_channels(pixels: np.ndarray, stored: Stored) -> Raster:
    channels = list(cv2.split(pixels))
    opacity = high_byte(channels.pop()) if len(channels) in (2, 4) else None
    if opacity is not None and (opacity.min() != opacity.max() or opacity.max() == 0):
        return Raster("alpha", opacity)
    raster = _from_channel(channels[0]) if len(channels) == 1 else _from_colours(channels, stored)
    return raster if opacity is None else replace(raster, alpha=int(opacity.max()))


def _from_palette(indices: np.ndarray, palette: np.ndarray, stored: Stored) -> Raster:
    colours, opacities = palette[:, :3], palette[:, 3]
    is_used = np.array(Image.fromarray(indices).histogram()) > 0
    is_voc = colours[:3].tolist() == _VOC_START
    if not is_voc and (np.ptp(opacities[is_used]) or not opacities[is_used].any()):
        return Raster("alpha", opacities[indices])
    if not is_voc and not np.ptp(colours[is_used], axis=1).any():
        return Raster("grey", colours[:, 0][indices])
    is_black = colours.max(axis=1) == 0
    if is_voc or (is_black[0] and np.count_nonzero(is_used) <= _MOST_FLAT_COLOURS):
        labels = np.arange(256, dtype=np.uint8)
        labels[:255][is_black[:255]] = 0  # 255 is void, whatever its colour.
        return Raster("palette", labels[indices])
    return _from_channels(colours[indices], stored)


def as_raster(stored: Stored) -> Raster:
    if stored.palette is not None:
        return _from_palette(stored.pixels, stored.palette, stored)
    return _from_channel(stored.pixels) if stored.pixels.ndim == 2 else _from_channels(stored.pixels, stored)
