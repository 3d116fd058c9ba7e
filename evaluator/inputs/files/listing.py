"""Listing the images under a folder or in an archive."""

import os
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Literal

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs.files.foreign import UNREADABLE, annotation_formats, foreign_ending
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.repacking import Budget
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.files.walking import Entry, Filter, Folder, Position, Walker
from evaluator.inputs.names import archive_stem, counted, is_archive, is_image, some_of
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.inputs.text import printable

Role = Literal["mask", "prediction", "photo", "ignored"]


@dataclass(frozen=True, eq=False)
class Listing:
    """The images of one source. `folders` maps each folder, starting with `name`, to its (name, file) pairs."""

    name: str
    folders: dict[Folder, list[tuple[str, FileRef]]]
    above: tuple[str, ...] = ()  # the folders that the source lies in, nearest last
    role: Role | None = None  # if the user gave one
    given_name: str = ""  # of its method, or for masks of their dataset
    shown: str = ""  # what stands for `name` in messages' paths, to tell several sources apart
    location: str = ""
    problems: list[Problem] = field(default_factory=list)
    annotations: dict[tuple[Folder, str], list[FileRef]] = field(default_factory=dict)  # by their folder and format
    is_stated: bool = False  # A pattern chose its files, and its folders are their datasets and groups.

    def path(self, *parts: str) -> str:
        return "/".join([self.shown, *parts[1:]] if self.shown else parts[1:])

    def report(self, kind: ProblemKind, parts: Folder, message: str) -> None:
        self.problems.append(Problem(kind, self.path(*parts) or parts[-1], message))


def existing_start(path: Path) -> tuple[Path, tuple[str, ...]]:
    """The longest start of a path that exists on disk, and the names that follow it."""
    start = next((start for start in (path, *path.parents) if os.path.exists(start)), path)  # noqa: PTH110
    return start, tuple(map(printable, path.parts[len(start.parts) :]))


def _fill(listing: Listing, entries: Iterable[Entry], start: Path) -> None:
    spelled_start = printable(start.as_posix())
    foreign: dict[tuple[Folder, str], list[FileRef]] = {}
    for position, neighbours in groupby(entries, attrgetter("position")):
        shown = listing.path(*position.folder, "")
        spelled = "/".join([spelled_start, *position.trail])
        images = []
        for _, name, location, member in neighbours:
            file = FileRef(shown + name, location, member, spelled)
            if not is_image(name) and (ending := foreign_ending(name)):  # The first test is the quicker.
                foreign.setdefault((position.folder, ending), []).append(file)
            else:
                images.append((name, file))
        if images:
            listing.folders.setdefault(position.folder, []).extend(images)
    for (folder, ending), files in foreign.items():
        for form, own in annotation_formats(files).items():
            # Each of SAM's folders is one image's.
            listing.annotations.setdefault((folder[:-1] if form == "SAM" else folder, form), []).extend(own)
        if ending in UNREADABLE:
            form = UNREADABLE[ending]
            remedy = "Save pictures as PNG, and volumes as .nii.gz."
            message = f"{counted(len(files), 'file')} in {form} format, which Maskboard cannot read. {remedy}"
            listing.report("left_out", (*folder, f"*.{ending}"), message)


def _below(entries: Iterable[Entry], inner: tuple[str, ...]) -> Iterator[Entry]:
    """The entries in one folder of an archive, as if that were the source."""
    entries = list(entries)
    if single := [entry for entry in entries if (*entry.position.trail, entry.name) == inner]:
        yield single[0]._replace(position=Position(inner[-2:-1] or single[0].position.folder, inner[:-1]))
        return
    within = [entry for entry in entries if entry.position.trail[: len(inner)] == inner]
    if not within:
        tops = some_of(sorted({entry.position.trail[0] for entry in entries if entry.position.trail}), 6)
        raise InputError(f"The archive has no images in such a folder. Its top folders are: {tops or 'none'}.")
    for entry in within:
        trail = entry.position.trail
        yield entry._replace(position=Position(tuple(map(archive_stem, trail[len(inner) - 1 :])), trail))


def list_source(
    path: Path,
    roots: Roots = ANYWHERE,
    *,
    role: Role | None = None,
    given_name: str = "",
    shown: str = "",
    encoding: str | None = None,
    may_enter: Filter | None = None,
) -> Listing:
    """List a folder, an archive, a folder in an archive or a single image.

    `encoding` is that of names which do not state theirs. `may_enter` keeps the walk out of folders.
    """
    name = printable(path.name) or "root"
    above = tuple(map(printable, path.parts[1:-1]))
    start, inner = existing_start(path)
    is_single_image = not inner and (is_image(name) or foreign_ending(name) == "json") and not os.path.isdir(path)  # noqa: PTH112
    if is_single_image:
        name, above = (above[-1] if above else "root"), above[:-1]
    elif os.path.isfile(start):  # noqa: PTH113
        name, above = archive_stem(name), tuple(map(archive_stem, (printable(start.name), *inner)[:-1]))
    listing = Listing(name, {}, above, role, given_name, shown, str(path))
    walker = Walker(start, roots, encoding, listing.report, may_enter)
    root = Position((name,), ())
    try:
        if is_single_image:
            _fill(listing, [Entry(root, printable(path.name), str(path))], path.parent)
        elif start.is_dir() and not inner:
            _fill(listing, walker.in_folder(str(path), root), start)
        elif not start.is_file():
            raise InputError("There is no such file or folder.")
        elif is_archive(start.name) or zipfile.is_zipfile(start):
            entries = walker.in_archive(start, root, Budget())
            _fill(listing, _below(entries, inner) if inner else entries, start)
        else:
            raise InputError("This is neither a folder nor an archive (zip, tar, 7z or RAR).")
    except (InputError, OSError) as error:
        is_upload = path.is_relative_to(workspace.home() / "uploads")
        cause = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else error
        raise InputError(f"{printable(path.name if is_upload else str(path))}: {cause}") from None
    return listing
