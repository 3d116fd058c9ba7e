"""From a stored array to the one channel that carries the picture, and the form that it came in."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import cv2
import numpy as np
from PIL import Image

from evaluator.advice import Use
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
    "on_white",  # 0 for white, 255 for a few flat colours
    "colour",  # the grey of a colour picture
]
LABEL_COLOURS: tuple[Form, ...] = ("palette", "flat", "on_white")
_STRAY_SHARE = 0.01  # of the pixels
_MOST_FLAT_COLOURS = 32
_TINT = 8  # Channels this close are grey with compression noise.
_WHITE = 0xFFFFFF
_VOC_START = [[0, 0, 0], [128, 0, 0], [0, 128, 0]]


@dataclass(frozen=True)
class Raster:
    form: Form
    pixels: np.ndarray
    alpha: np.ndarray | None = None  # an alpha channel that is no picture, unless the set is one of cut-outs
    colours: tuple[int, ...] = ()  # the flat colours of its objects, as 0xRRGGBB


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
    return _from_flat_colours(colours, (red | green | blue) != 0) or Raster("colour", grey())


def _from_flat_colours(colours: np.ndarray, is_lit: np.ndarray) -> Raster | None:
    counted: Any = Image.fromarray(colours).getcolors(_MOST_FLAT_COLOURS) or []
    counts = {int.from_bytes(bytes(rgb)): count for count, rgb in counted}
    is_white = colours.min(axis=2) == 255 if _WHITE in counts else None
    # With black as well as white, the background is the one that surrounds the picture.
    if is_white is not None and (is_lit.all() or _border(is_white).mean() > 0.9):
        return Raster("on_white", ~is_white * np.uint8(255), colours=tuple(sorted(counts.keys() - {_WHITE})))
    if counts and not is_lit.all():
        return Raster("flat", is_lit * np.uint8(255), colours=tuple(sorted(counts.keys() - {0})))
    return None


def _border(pixels: np.ndarray) -> np.ndarray:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _is_stray(opacity: np.ndarray, grey: np.ndarray) -> bool:
    """Return True if the alpha of a grey picture is an accident of saving, and not the picture itself."""
    is_clear = opacity <= 128
    if np.count_nonzero(is_clear) < _STRAY_SHARE * opacity.size:
        return True
    if not opacity.any():
        return bool(grey.any())
    if not np.array_equal(opacity, (grey != 0) * np.uint8(255)):
        return False
    # Black was made transparent. A map fades towards it, where a photo that was cut out ends abruptly.
    rim = ~is_clear & (cv2.dilate(is_clear.view(np.uint8), np.ones((3, 3), np.uint8)) != 0)
    return bool(np.median(grey[rim]) <= 8 * _TINT)


def _from_channels(pixels: np.ndarray, stored: Stored) -> Raster:
    channels = list(cv2.split(pixels))
    if len(channels) in (1, 3):
        return _from_colours(channels, stored) if channels[1:] else _from_channel(channels[0])
    opacity = high_byte(channels.pop())
    is_even = opacity.min() == opacity.max() != 0
    is_grey = all(np.array_equal(channels[0], channel) for channel in channels[1:])
    if not (is_even or (is_grey and (stored.has_colour_key or _is_stray(opacity, high_byte(channels[0]))))):
        return Raster("alpha", opacity)
    raster = _from_channel(channels[0]) if is_grey else _from_colours(channels, stored)
    return replace(raster, alpha=opacity)


def _from_palette(indices: np.ndarray, palette: np.ndarray, stored: Stored) -> Raster:
    colours = palette[:, :3]
    is_used = np.array(Image.fromarray(indices).histogram()) > 0
    opacities = palette[is_used, 3]
    is_voc = colours[:3].tolist() == _VOC_START
    is_grey = not np.ptp(colours[is_used], axis=1).any()
    has_colour_key = is_grey and len(opacities) > 2 and np.count_nonzero(opacities != 255) == 1
    if not (is_voc or has_colour_key) and (np.ptp(opacities) or not opacities.any()):
        return Raster("alpha", palette[:, 3][indices])
    if is_grey and not is_voc:
        return Raster("grey", colours[:, 0][indices])
    is_black = colours.max(axis=1) == 0
    if is_voc or (is_black[0] and np.count_nonzero(is_used) <= _MOST_FLAT_COLOURS):
        labels = np.arange(256, dtype=np.uint8)
        labels[:255][is_black[:255]] = 0  # 255 is void, whatever its colour.
        return Raster("palette", labels[indices])
    return _from_channels(colours[indices], stored)


def as_raster(stored: Stored) -> Raster:
    if stored.scores is not None:
        raise InputError(
            f"The array has the shape {stored.scores.shape}; a map is numbers of shape (H, W). "
            "If these are scores of classes, give ",
            Use("task", "classes"),
            ".",
        )
    if stored.palette is not None:
        return _from_palette(stored.pixels, stored.palette, stored)
    return _from_channel(stored.pixels) if stored.pixels.ndim == 2 else _from_channels(stored.pixels, stored)
