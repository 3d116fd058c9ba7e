"""Drawing annotations once, into one file in the workspace. Each image is then a part of that file."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.annotations.drawing import IGNORE, Annotations, Drawn, Malformed, Size, stem_of
from evaluator.inputs.annotations.sam import UNNAMED
from evaluator.inputs.files.refs import FileRef, digest
from evaluator.inputs.formats.shapes import Shape, Shapes, read_runs
from evaluator.inputs.formats.stored import check_size
from evaluator.inputs.names import fold
from evaluator.inputs.problems import ProblemKind
from evaluator.metrics.instances import NO_CLASS
from evaluator.metrics.labels import IGNORED
from evaluator.options import LabelClass

EXTENSION = ".shapes"


class ClassTable:
    """The label of each class's name, for all files of a run. A stated table is never added to."""

    def __init__(self, stated: Sequence[LabelClass]) -> None:
        self._is_stated = bool(stated)
        self._rows = {fold(row.name): row._replace(label=row.in_files(is_mask=True)[0]) for row in stated}

    def offer(self, classes: Mapping[str, int]) -> None:
        """Each keeps the label that it has in its own format, unless that is taken or is the background's."""
        for name, label in sorted(classes.items(), key=lambda item: item[1] <= 0):
            if not self._is_stated and fold(name) not in self._rows:
                taken = {0, *(row.label for row in self._rows.values())}
                self._rows[fold(name)] = LabelClass(
                    label if 0 < label < 65535 and label not in taken else max(taken) + 1, name
                )

    def label_of(self, name: str) -> int:
        if name in (IGNORE, UNNAMED):
            return IGNORED if name == IGNORE else NO_CLASS
        if fold(name) not in self._rows:
            if self._is_stated:
                raise Malformed(f"The table of classes lacks {name}.")
            limits.CLASSES.check(len(self._rows), "The number of classes")
            self.offer({name: int(name) + 1 if name.isdecimal() else 0})
        return self._rows[fold(name)].label

    @property
    def rows(self) -> tuple[LabelClass, ...]:
        return tuple(sorted(self._rows.values()))


def _shapes(
    drawers: Iterable[Callable[[], Drawn]], size: Size, table: ClassTable, report: Callable[[str], None]
) -> list[Shape]:
    shapes = []
    for draw in drawers:
        try:
            name, counts, confidence, is_crowd, area = draw()
            shapes.append(Shape(table.label_of(name), counts, confidence, is_crowd or name == IGNORE, area))
        except Malformed as error:
            report(error.message)
    if read_runs([shape.counts for shape in shapes], size[0] * size[1])[-1]:
        report("A mask's run lengths do not add up to its image.")
        shapes = [shape for shape in shapes if not read_runs([shape.counts], size[0] * size[1])[-1]]
    if any(math.isnan(shape.confidence) for shape in shapes):
        return shapes
    return sorted(shapes, key=lambda shape: -shape.confidence)


class Wanted(NamedTuple):
    """An image to convert."""

    name: str  # in the run
    own_name: str | None  # in the annotations; None if they omit it
    size: Size
    id: int = 0


def pack(
    annotations: Annotations,
    wanted: Iterable[Wanted],
    table: ClassTable,
    where: str,
    report: Callable[[ProblemKind, str, str, str], None],
) -> list[tuple[str, FileRef]]:
    """Return each image's name and file. `report` takes a kind, a path, a message and the image."""
    parts = []
    for name, own_name, size, image_id in wanted:
        file = None if own_name is None else annotations.images[own_name].file
        shown = file.shown if file and stem_of(file.shown) == own_name else f"{where}#{name}"
        try:
            check_size(*size)
            if min(size) < 1:
                raise InputError(f"Its image is said to be {size[1]} × {size[0]}.")
            drawers = () if own_name is None else annotations.drawers(own_name, size)
            shapes = _shapes(drawers, size, table, partial(_malformed, report, shown, name))
        except InputError as error:
            report("unreadable", shown, error.message, name)
            continue
        parts.append((name, shown, Shapes(*size, shapes, image_id).as_bytes()))
    files = store_parts([part for _, _, part in parts])
    return [(name, file._replace(shown=shown)) for (name, shown, _), file in zip(parts, files, strict=True)]


def store_parts(parts: Sequence[bytes]) -> list[FileRef]:
    data = b"".join(parts)
    path = workspace.folder("unpacked") / f"{digest(data)}{EXTENSION}"
    workspace.write_bytes(path, data)
    location = str(path)
    bounds = pairwise(accumulate(map(len, parts), initial=0))
    return [FileRef("", location, part=f"{start}:{stop}") for start, stop in bounds]


def _malformed(report: Callable[[ProblemKind, str, str, str], None], shown: str, image: str, message: str) -> None:
    report("malformed", shown, message, image)
