"""COCO's JSON, as masks or as results. Shapes are parsed one by one, so that a bad one spoils no other."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import starmap
from typing import Annotated, NamedTuple

import msgspec
from pycocotools import mask as coco_masks

from evaluator.errors import InputError
from evaluator.inputs.annotations.drawing import (
    Annotations,
    Drawn,
    Image,
    Malformed,
    Size,
    parsed_json,
    polygon_counts,
    stem_of,
)
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.names import some_of, split_extension

Id = int | str
_ONLY_BOXES = "It holds boxes and no masks. Export or predict with segmentation."


class _Picture(msgspec.Struct):
    id: Id
    file_name: str
    height: int
    width: int


class _Category(msgspec.Struct):
    id: int
    name: str


class _Entry(msgspec.Struct):
    image_id: Id
    category_id: int = 1
    segmentation: msgspec.Raw = msgspec.Raw(b"[]")
    score: float | None = None
    iscrowd: int | bool = 0
    area: float | None = None


class _Dataset(msgspec.Struct):
    images: list[_Picture]
    annotations: list[_Entry] = []
    categories: list[_Category] = []


class _RunLengths(msgspec.Struct):
    size: Size
    counts: str | list[Annotated[int, msgspec.Meta(ge=0, lt=2**32)]]


_SEGMENTATION = msgspec.json.Decoder(list[list[float]] | _RunLengths)


def _counts(segmentation: msgspec.Raw, size: Size) -> bytes:
    try:
        shape = _SEGMENTATION.decode(segmentation)
    except msgspec.DecodeError as error:
        raise Malformed(f"A segmentation is neither polygons nor run lengths: {error}.") from None
    if isinstance(shape, list):
        if not shape:
            raise Malformed("An annotation has a box and no mask.")
        return polygon_counts(shape, size)
    if shape.size != size:
        raise Malformed(f"A mask is {shape.size[1]} × {shape.size[0]}, and its image {size[1]} × {size[0]}.")
    if isinstance(shape.counts, str):
        return shape.counts.encode()
    return coco_masks.frPyObjects({"size": list(size), "counts": shape.counts}, *size)["counts"]


class CocoFile(Annotations):
    """A dataset's file, or results that have been put `on` their masks."""

    def __init__(self, file: FileRef, contents: _Dataset) -> None:
        super().__init__()
        self.file = file
        self.contents = contents
        self.has_confidences = any(entry.score is not None for entry in contents.annotations[:1])
        self._names = {category.id: category.name for category in contents.categories}
        # Roboflow lists a name twice, and uses its second id.
        self.classes = {name: number for number, name in sorted(self._names.items())}
        names = _names_of(contents.images)
        self.images = {
            name: Image(file, (one.height, one.width), one.id if isinstance(one.id, int) else 0)
            for name, one in zip(names, contents.images, strict=True)
        }
        # Ultralytics gives a file's name in the place of its id.
        by_id = {name.lstrip("0"): name for name in names} | {name: name for name in names}
        by_id |= {str(one.id): name for name, one in zip(names, contents.images, strict=True)}
        self._entries: dict[str | None, list[_Entry]] = {}
        for entry in contents.annotations:
            self._entries.setdefault(by_id.get(str(entry.image_id)), []).append(entry)
        self.unknown_ids = list(dict.fromkeys(str(entry.image_id) for entry in self._entries.get(None, ())))
        if self.unknown_ids:
            self.faults.append((file, f"No image has the id {some_of(self.unknown_ids)}, so its shapes are left out."))

    def _drawn(self, entry: _Entry, size: Size) -> Drawn:
        if self._names and entry.category_id not in self._names:
            raise Malformed(f"No category has the id {entry.category_id}.")
        name = self._names.get(entry.category_id, str(entry.category_id))
        counts = _counts(entry.segmentation, size)
        if entry.score is not None:
            return Drawn(name, counts, entry.score)
        return Drawn(name, counts, math.nan, bool(entry.iscrowd), math.nan if entry.area is None else entry.area)

    def drawers(self, image: str, size: Size) -> Iterator[Callable[[], Drawn]]:
        return (partial(self._drawn, entry, size) for entry in self._entries.get(image, ()))


def _names_of(pictures: Sequence[_Picture]) -> list[str]:
    """Return their stems, with their folders where stems repeat, as those of frames do."""
    stems = [stem_of(picture.file_name) for picture in pictures]
    if len(set(stems)) == len(stems):
        return stems
    paths = [split_extension(picture.file_name.replace("\\", "/"))[0] for picture in pictures]
    if len(set(paths)) < len(paths):
        raise InputError(f"It lists the image {Counter(paths).most_common(1)[0][0]} twice.")
    return paths


class CocoResults(NamedTuple):
    """They have only the ids of their images and classes."""

    file: FileRef
    entries: list[_Entry]

    def on(self, images: Mapping[str, Image], names: Mapping[int, str]) -> CocoFile:
        pictures = [_Picture(one.id, f"{name}.jpg", *(one.size or (0, 0))) for name, one in images.items()]
        return CocoFile(self.file, _Dataset(pictures, self.entries, list(starmap(_Category, names.items()))))

    def on_file(self, masks: CocoFile) -> CocoFile:
        return CocoFile(self.file, msgspec.structs.replace(masks.contents, annotations=self.entries))


def read_coco(file: FileRef) -> CocoFile | CocoResults:
    contents = parsed_json(file, _Dataset | list[_Entry])
    entries = contents if isinstance(contents, list) else contents.annotations
    if entries and all(len(entry.segmentation) <= len(b"null") for entry in entries):
        raise InputError(_ONLY_BOXES)
    return CocoResults(file, contents) if isinstance(contents, list) else CocoFile(file, contents)
