"""What the readers of annotation files share."""

import codecs
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from pycocotools import mask as coco_masks

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.text import decode_text

Size = tuple[int, int]  # height and width
IGNORE = "__ignore__"  # as a class, a region that counts for nothing
_FARTHEST = 10  # times the image's size; drawing takes memory for every pixel of an edge


class Malformed(InputError):
    """One shape cannot be drawn. The image's others are scored."""


class Drawn(NamedTuple):
    name: str  # of its class
    counts: bytes  # COCO's compressed run lengths
    confidence: float = math.nan
    is_crowd: bool = False
    area: float = math.nan


class Image(NamedTuple):
    file: FileRef  # that says what is in it
    size: Size | None = None
    id: int = 0


class Annotations(ABC):
    """The files of one dataset's masks, or of one method's predictions for it."""

    images: Mapping[str, Image]  # by name
    has_confidences: bool = False
    omits_empty_images: bool = True
    classes: Mapping[str, int] = {}  # the label that each has in the format's own pictures

    def __init__(self) -> None:
        self.faults: list[tuple[FileRef, str]] = []  # of whole files and of entries without an image

    @abstractmethod
    def drawers(self, image: str, size: Size) -> Iterable[Callable[[], Drawn]]:
        """Yield a function for each shape, which may raise `Malformed`. An `InputError` here refuses the image."""


def polygon_counts(polygons: Sequence[Sequence[float]], size: Size) -> bytes:
    """Draw the union of polygons, each given as x, y, x, y and so on."""
    if any(len(polygon) % 2 for polygon in polygons):
        raise Malformed("A polygon has an odd number of coordinates.")
    with_area = [list(polygon) for polygon in polygons if len(polygon) >= 6]
    if not with_area:
        raise Malformed("A polygon has fewer than three points.")
    reach = _FARTHEST * max(size)
    if not all(math.isfinite(sum(one)) and -reach < min(one) and max(one) < reach for one in with_area):
        raise Malformed("A polygon lies far outside its image.")
    parts = coco_masks.frPyObjects(with_area, *size)
    return (coco_masks.merge(parts) if len(parts) > 1 else parts[0])["counts"]


def pixel_counts(pixels: np.ndarray) -> bytes:
    return coco_masks.encode(np.asfortranarray(pixels, np.uint8))["counts"]


def text_of(file: FileRef, encoding: str | None = None) -> str:
    return decode_text(read_bytes(file), file.shown, encoding)[0]


def parsed_json(file: FileRef, kind: Any) -> Any:
    data = read_bytes(file, limits.ANNOTATIONS).removeprefix(codecs.BOM_UTF8)
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"It cannot be read: {error}.") from None


def stem_of(path: str) -> str:
    """Return a file's name without its folders, on whichever system it was written, and without its extension."""
    name = re.split(r"[/\\]", path)[-1]
    return name.rpartition(".")[0] or name
