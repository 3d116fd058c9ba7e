"""Turning paired annotation files into file sets that have one entry of shapes for each image."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import starmap

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.annotations.coco import CocoFile, CocoResults
from evaluator.inputs.annotations.drawing import Annotations, Image, Size
from evaluator.inputs.annotations.packing import ClassTable, Wanted, pack
from evaluator.inputs.annotations.yolo import YoloFolder
from evaluator.inputs.files.listing import Listing, Role
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.formats.readers import read_header, upright_size
from evaluator.inputs.layout.annotation_pairing import pairing_keys
from evaluator.inputs.layout.annotation_sets import AnnotationSet
from evaluator.inputs.layout.file_sets import FileSet, NamedFile
from evaluator.inputs.names import split_extension
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.inputs.submissions import Submission
from evaluator.options import Settings


def _size_of(file: FileRef) -> Size:
    return upright_size(read_header(read_bytes(file), is_volume=False))


class ShapesPacker:
    def __init__(self, listings: Sequence[Listing], settings: Settings, roots: Roots) -> None:
        self._listings = listings
        self._roots = roots
        self.table = ClassTable(settings.classes)
        self.problems: list[Problem] = []
        self.sets: list[FileSet] = []
        self._images: dict[str, dict[str, Image]] = {}  # by dataset and name
        self._datasets_of: dict[AnnotationSet, str] = {}

    def _add(
        self, found: AnnotationSet, role: Role, dataset: str, files: Iterable[tuple[str, FileRef]], who: Submission
    ) -> None:
        named = tuple(starmap(NamedFile, files))
        if named:
            where = found.where if role != "photo" else f"{named[0].file.shown.rpartition('/')[0]}/*".lstrip("/")
            key = f"{found.path}|{role}|{dataset}"
            self.sets.append(
                FileSet(key, role, dataset, who.method, where, named, None, found.path, who.seed, who.step)
            )

    def _pack(
        self, found: AnnotationSet, contents: Annotations, dataset: str, wanted: Iterable[Wanted], who: Submission
    ) -> None:
        def report(kind: ProblemKind, path: str, message: str, image: str = "") -> None:
            self.problems.append(Problem(kind, path, message, dataset, who.name, image))

        for file, message in contents.faults:
            report("malformed", file.shown, message)
        self.table.offer(contents.classes)
        self._add(found, found.role, dataset, pack(contents, wanted, self.table, found.where, report), who)

    def _sizes_in(self, photos: Mapping[str, FileRef], names: Iterable[str], where: str) -> Iterator[tuple[str, Size]]:
        """Without a photo, a picture of the same name among the predictions tells the size."""
        listed = (named for listing in self._listings for files in listing.folders.values() for named in files)
        pictures = {split_extension(name)[0]: file for name, file in listed} | dict(photos)
        for name in names:
            try:
                if name not in pictures:
                    raise InputError("Its size is unknown. Add its photo, or name the photos with ", Use("images"), ".")
                yield name, _size_of(pictures[name])
            except InputError as error:
                self.problems.append(Problem("unreadable", f"{where}#{name}", error.message))

    def add_masks(self, found: AnnotationSet, dataset: str, photos: Mapping[str, FileRef]) -> None:
        contents = found.contents
        assert isinstance(contents, Annotations)
        if isinstance(contents, YoloFolder):
            sizes = self._sizes_in(photos, dict.fromkeys([*contents.images, *photos]), found.where)
            wanted = [Wanted(name, name if name in contents.images else None, size) for name, size in sizes]
        else:
            wanted = [Wanted(name, name, image.size or (0, 0), image.id) for name, image in contents.images.items()]
        self._pack(found, contents, dataset, wanted, Submission(""))
        own_photos = ((one.name, photos[one.name]) for one in wanted if one.name in photos)
        self._add(found, "photo", dataset, own_photos, Submission(""))
        self._images.setdefault(dataset, {}).update(
            (one.name, Image(FileRef("", ""), one.size, one.id)) for one in wanted
        )
        self._datasets_of[found] = dataset

    def know_masks(self, masks: Sequence[FileSet]) -> None:
        """Of pictures, or of an earlier run."""
        for file_set in masks:
            for name, file in file_set.files:
                with suppress(InputError):  # Scoring reports it.
                    header = read_header(read_bytes(file))
                    image_id = header.instances().image_id if header.instances else 0
                    self._images.setdefault(file_set.dataset, {})[name] = Image(file, _size_of(file), image_id)

    def _bound(
        self, found: AnnotationSet, masks: AnnotationSet | None, images: Mapping[str, Image]
    ) -> Annotations | None:
        contents = found.contents
        if isinstance(contents, YoloFolder) and not contents.names:
            of_masks = masks.contents if masks else None
            in_order = [row.name for row in self.table.rows if row.label > 0]
            contents.names = of_masks.names if isinstance(of_masks, YoloFolder) else dict(enumerate(in_order))
        if not isinstance(contents, CocoResults):
            return contents
        if masks and isinstance(masks.contents, CocoFile):
            return contents.on_file(masks.contents)
        if any(image.id for image in images.values()):
            return contents.on(images, {row.label: row.name for row in self.table.rows})
        self.problems.append(
            Problem("unreadable", found.where, "These results have only ids, and need their COCO masks.")
        )
        return None

    def add_predictions(self, found: AnnotationSet, masks: AnnotationSet | None, who: Submission) -> None:
        """With `masks`, only on their dataset; else on each that has some of its names."""
        for dataset in [self._datasets_of[masks]] if masks else list(self._images):
            images = self._images[dataset]
            if (contents := self._bound(found, masks, images)) is None:
                return
            by_key = pairing_keys(contents.images)
            own_names = {
                name: name if name in contents.images else by_key.get(key) for key, name in pairing_keys(images).items()
            }
            if not (masks or any(own_names.values())):
                continue
            wanted = (
                Wanted(name, own, images[name].size or (0, 0))
                for name, own in own_names.items()
                if own or contents.omits_empty_images
            )
            self._pack(found, contents, dataset, wanted, who)
            for name in contents.images.keys() - own_names.values() if masks or len(self._images) == 1 else ():
                self.problems.append(
                    Problem("unpaired", contents.images[name].file.shown, "No mask has this name.", dataset, who.name)
                )
