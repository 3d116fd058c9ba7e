"""Walking through a folder or an archive, and through the archives in either."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from evaluator import workspace
from evaluator.advice import Message, Use
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files import repacking, zips
from evaluator.inputs.files.links import Links
from evaluator.inputs.files.repacking import Budget, is_wanted
from evaluator.inputs.files.roots import FOREIGN_LINK, Roots
from evaluator.inputs.names import archive_stem, is_archive, is_clutter, is_image, may_be_a_folder
from evaluator.inputs.problems import ProblemKind
from evaluator.inputs.text import decode_name, encoding_of_names, is_unicode, undecoded_bytes

Folder = tuple[str, ...]  # the names from a source's own down to one of its folders


class Position(NamedTuple):
    folder: Folder  # as people think of it: DSS.zip is the folder DSS
    trail: tuple[str, ...]  # the names below the source, as a pattern spells them

    def inside(self, *names: str) -> "Position":
        return Position((*self.folder, *names), (*self.trail, *names))

    def inside_archive(self, name: str) -> "Position":
        return Position((*self.folder, archive_stem(name)), (*self.trail, name))


class Entry(NamedTuple):
    """An image, or a file that may hold masks in another format."""

    position: Position
    name: str
    location: str  # the file, or the zip that holds it
    member: str = ""


Report = Callable[[ProblemKind, Folder, str], None]
Filter = Callable[[tuple[str, ...]], bool]


class Walker:
    """`may_enter` is asked about the trail of each folder on disk and of each archive."""

    def __init__(
        self, source: Path, roots: Roots, encoding: str | None, report: Report, may_enter: Filter | None = None
    ) -> None:
        self._roots = roots
        self._encoding = encoding
        self._report = report
        self._may_enter = may_enter
        self._links = Links(str(source))
        self._home = str(workspace.home().resolve())
        self._reported_encodings: set[str] = set()

    def _as_text(self, folder: Folder, names: Sequence[str], undecoded: Sequence[bytes | None]) -> list[str]:
        """The names of one folder or archive, with one encoding for all of them that came as bytes."""
        if not any(undecoded):
            return list(names)
        encoding = self._encoding or encoding_of_names(filter(None, undecoded))
        texts = [decode_name(raw, encoding) if raw else name for name, raw in zip(names, undecoded, strict=True)]
        if not is_unicode(encoding) and encoding not in self._reported_encodings:
            self._reported_encodings.add(encoding)
            parts = dict.fromkeys(part for text in texts for part in re.split(r"[/\\]", text) if not part.isascii())
            examples = ", ".join(list(parts)[:3])
            self._report(
                "reading",
                folder,
                Message(f"Names were read as {encoding}: {examples}. ", Use("encoding"), " chooses another."),
            )
        return texts

    def _is_open(self, position: Position) -> bool:
        return self._may_enter is None or self._may_enter(position.trail)

    def _report_link(self, position: Position, name: str, message: str) -> None:
        if is_image(name) or (may_be_a_folder(name) and self._is_open(position.inside(name))):
            self._report("link", (*position.folder, name), message)

    def in_folder(self, path: str, position: Position) -> Iterator[Entry]:
        with os.scandir(path) as scan:
            entries = sorted((entry for entry in scan if not is_clutter(entry.name)), key=attrgetter("name"))
        names = [entry.name for entry in entries]
        names = self._as_text(position.folder, names, list(map(undecoded_bytes, names)))
        for entry, name in zip(entries, names, strict=True):
            # The os.path tests answer False on a link that loops, where the entry's own raise.
            is_broken = entry.is_symlink() and not os.path.exists(entry.path)  # noqa: PTH110
            if entry.is_symlink() and not self._roots.allows(entry.path):
                self._report_link(position, name, FOREIGN_LINK)
            elif is_image(name) and (is_broken or entry.is_file()):
                yield Entry(position, name, entry.path)
            elif is_broken:
                self._report_link(position, name, "The link leads nowhere.")
            elif entry.is_dir():
                yield from self._in_subfolder(entry, position.inside(name))
            elif entry.is_file() and is_archive(name):
                yield from self._in_archive_on_disk(Path(entry.path), position, name)
            elif entry.is_file() and is_wanted(name):
                yield Entry(position, name, entry.path)

    def _in_subfolder(self, entry: os.DirEntry[str], position: Position) -> Iterator[Entry]:
        if not self._is_open(position) or os.path.realpath(entry.path) == self._home:
            return
        if entry.is_symlink() and not self._links.is_to_be_followed(entry.path):
            return
        try:
            yield from self.in_folder(entry.path, position)
        except OSError as error:
            self._report("unreadable", position.folder, f"The folder cannot be read: {error.strerror}.")

    def _in_archive_on_disk(self, path: Path, position: Position, name: str) -> Iterator[Entry]:
        if not self._is_open(position.inside_archive(name)):
            return
        if self._may_enter is None and path.with_name(archive_stem(path.name)).is_dir():
            self._report("left_out", (*position.folder, name), "The folder of the same name is read in its place.")
            return
        try:
            yield from self.in_archive(path, position.inside_archive(name), Budget())
        except (InputError, OSError) as error:
            self._report("unreadable", (*position.folder, name), str(error))

    def _members(self, path: Path, root: Folder) -> list[tuple[list[str], zipfile.ZipInfo]]:
        """A zip's wanted files and its links, with the parts of their paths."""
        members = zips.files_and_links(str(path))
        names = self._as_text(root, [member.filename for member in members], list(map(zips.undecoded_name, members)))
        kept = []
        for member, name in zip(members, names, strict=True):
            parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
            if parts and (is_wanted(name) or zips.is_link(member)) and not any(map(is_clutter, parts)):
                kept.append((parts, member))
        return kept

    def in_archive(self, path: Path, root: Position, budget: Budget, depth: int = 0) -> Iterator[Entry]:
        limits.NESTING.check(depth, "The nesting of archives")
        path = repacking.as_zip(path)
        members = self._members(path, root.folder)
        links = [parts for parts, member in members if zips.is_link(member)]
        for *within, name in links:
            self._report_link(root.inside(*within), name, "Links inside archives are not followed.")
        members = [(parts, member) for parts, member in members if not zips.is_link(member)]
        budget.add_files([member.file_size for (*_, name), member in members if is_image(name) or is_archive(name)])
        zips.check_any_readable([member for (*_, name), member in members if is_image(name)])
        # DSS.zip usually holds just the folder DSS.
        if all(len(parts) > 1 and parts[0] == root.folder[-1] for parts, _ in members):
            root = Position(root.folder[:-1], root.trail)
        for (*within, name), member in members:
            position = root.inside(*within)
            if not is_archive(name):
                yield Entry(position, name, str(path), member.filename)
            elif self._is_open(position.inside_archive(name)):
                try:
                    inner = repacking.extract_member(path, member)
                    yield from self.in_archive(inner, position.inside_archive(name), budget, depth + 1)
                except InputError as error:
                    self._report("unreadable", (*position.folder, name), error.message)
