"""LabelMe's JSON, one file for each image. Shapes are drawn with Pillow, as LabelMe's own export draws them."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import cast

import msgspec
import numpy as np
import PIL.Image
from PIL import ImageDraw

from evaluator.errors import InputError
from evaluator.inputs.annotations.drawing import (
    IGNORE,
    Annotations,
    Drawn,
    Image,
    Malformed,
    Size,
    parsed_json,
    pixel_counts,
    stem_of,
)
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.files.sidecars import sidecars
from evaluator.inputs.formats.readers import read_image
from evaluator.inputs.pixels.rasters import as_raster
from evaluator.inputs.text import decode_text

_LINE_WIDTH, _POINT_RADIUS = 10, 5
_LISTS_OF_NAMES = ("class_names.txt", "labels.txt")
_BACKGROUND = "_background_"


class _Shape(msgspec.Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    group_id: int | str | None = None
    mask: bytes | None = None  # a PNG of its box
    score: float | None = None


class _File(msgspec.Struct, rename="camel"):
    shapes: list[msgspec.Raw]
    image_height: int
    image_width: int


def _draw(shape: _Shape, canvas: PIL.Image.Image) -> None:
    pen, points = ImageDraw.Draw(canvas), shape.points
    if not np.abs(points).max(initial=0) < 10 * max(canvas.size):
        raise Malformed("A shape lies far outside its image.")
    match shape.shape_type or "polygon", points:
        case ("polygon" | "oriented_rectangle", [_, _, _, *_]):
            pen.polygon(points, fill=1, outline=1)
        case ("rectangle", [_, _, *_]):
            pen.rectangle([*np.min(points, axis=0), *np.max(points, axis=0)], fill=1, outline=1)
        case ("circle", [(x, y), _]) | ("point", [(x, y)]):
            radius = math.dist(*points) if len(points) == 2 else _POINT_RADIUS
            pen.ellipse([x - radius, y - radius, x + radius, y + radius], fill=1, outline=1)
        case ("line" | "linestrip", [_, _, *_]):
            pen.line(points, fill=1, width=_LINE_WIDTH)
        case ("mask", [(x, y), _]) if shape.mask:
            patch = as_raster(read_image(shape.mask)).pixels > 0
            canvas.paste(1, (int(x), int(y)), PIL.Image.fromarray(patch))
        case (kind, _):
            raise Malformed(f"A {kind} of {len(points)} points cannot be drawn.")


def _drawn(parts: Sequence[_Shape | str], size: Size) -> Drawn:
    """A part that could not be parsed is the text of its error."""
    canvas = PIL.Image.new("L", size[::-1])
    for part in parts:
        if isinstance(part, str):
            raise Malformed(f"A shape cannot be read: {part}.")
        _draw(part, canvas)
    first = cast(_Shape, parts[0])
    return Drawn(first.label, pixel_counts(np.asarray(canvas)), math.nan if first.score is None else first.score)


def _listed_classes(file: FileRef, others: Sequence[FileRef], roots: Roots) -> dict[str, int]:
    """Return the labels that an export of these files has, if its list of names is at hand."""
    lists = (found for name in _LISTS_OF_NAMES for found in sidecars([file, *others], name, roots))
    for place, data in lists:
        names = [line.strip() for line in decode_text(data, place.shown, None)[0].splitlines()]
        classes = [name for name in names if name not in ("", IGNORE, _BACKGROUND)]
        return {name: label for label, name in enumerate(classes, 1)}
    return {}


class LabelMeFolder(Annotations):
    """`others` are pictures in the same job, beside which the list of names may lie."""

    omits_empty_images = False

    def __init__(self, files: Sequence[FileRef], others: Sequence[FileRef], roots: Roots) -> None:
        super().__init__()
        self.classes = _listed_classes(files[0], others, roots)
        self._instances: dict[str, list[list[_Shape | str]]] = {}
        images = {}
        for file in files:
            try:
                contents = parsed_json(file, _File)
            except InputError as error:
                self.faults.append((file, error.message))
                continue
            images[stem_of(file.shown)] = Image(file, (contents.image_height, contents.image_width))
            self._instances[stem_of(file.shown)] = self._grouped(contents.shapes)
        self.images = images

    def _grouped(self, shapes: Sequence[msgspec.Raw]) -> list[list[_Shape | str]]:
        instances: dict[object, list[_Shape | str]] = {}
        for place, raw in enumerate(shapes):
            try:
                shape = msgspec.json.decode(raw, type=_Shape)
            except msgspec.DecodeError as error:
                instances[place] = [str(error)]
                continue
            self.has_confidences |= shape.score is not None
            instances.setdefault(place if shape.group_id is None else (shape.label, shape.group_id), []).append(shape)
        return list(instances.values())

    def drawers(self, image: str, size: Size) -> Iterator[Callable[[], Drawn]]:
        return (partial(_drawn, parts, size) for parts in self._instances[image])
