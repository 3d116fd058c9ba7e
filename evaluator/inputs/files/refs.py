"""Reading a file's bytes, from a folder or in place from a zip."""

import errno
import hashlib
import io
import lzma
import os
import threading
import zipfile
import zlib
from functools import lru_cache
from typing import NamedTuple

from evaluator.errors import InputError
from evaluator.inputs import limits

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)
GONE = "The file is gone, or is a link to nothing."
_opening = threading.Lock()


class FileRef(NamedTuple):
    shown: str  # the path that messages show
    location: str  # the file, or the zip that holds it
    member: str = ""


class _Position(threading.local):
    offset = 0


class _SharedFile(io.RawIOBase):
    """An open file in which each thread has a position of its own.

    In some releases of Python 3.12 and 3.13, zipfile seeks from wherever another thread left the file.
    """

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._lock, self._position = file, threading.Lock(), _Position()
        self._size = os.fstat(file.fileno()).st_size

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position.offset

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        offset += (0, self._position.offset, self._size)[whence]
        if offset < 0:
            raise OSError(errno.EINVAL, "a position before the start of the file")
        self._position.offset = offset
        return offset

    def read(self, size: int = -1) -> bytes:
        with self._lock:
            self._file.seek(self._position.offset)
            data = self._file.read(size)
        self._position.offset += len(data)
        return data

    def close(self) -> None:
        self._file.close()
        super().close()


@lru_cache(maxsize=200)
def _cached_zip(path: str, size: int, changed: int) -> zipfile.ZipFile:
    file = _SharedFile(open(path, "rb"))  # noqa: PTH123, SIM115
    try:
        # The directory's own summary, so that a huge one is refused before it is parsed.
        if summary := zipfile._EndRecData(file):  # type: ignore[attr-defined]
            entries, directory_bytes = summary[4], summary[5]
            limits.ENTRIES.check(max(entries, directory_bytes // 512), "The archive")
        return zipfile.ZipFile(file)
    except BaseException:
        file.close()
        raise


def open_zip(path: str) -> zipfile.ZipFile:
    """A shared handle; a zip that was replaced on disk is opened again."""
    status = os.stat(path)  # noqa: PTH116
    with _opening:
        return _cached_zip(path, status.st_size, status.st_mtime_ns)


def close_zips() -> None:
    """Drop the shared handles. Each closes once no reader uses it."""
    _cached_zip.cache_clear()


def read_step(info: zipfile.ZipInfo) -> int:
    # zipfile bounds the output of one read for deflate only, so LZMA is fed in small pieces.
    return 4096 if info.compress_type == zipfile.ZIP_LZMA else 1 << 20


def read_bytes(file: FileRef) -> bytes:
    try:
        if not file.member:
            with open(file.location, "rb", buffering=0) as stream:  # noqa: PTH123
                size = os.fstat(stream.fileno()).st_size
                if size > 1 << 20:
                    limits.ENTRY.check(size, "The file")
                return stream.readall()
        archive = open_zip(file.location)
        info = archive.getinfo(file.member)
        with archive.open(info) as member:
            # Reading stops at the declared size, which the listing checked.
            return b"".join(iter(lambda: member.read(read_step(info)), b""))
    except (FileNotFoundError, KeyError):
        raise InputError(GONE) from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror or error}.") from None
    except ZIP_ERRORS:
        raise InputError("The archive is damaged at this entry. Download or pack it again.") from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def same_bytes(first: FileRef, second: FileRef) -> bool:
    if first[1:] == second[1:] and first.member:
        return False  # Two entries of one name in a zip; only the last can be read.
    try:
        return read_bytes(first) == read_bytes(second)
    except InputError:
        return False
