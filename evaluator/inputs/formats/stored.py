"""What every reader returns: an image's size from its header, and then its array as stored."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files import zips
from evaluator.inputs.formats.grids import Grid
from evaluator.metrics.instances import Instances

DAMAGED = "The file is truncated or damaged."
SEVERAL_PAGES = "The file has several pages or frames. Save each as a file of its own."
# The libraries raise all of these on broken files.
DECODING_ERRORS = (
    OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, RuntimeError, ArithmeticError, struct.error,
    *zips.ZIP_ERRORS, zlib.error,
)  # fmt: skip


@dataclass(frozen=True)
class Stored:
    pixels: np.ndarray  # (H, W), or (H, W, C) with grey and alpha, RGB or RGBA; of the file's own type
    palette: np.ndarray | None = None  # (256, 4) RGBA, if the pixels are indices into it
    is_lossy: bool = False
    # Published numbers rest on the grey that OpenCV's decoder gives for a colour file, and each rounds in its own way.
    decoders_grey: Callable[[], np.ndarray] | None = None
    has_colour_key: bool = False  # Its alpha only marks one colour as transparent.
    scores: np.ndarray | None = None  # (C, H, W), if the pixels are the classes with the largest of these
    instances: Instances | None = None  # of an annotation file, if they were not drawn; the pixels are then blank
    grid: Grid | None = None  # of a volume, whose slices lie below each other in the pixels

    @property
    def voxels(self) -> np.ndarray:
        """The pixels, with an axis for the slices if they are a volume's."""
        return self.pixels if self.grid is None else self.pixels.reshape(*self.grid.shape, *self.pixels.shape[2:])


class Header(NamedTuple):
    height: int  # as stored, before the orientation is applied
    width: int
    decode: Callable[[], Stored]
    orientation: int = 1  # EXIF's number
    depth: int = 1  # the scores for each pixel
    grid: Grid | None = None  # of a volume; its height is that of all its slices
    instances: Callable[[], Instances] | None = None  # of an annotation file
    as_volume: "Header | None" = None  # Scores of classes and a soft volume are the same array.


def unsupported(form: str) -> InputError:
    return InputError(f"The file is {form}, which Maskboard cannot read. Save it as a PNG.")


def check_size(height: int, width: int, grid: Grid | None = None) -> None:
    if grid:
        limits.VOXELS.check(height * width, f"A volume of {' × '.join(map(str, grid.shape[::-1]))} voxels")
    else:
        limits.PIXELS.check(height * width, f"An image of {width} × {height} pixels")
