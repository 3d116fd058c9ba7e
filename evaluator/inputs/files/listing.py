"""Listing the images under a folder or in an archive."""

import os
import re
import stat
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files import repacking
from evaluator.inputs.files.refs import ZIP_ERRORS, FileRef, open_zip
from evaluator.inputs.names import decode_legacy, is_clutter, printable, split_extension
from evaluator.inputs.problems import Problem

Role = Literal["mask", "prediction", "photo", "ignored"]

ARCHIVE_EXTENSIONS = ("zip", "tar", "tar.gz", "tgz", "tar.bz2", "tar.xz", "7z", "rar")
_ARCHIVE = re.compile(rf"\.({'|'.join(map(re.escape, ARCHIVE_EXTENSIONS))})$", re.IGNORECASE)
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800


@dataclass(frozen=True)
class Listing:
    """The images of one source. `folders` maps each folder, starting with `name`, to its (name, file) pairs."""

    name: str
    folders: dict[tuple[str, ...], list[tuple[str, FileRef]]]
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


class _Lister:
    def __init__(self, listing: Listing) -> None:
        self._listing, self._shown = listing, listing.path

    def add(self, folder: tuple[str, ...], name: str, location: str, member: str = "") -> None:
        file = FileRef(self._shown(*folder, name), location, member)
        self._listing.folders.setdefault(folder, []).append((name, file))

    def _skip(self, parts: tuple[str, ...], cause: object) -> None:
        self._listing.problems.append(Problem("unreadable", self._shown(*parts), str(cause)))

    def walk(self, path: str, folder: tuple[str, ...], inside: frozenset[str]) -> None:
        real = os.path.realpath(path)
        # A link back up the tree would list it again, and Maskboard's own files are no input.
        if inside and (real == str(workspace.home()) or any(Path(seen).is_relative_to(real) for seen in inside)):
            return
        try:
            with os.scandir(path) as scan:
                entries = sorted((entry for entry in scan if not is_clutter(entry.name)), key=lambda e: e.name)
        except OSError as error:
            if not inside:
                raise
            self._skip(folder, f"The folder cannot be read: {error.strerror}.")
            return
        for entry in entries:
            name = printable(entry.name)
            # The os.path tests answer False on a link that loops, where the entry's own raise.
            is_link = entry.is_symlink()
            broken = is_link and not os.path.exists(entry.path)  # noqa: PTH110
            if not broken and entry.is_dir():
                self.walk(entry.path, (*folder, name), inside | {real})
            elif split_extension(name)[1] and (broken or entry.is_file()):
                self.add(folder, name, entry.path)
            elif not broken and is_archive(name) and entry.is_file():
                self._archive_in_folder(Path(entry.path), folder, name)

    def _archive_in_folder(self, path: Path, folder: tuple[str, ...], name: str) -> None:
        if path.with_name(archive_stem(path.name)).is_dir():
            message = "The folder of the same name is read in its place."
            self._listing.problems.append(Problem("left_out", self._shown(*folder, name), message))
            return
        try:
            self.unpack(path, (*folder, archive_stem(name)), repacking.Budget(), 0)
        except (InputError, OSError) as error:
            self._skip((*folder, name), error)

    def unpack(self, path: Path, root: tuple[str, ...], budget: repacking.Budget, depth: int) -> None:
        limits.NESTING.check(depth, "The nesting of archives")
        path = repacking.as_zip(path)
        entries = list(checked_entries(path, budget))
        # DSS.zip usually holds just the folder DSS.
        repeats_name = all(len(parts) > 1 and parts[0] == root[-1] for parts, _ in entries)
        for parts, info in entries:
            folder, name = (*root, *parts[repeats_name:-1]), parts[-1]
            if split_extension(name)[1]:
                self.add(folder, name, str(path), info.filename)
            elif is_archive(name):
                try:
                    inner = repacking.extract_member(path, info)
                    self.unpack(inner, (*folder, archive_stem(name)), budget, depth + 1)
                except InputError as error:
                    raise InputError(f"{name}: {error}") from None


def checked_entries(
    path: Path, budget: repacking.Budget, large: str = ""
) -> Iterator[tuple[list[str], zipfile.ZipInfo]]:
    """A zip's plain files, with the parts of their paths. The entry `large` counts only toward the total."""
    try:
        infos = open_zip(str(path)).infolist()
    except (*ZIP_ERRORS, UnicodeDecodeError):
        raise InputError(repacking.DAMAGED) from None
    largest = max((info.file_size for info in infos if info.filename != large), default=0)
    budget.add(len(infos), sum(info.file_size for info in infos), largest)
    for info in infos:
        if info.flag_bits & _ENCRYPTED_FLAG:
            raise InputError(repacking.ENCRYPTED)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA):
            raise InputError("The zip uses a compression other than deflate or LZMA. Unpack it, or zip it again.")
        name = info.filename
        # A name that differs from the original was read from a Unicode field already.
        if not (info.flag_bits & _UTF8_FLAG or name.isascii()) and name == info.orig_filename.replace(os.sep, "/"):
            name = decode_legacy(info.orig_filename.encode("cp437"))
        name = name.replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        is_link = stat.S_ISLNK(info.external_attr >> 16)
        if parts and not (name.endswith("/") or is_link or any(map(is_clutter, parts))):
            yield parts, info


def list_source(path: Path, *, role: Role | None = None, method: str = "", shown: str = "") -> Listing:
    """List a folder, an archive or a single image."""
    name = printable(path.name) or "root"
    above = tuple(map(printable, path.parts[1:-1]))
    try:
        if path.is_dir():
            listing = Listing(name, {}, above, role, method, shown, str(path))
            _Lister(listing).walk(str(path), (name,), frozenset())
        elif not path.is_file():
            raise InputError("There is no such file or folder.")
        elif split_extension(name)[1]:
            listing = Listing(above[-1] if above else "root", {}, above[:-1], role, method, shown, str(path))
            _Lister(listing).add((listing.name,), name, str(path))
        elif is_archive(name) or zipfile.is_zipfile(path):
            listing = Listing(archive_stem(name), {}, (), role, method, shown, str(path))
            _Lister(listing).unpack(path, (listing.name,), repacking.Budget(), 0)
        else:
            raise InputError("This is neither a folder nor an archive (zip, tar, 7z or RAR).")
    except (InputError, OSError) as error:
        uploaded = path.is_relative_to(workspace.home() / "uploads")
        cause = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else error
        raise InputError(f"{name if uploaded else printable(str(path))}: {cause}") from None
    return listing
