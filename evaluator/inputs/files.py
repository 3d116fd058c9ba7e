"""Reading a file's bytes, from a folder or in place from a zip."""

import hashlib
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


@lru_cache(maxsize=200)
def _cached_zip(path: str, size: int, changed: int) -> zipfile.ZipFile:
    with open(path, "rb") as file:  # noqa: PTH123
        # The directory's own summary, so that a huge one is refused before it is parsed.
        summary = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    if summary:
        entries, directory_bytes = summary[4], summary[5]
        limits.ENTRIES.check(max(entries, directory_bytes // 512), "The archive")
    return zipfile.ZipFile(path)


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
