"""Archives that cannot be read in place, copied into plain zips in the workspace.

Entry names stay inside the new zip and never reach the file system, so no entry can land outside
the workspace or become a link.
"""

import io
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files import foreign, zips
from evaluator.inputs.files.foreign import foreign_ending
from evaluator.inputs.files.refs import digest
from evaluator.inputs.files.zips import DAMAGED, ENCRYPTED
from evaluator.inputs.names import is_archive, is_image
from evaluator.inputs.text import undecoded_bytes

_COPY_VERSION = 4  # Raise it when a copy would hold other entries.


def is_wanted(name: str) -> bool:
    """Return True if a file of this name may ever be opened. Others, such as weights, count toward no limit of size."""
    return is_image(name) or is_archive(name) or foreign_ending(name) is not None


class Budget:
    """Counts the entries and bytes of an archive, with those nested in it, against the limits."""

    def __init__(self) -> None:
        self._entries = 0
        self._bytes = 0

    def add(self, *, entries: int = 0, total: int = 0) -> None:
        self._entries += entries
        self._bytes += total
        limits.ENTRIES.check(self._entries, "The archive")
        limits.UNPACKED.check(self._bytes, "The unpacked archive")

    def add_files(self, sizes: list[int]) -> None:
        """A file above the limit for one entry is refused when it is read, and so is never unpacked."""
        largest = limits.ENTRY.value
        self.add(entries=len(sizes), total=sum(size for size in sizes if size <= largest))


class _Copy:
    """The zip being written. It counts the bytes that really arrive, whatever the headers claimed."""

    def __init__(self, target: zipfile.ZipFile) -> None:
        self._target = target
        self._budget = Budget()
        self._entries: dict[str, zipfile.ZipInfo] = {}
        self._stream: IO[bytes] | None = None
        self._room = 0  # how much of the current entry is still worth keeping
        self.size = 0

    def start(self, name: str, declared_size: int) -> None:
        self.close()
        self._budget.add(entries=1)
        entry = zipfile.ZipInfo(name)
        if raw_name := undecoded_bytes(name):
            entry = zipfile.ZipInfo(raw_name.decode("cp437"))
            entry.comment = zips.UNDECODED_NAME
        self._room = declared_size
        if foreign_ending(name) in foreign.UNREADABLE:
            self._room = 0
        elif declared_size > (limits.ANNOTATIONS if foreign_ending(name) else limits.ENTRY).value:
            entry.comment = zips.TOO_LARGE
            self._room = 0
        self._entries[name] = entry
        self._stream = self._target.open(entry, "w", force_zip64=True)
        self.size = 0

    def write(self, data: bytes | bytearray) -> int:
        assert self._stream is not None
        self._budget.add(total=len(data))
        with workspace.writing():
            self._stream.write(data[: max(self._room - self.size, 0)])
        self.size += len(data)
        return len(data)

    def add(self, name: str, declared_size: int, stream: IO[bytes]) -> None:
        self.start(name, declared_size)
        while self.size <= self._room and (chunk := stream.read(1 << 20)):
            self.write(chunk)

    def mark_link(self, name: str) -> None:
        """An empty entry, so that the link can be reported."""
        self.start(name, 0)
        self._entries.pop(name).external_attr = stat.S_IFLNK << 16

    def repeat(self, name: str, original: str) -> bool:
        """Copy an earlier entry under another name, if there is one."""
        self.close()
        entry = self._entries.get(original)
        if entry is None or entry.comment == zips.TOO_LARGE:
            return False
        self.add(name, entry.file_size, io.BytesIO(self._target.read(entry)))
        return True

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()


def _extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError('Reading 7z and RAR needs the "archives" extra: pip install py7zr rarfile') from None


@contextmanager
def _damage(*errors: type[BaseException]) -> Iterator[None]:
    caught: tuple[type[BaseException], ...] = (*errors, EOFError, OSError, lzma.LZMAError, zlib.error)
    try:
        yield
    except caught:
        raise InputError(DAMAGED) from None


def _copy_tar(path: Path, copy: _Copy) -> None:
    declared = Budget()
    with _damage(tarfile.TarError, KeyError), tarfile.open(path) as archive:
        for member in archive:
            declared.add(entries=1, total=member.size)  # Even an entry that is passed over takes its time.
            if member.issym():
                copy.mark_link(member.name)
            if not (is_wanted(member.name) and (member.isfile() or member.islnk())):
                continue
            # tar stores equal files once, as hard links. Seeking back for each would unpack it all again.
            if member.islnk() and copy.repeat(member.name, member.linkname):
                continue
            original = archive.getmember(member.linkname) if member.islnk() else member
            if original.isfile() and (stream := archive.extractfile(original)):
                copy.add(member.name, original.size, stream)
        # tarfile takes a cut between entries for the end, and checks no checksum unless read to the end.
        assert archive.fileobj is not None
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(1 << 24)[:512] != bytes(512):
            raise InputError(DAMAGED)


def _copy_7z(path: Path, copy: _Copy) -> None:
    py7zr = _extra("py7zr")
    sizes: dict[str, int] = {}

    class Sink:
        """What py7zr expects of a writer and of its factory."""

        def create(self, filename: str) -> "Sink":
            copy.start(filename, sizes.get(filename, limits.ENTRY.value))
            return self

        def write(self, data: bytes) -> int:
            return copy.write(data)

        def size(self) -> int:
            return copy.size

        def seek(self, *_: int) -> int:
            return 0

        flush = close = seekable = seek

    try:
        # Given a stream and not a path, py7zr unpacks in one thread, entry after entry.
        with (
            _damage(py7zr.exceptions.ArchiveError),
            path.open("rb") as stream,
            py7zr.SevenZipFile(stream) as archive,
        ):
            if archive.needs_password():
                raise InputError(ENCRYPTED)
            files = [entry for entry in archive.list() if entry.is_file]
            Budget().add(entries=len(files), total=sum(entry.uncompressed for entry in files))
            for link in (entry for entry in archive.list() if entry.is_symlink):
                copy.mark_link(link.filename)
            sizes |= {entry.filename: entry.uncompressed for entry in files if is_wanted(entry.filename)}
            archive.extract(targets=list(sizes), factory=Sink())
    except py7zr.PasswordRequired:
        raise InputError(ENCRYPTED) from None


def _copy_rar(path: Path, copy: _Copy) -> None:
    rarfile = _extra("rarfile")
    with _damage(rarfile.Error), rarfile.RarFile(path, errors="strict") as archive:
        if archive.needs_password():
            raise InputError(ENCRYPTED)
        files = [entry for entry in archive.infolist() if entry.is_file() and is_wanted(entry.filename)]
        Budget().add_files([entry.file_size for entry in files])
        for link in (entry for entry in archive.infolist() if entry.is_symlink()):
            copy.mark_link(link.filename)
        try:
            for entry in files:
                with archive.open(entry) as stream:
                    copy.add(entry.filename, entry.file_size, stream)
        except rarfile.RarCannotExec:
            raise InputError("Unpacking this RAR needs one of the programs unrar, unar or 7z.") from None


def _kept(path: Path, member: str, write: Callable[[Path], None]) -> Path:
    """The workspace's copy for this version of an archive or its member, written if there is none."""
    status = path.stat()
    origin = (str(path), status.st_size, status.st_mtime_ns, member, _COPY_VERSION, limits.ENTRY.value)
    name = digest(ascii(origin).encode())
    target = workspace.folder("unpacked") / f"{name}.zip"
    with workspace.writing():
        if not target.exists():
            with workspace.replacing(target) as scratch:
                write(scratch)
    return target


def extract_member(path: Path, info: zipfile.ZipInfo) -> Path:
    """An archive inside a zip, as a file of its own."""

    zips.check_size(info)

    def write(scratch: Path) -> None:
        try:
            with scratch.open("wb") as target:
                target.writelines(zips.chunks_of(str(path), info))
        except zips.ZIP_ERRORS:
            raise InputError(DAMAGED) from None

    return _kept(path, info.filename, write)


def as_zip(path: Path) -> Path:
    """The archive itself if it is a zip, else a zip of its files. The kind is told by content."""
    with path.open("rb") as stream:
        start = stream.read(64)
    if start.startswith(b"version https://git-lfs"):
        raise InputError("This is a Git LFS pointer, not the archive. Run `git lfs pull`.")
    if start.startswith(b"PK"):
        return path
    by_signature = {b"7z\xbc\xaf": _copy_7z, b"Rar!": _copy_rar}
    copy_files = by_signature.get(start[:4], _copy_tar)

    def write(scratch: Path) -> None:
        with zipfile.ZipFile(scratch, "w") as target:
            copy = _Copy(target)
            try:
                copy_files(path, copy)
            finally:
                copy.close()

    return _kept(path, "", write)
