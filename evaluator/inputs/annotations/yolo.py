"""YOLO's text files: a line for each polygon, in shares of the image's sides, and perhaps with a confidence."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import yaml
from pydantic import BaseModel

from evaluator.errors import InputError
from evaluator.inputs.annotations.drawing import (
    Annotations,
    Drawn,
    Image,
    Malformed,
    Size,
    polygon_counts,
    stem_of,
    text_of,
)
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.files.sidecars import sidecars

_MOST_FIELDS_OF_A_BOX = 6  # a class, four numbers and a confidence
_FILES_LOOKED_AT = 20


class _Description(BaseModel):
    names: list[str | int] | dict[int, str | int]


def _names_in(data: bytes) -> dict[int, str]:
    try:
        names = _Description.model_validate(yaml.safe_load(data)).names
    except (ValueError, yaml.YAMLError, RecursionError):
        return {}
    return {index: str(name) for index, name in (enumerate(names) if isinstance(names, list) else names.items())}


class YoloFolder(Annotations):
    def __init__(self, files: Sequence[FileRef], roots: Roots) -> None:
        super().__init__()
        self.images = {stem_of(file.shown): Image(file) for file in files}
        described = (_names_in(data) for _, data in sidecars(files[:1], "data.yaml", roots))
        self.names: Mapping[int, str] = next(filter(None, described), {})
        self.classes = {name: index + 1 for index, name in self.names.items()}
        lines = [line for file in files[:_FILES_LOOKED_AT] for line in self._lines(file, quietly=True)]
        if lines and all(len(line) <= _MOST_FIELDS_OF_A_BOX for line in lines):
            raise InputError("Its lines are boxes, and not polygons. Export or predict with segmentation.")
        self.has_confidences = 2 * sum(len(line) % 2 == 0 for line in lines) > len(lines)

    def _lines(self, file: FileRef, quietly: bool = False) -> list[list[str]]:
        with suppress(*[InputError] * quietly):
            return [fields for line in text_of(file).splitlines() if (fields := line.replace(",", " ").split())]
        return []

    def _drawn(self, fields: Sequence[str], size: Size) -> Drawn:
        if len(fields) <= _MOST_FIELDS_OF_A_BOX:
            raise Malformed("A line is a box, and not a polygon.")
        try:
            index, *shares = map(float, fields)
        except ValueError:
            raise Malformed(f"A line is not all numbers: {' '.join(fields)[:40]}.") from None
        if not index.is_integer() or index < 0 or (self.names and index not in self.names):
            raise Malformed(f"There is no class {fields[0]}.")
        confidence = shares.pop() if self.has_confidences else math.nan
        height, width = size
        points = [share * (height if at % 2 else width) for at, share in enumerate(shares)]
        return Drawn(self.names.get(int(index), str(int(index))), polygon_counts([points], size), confidence)

    def drawers(self, image: str, size: Size) -> list[Callable[[], Drawn]]:
        return [partial(self._drawn, fields, size) for fields in self._lines(self.images[image].file)]
