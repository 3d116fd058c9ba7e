"""Reading a file's bytes, from a folder or in place from a zip."""

import hashlib
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files import zips
from evaluator.inputs.limits import Limit

STACK = b"Maskboard stack\n"  # and then each slice's file, after its length
GONE = "The file is gone, or is a link to nothing."


class SliceRef(NamedTuple):
    image: str
    location: str
    member: str


class FileRef(NamedTuple):
    shown: str  # the path that messages show
    location: str  # the file, or the zip that holds it
    member: str = ""
    folder: str = ""  # its folder's whole path as a pattern spells it, through any archives; not stored
    part: str = ""  # START:STOP, if only those bytes of it are meant
    slices: tuple[SliceRef, ...] = ()  # If it stands for a stack of pictures, it is the first of these.

    @property
    def identity(self) -> tuple[str, str, str]:
        """Equal for one case's data, whichever source it was found in."""
        return self.location, self.member, self.part


def _read_file(path: str, part: str, limit: Limit) -> bytes:
    with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
        if part:
            start, stop = map(int, part.split(":"))
            stream.seek(start)
            return stream.read(stop - start)
        size = os.fstat(stream.fileno()).st_size
        if size > 1 << 20:  # Looking the limit up would cost a small file more than reading it.
            limit.check(size, "The file")
        return stream.readall()


def _chunks(file: FileRef) -> Iterator[bytes]:
    return zips.chunks_of(file.location, zips.open_zip(file.location).getinfo(file.member))


def _whole(file: FileRef, limit: Limit) -> bytes:
    if not file.member:
        return _read_file(file.location, file.part, limit)
    zips.check_size(zips.open_zip(file.location).getinfo(file.member), limit)
    return b"".join(_chunks(file))


def _start(file: FileRef, size: int) -> bytes:
    if file.member:
        return next(_chunks(file), b"")[:size]
    with open(file.location, "rb") as stream:  # noqa: PTH123
        return stream.read(size)


def _naming_the_cause(read: Callable[[], bytes]) -> bytes:
    """As a `contextmanager`, it would tie the error and its callers' images into a cycle, from Python 3.12 on."""
    try:
        return read()
    except (FileNotFoundError, KeyError):
        raise InputError(GONE) from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror or error}.") from None
    except zips.ZIP_ERRORS:
        raise InputError("The archive is damaged at this entry. Download or pack it again.") from None


def slices_in(stack: bytes) -> list[bytes]:
    files = []
    start = len(STACK)
    while start < len(stack):
        stop = start + 8 + int.from_bytes(stack[start : start + 8])
        files.append(stack[start + 8 : stop])
        start = stop
    return files


def read_bytes(file: FileRef, limit: Limit = limits.ENTRY) -> bytes:
    """A stack's files are joined, so that it is cached, checked and shared as one."""
    if file.slices:
        files = (read_bytes(FileRef(*one)) for one in file.slices)
        return STACK + b"".join(len(data).to_bytes(8) + data for data in files)
    return _naming_the_cause(lambda: _whole(file, limit))


def read_start(file: FileRef, size: int) -> bytes:
    """The first bytes of a file of any size."""
    return _naming_the_cause(lambda: _start(file, size))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
