"""Listing the images under a folder or in an archive."""

import os
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files import repacking, zips
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.names import is_clutter, split_extension
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.inputs.text import decode_name, encoding_of_names, is_unicode, printable, undecoded_bytes

Role = Literal["mask", "prediction", "photo", "ignored"]

ARCHIVE_EXTENSIONS = ("zip", "tar", "tar.gz", "tgz", "tar.bz2", "tar.xz", "7z", "rar")
_ARCHIVE = re.compile(rf"\.({'|'.join(map(re.escape, ARCHIVE_EXTENSIONS))})$", re.IGNORECASE)
Folder = tuple[str, ...]  # the names from a source's own down to one of its folders


@dataclass(frozen=True, eq=False)
class Listing:
    """The images of one source. `folders` maps each folder, starting with `name`, to its (name, file) pairs."""

    name: str
    folders: dict[Folder, list[tuple[str, FileRef]]]
    above: tuple[str, ...] = ()  # the folders that the source lies in, nearest last
    role: Role | None = None  # if the user gave one
    method: str = ""
    shown: str = ""  # what stands for `name` in messages' paths, to tell several sources apart
    location: str = ""
    problems: list[Problem] = field(default_factory=list)

    def path(self, *parts: str) -> str:
        return "/".join([self.shown, *parts[1:]] if self.shown else parts[1:])


def is_archive(name: str) -> bool:
    return _ARCHIVE.search(name) is not None


def archive_stem(name: str) -> str:
    return _ARCHIVE.sub("", name) or name


def _is_image(name: str) -> bool:
    return bool(split_extension(name)[1])


class _Lister:
    def __init__(self, listing: Listing, encoding: str | None) -> None:
        self._listing = listing
        self._encoding = encoding
        self._reported_encodings: set[str] = set()

    def add(self, folder: Folder, name: str, location: str, member: str = "") -> None:
        file = FileRef(self._listing.path(*folder, name), location, member)
        self._listing.folders.setdefault(folder, []).append((name, file))

    def _report(self, kind: ProblemKind, parts: Folder, message: str) -> None:
        self._listing.problems.append(Problem(kind, self._listing.path(*parts) or parts[-1], message))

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
            self._report("reading", folder, f"Names were read as {encoding}: {examples}. --encoding chooses another.")
        return texts

    def walk(self, path: str, folder: Folder, inside: frozenset[str]) -> None:
        real = os.path.realpath(path)
        # A link back up the tree would list it again, and Maskboard's own files are no input.
        if inside and (real == str(workspace.home()) or any(Path(seen).is_relative_to(real) for seen in inside)):
            return
        try:
            with os.scandir(path) as scan:
                entries = sorted((entry for entry in scan if not is_clutter(entry.name)), key=lambda entry: entry.name)
        except OSError as error:
            if not inside:
                raise
            self._report("unreadable", folder, f"The folder cannot be read: {error.strerror}.")
            return
        names = [entry.name for entry in entries]
        for entry, name in zip(entries, self._as_text(folder, names, list(map(undecoded_bytes, names))), strict=True):
            # The os.path tests answer False on a link that loops, where the entry's own raise.
            is_broken = entry.is_symlink() and not os.path.exists(entry.path)  # noqa: PTH110
            if not is_broken and entry.is_dir():
                self.walk(entry.path, (*folder, name), inside | {real})
            elif _is_image(name) and (is_broken or entry.is_file()):
                self.add(folder, name, entry.path)
            elif not is_broken and is_archive(name) and entry.is_file():
                self._archive_in_folder(Path(entry.path), folder, name)

    def _archive_in_folder(self, path: Path, folder: Folder, name: str) -> None:
        if path.with_name(archive_stem(path.name)).is_dir():
            self._report("left_out", (*folder, name), "The folder of the same name is read in its place.")
            return
        try:
            self.unpack(path, (*folder, archive_stem(name)), repacking.Budget(), depth=0)
        except (InputError, OSError) as error:
            self._report("unreadable", (*folder, name), str(error))

    def _entries(self, path: Path, root: Folder) -> list[tuple[list[str], zipfile.ZipInfo]]:
        """A zip's files with the parts of their paths, less any clutter."""
        entries = zips.plain_files(str(path))
        names = self._as_text(root, [entry.filename for entry in entries], list(map(zips.undecoded_name, entries)))
        kept = []
        for entry, name in zip(entries, names, strict=True):
            parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
            if parts and not name.endswith("\\") and not any(map(is_clutter, parts)):
                kept.append((parts, entry))
        return kept

    def unpack(self, path: Path, root: Folder, budget: repacking.Budget, depth: int) -> None:
        limits.NESTING.check(depth, "The nesting of archives")
        path = repacking.as_zip(path)
        entries = self._entries(path, root)
        budget.add_files([entry.file_size for _, entry in entries])
        # DSS.zip usually holds just the folder DSS.
        repeats_name = all(len(parts) > 1 and parts[0] == root[-1] for parts, _ in entries)
        above = root[:-1] if repeats_name else root
        for (*within, name), entry in entries:
            zips.check_readable(entry)
            folder = (*above, *within)
            if _is_image(name):
                self.add(folder, name, str(path), entry.filename)
            elif is_archive(name):
                try:
                    inner = repacking.extract_member(path, entry)
                    self.unpack(inner, (*folder, archive_stem(name)), budget, depth + 1)
                except InputError as error:
                    raise InputError(f"{name}: {error}") from None


def list_source(
    path: Path, *, role: Role | None = None, method: str = "", shown: str = "", encoding: str | None = None
) -> Listing:
    """List a folder, an archive or a single image. `encoding` is that of names which do not state theirs."""
    name = printable(path.name) or "root"
    above = tuple(map(printable, path.parts[1:-1]))

    def start(name: str, above: Folder) -> tuple[Listing, _Lister]:
        listing = Listing(name, {}, above, role, method, shown, str(path))
        return listing, _Lister(listing, encoding)

    try:
        if path.is_dir():
            listing, lister = start(name, above)
            lister.walk(str(path), (name,), frozenset())
        elif not path.is_file():
            raise InputError("There is no such file or folder.")
        elif _is_image(name):
            listing, lister = start(above[-1] if above else "root", above[:-1])
            lister.add((listing.name,), name, str(path))
        elif is_archive(name) or zipfile.is_zipfile(path):
            listing, lister = start(archive_stem(name), ())
            lister.unpack(path, (listing.name,), repacking.Budget(), depth=0)
        else:
            raise InputError("This is neither a folder nor an archive (zip, tar, 7z or RAR).")
    except (InputError, OSError) as error:
        is_upload = path.is_relative_to(workspace.home() / "uploads")
        cause = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else error
        raise InputError(f"{name if is_upload else printable(str(path))}: {cause}") from None
    return listing
