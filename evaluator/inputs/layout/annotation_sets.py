"""Finding the annotation files in the sources, and the photos that go with them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evaluator.errors import InputError
from evaluator.inputs.annotations.coco import CocoResults, read_coco
from evaluator.inputs.annotations.drawing import Annotations, stem_of
from evaluator.inputs.annotations.labelme import LabelMeFolder
from evaluator.inputs.annotations.sam import SamFolders
from evaluator.inputs.annotations.yolo import YoloFolder
from evaluator.inputs.files.foreign import annotation_formats
from evaluator.inputs.files.listing import Listing, Role, list_source
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.files.walking import Folder
from evaluator.inputs.layout.affixes import shared_start
from evaluator.inputs.layout.patterns import Pattern
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.layout.stated import submitted
from evaluator.inputs.layout.words import MASK_HINTS, meaning
from evaluator.inputs.names import split_extension
from evaluator.inputs.problems import Problem
from evaluator.inputs.submissions import Submission

_PHOTO_EXTENSIONS = ("jpg", "jpeg", "jfif", "webp")


@dataclass(frozen=True, eq=False)
class AnnotationSet:
    """One COCO file, or one folder of files for single images."""

    contents: Annotations | CocoResults
    source: Source
    place: Folder  # the names that lead to it, from its source's own on
    where: str
    path: str  # as a source that names it alone
    submission: Submission | None = None  # if a pattern tells it
    dataset: str = ""  # likewise

    @property
    def role(self) -> Role:
        if self.source.role:
            return self.source.role
        if isinstance(self.contents, CocoResults) or self.contents.has_confidences:
            return "prediction"
        is_among_results = any(meaning(name).hint == "prediction" for name in self.place[1:] or self.place)
        return "prediction" if is_among_results else "mask"

    @property
    def telling_names(self) -> list[str]:
        """Those that say more than labels or results, and are not the source's own."""
        names = self.place[1:] or self.place
        return [name for name in names if not meaning(re.sub(r"(?i)coco|instances|segm", "", name)).is_plain]


class AnnotationReader:
    def __init__(self, listings: Sequence[Listing], roots: Roots) -> None:
        self._roots = roots
        self._pictures = [files[0][1] for listing in listings for files in listing.folders.values()]
        self.problems: list[Problem] = []

    def _read(self, form: str, files: Sequence[FileRef], listing: Listing | None) -> Annotations | CocoResults:
        if form == "COCO":
            return read_coco(files[0])
        if form == "YOLO":
            return YoloFolder(files, self._roots)
        if form == "LabelMe":
            return LabelMeFolder(files, self._pictures[:50], self._roots)
        beside = {files[0][1].folder: files for files in listing.folders.values()} if listing else {}
        return SamFolders({table: [file for _, file in beside.get(table.folder, ())] for table in files})

    def _sets(
        self, form: str, files: Sequence[FileRef], source: Source, folder: Folder, listing: Listing | None = None
    ) -> Iterator[AnnotationSet]:
        for own in [[file] for file in files] if form == "COCO" else [files]:
            shown, _, name = own[0].shown.rpartition("/")
            where, place, path = own[0].shown, (*folder, stem_of(name)), f"{own[0].folder}/{name}"
            if form == "SAM":
                where, place, path = (
                    f"{shown.rpartition('/')[0]}/*/".lstrip("/"),
                    folder,
                    own[0].folder.rpartition("/")[0],
                )
            elif form != "COCO":
                where, place, path = f"{shown}/*.{name.rpartition('.')[2]}".lstrip("/"), folder, own[0].folder
            try:
                yield AnnotationSet(self._read(form, own, listing), source, place, where, path)
            except InputError as error:
                self.problems.append(Problem("unreadable", where, error.message))

    def in_listing(self, listing: Listing) -> Iterator[AnnotationSet]:
        source = Source.named(listing.location, listing.role, listing.given_name)
        for (folder, form), files in listing.annotations.items():
            yield from self._sets(form, files, source, folder, listing)

    def of_pattern(self, source: Source, pattern: Pattern, encoding: str | None) -> Iterator[AnnotationSet]:
        by_set: dict[tuple[Submission, str], list[FileRef]] = {}
        for submission, fields, file in submitted(pattern, pattern.match(encoding=encoding), source.method):
            by_set.setdefault((submission, fields.get("dataset", "")), []).append(file)
        for (submission, dataset), files in by_set.items():
            for form, own in annotation_formats(files).items():
                for found in self._sets(form, own, source, tuple(pattern.folder_names[-3:])):
                    yield replace(found, submission=submission, dataset=dataset)


def _may_be_photos(folder: Folder, files: Sequence[tuple[str, FileRef]], found: AnnotationSet) -> bool:
    said = meaning(folder[-1])
    if any(
        meaning(name).hint in ("prediction", *MASK_HINTS, "other") for name in folder[1:] if name not in found.place
    ):
        return False
    is_beside = found.place[: len(folder)] == folder
    return said.hint == "photo" or split_extension(files[0][0])[1] in _PHOTO_EXTENSIONS or (is_beside and not said.hint)


def photos_of(found: AnnotationSet, listings: Sequence[Listing]) -> dict[str, FileRef]:
    """Return the nearest folder of photos that has some of the set's names. YOLO's may have images without a file."""
    assert isinstance(found.contents, Annotations)
    names = {name.rpartition("/")[2] for name in found.contents.images}
    own = next(iter(found.contents.images.values()), None)
    candidates = []
    for listing in listings:
        for folder, files in listing.folders.items():
            by_name = {split_extension(name)[0]: file for name, file in files}
            is_photo = listing.role == "photo" or (
                listing.role != "prediction" and _may_be_photos(folder, files, found)
            )
            if own and is_photo and not names.isdisjoint(by_name):
                candidates.append((shared_start([files[0][1].folder.split("/"), own.file.folder.split("/")]), by_name))
    return max(candidates, key=lambda candidate: candidate[0], default=(0, {}))[1]


def photos_beside_labels(found: AnnotationSet, roots: Roots) -> dict[str, FileRef]:
    """YOLO keeps them under the same path with images in the place of labels, which may lie outside the source."""
    before, word, after = f"{found.path}/".rpartition("/labels/")
    if not (word and roots.allows(f"{before}/images/{after}")):
        return {}
    try:
        listing = list_source(Path(f"{before}/images/{after}"), roots, shown="images")
    except InputError:
        return {}
    return {split_extension(name)[0]: file for name, file in listing.folders.get((listing.name,), ())}


def without_files(listings: Sequence[Listing], is_taken: Callable[[FileRef], bool]) -> list[Listing]:
    """Return the listings that still have pictures once the folders that start with a taken one are gone."""
    rest = (
        replace(
            listing, folders={folder: files for folder, files in listing.folders.items() if not is_taken(files[0][1])}
        )
        for listing in listings
    )
    return [listing for listing in rest if listing.folders]
