"""Zips that are read in place, through handles that threads share."""

import copy
import errno
import io
import lzma
import math
import os
import stat
import threading
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.internals import zip_directory

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)
DAMAGED = "The archive is damaged or incomplete. Download or pack it again."
ENCRYPTED = "The archive is encrypted. Pack it again without a password."
# The comment of an entry in our copy of another archive, if its name is undecoded bytes as in a legacy zip.
UNDECODED_NAME = b"undecoded name"
# The comment of an empty entry in such a copy that stands for one above the size limit.
TOO_LARGE = b"too large"
_DEFLATE64 = 9  # Windows' own zip tool chooses it above 2 GB.
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_SMALL_PIECE = 4096  # Only for deflate does zipfile bound what one read unpacks to.
_opening = threading.Lock()


class _Position(threading.local):
    offset = 0


class _SharedFile(io.RawIOBase):
    """An open file in which each thread has a position of its own.

    In some releases of Python 3.12 and 3.13, zipfile seeks from wherever another thread left the file.
    """

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._size = os.fstat(file.fileno()).st_size
        self._lock = threading.Lock()
        self._position = _Position()

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position.offset

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position.offset, os.SEEK_END: self._size}
        offset += origins[whence]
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
        if directory := zip_directory(file):
            # The count may lie, but an entry hardly takes more than 512 bytes.
            limits.ENTRIES.check(max(directory.entries, directory.size // 512), "The archive")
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


def is_link(entry: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def files_and_links(path: str) -> list[zipfile.ZipInfo]:
    try:
        entries = open_zip(path).infolist()
    except (*ZIP_ERRORS, UnicodeDecodeError):
        raise InputError(DAMAGED) from None
    return [entry for entry in entries if not entry.is_dir()]


def check_readable(entry: zipfile.ZipInfo) -> None:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise InputError(ENCRYPTED)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA, _DEFLATE64):
        raise InputError("The zip uses a rare compression, such as bzip2. Unpack it, and give the folder.")


def check_any_readable(entries: Sequence[zipfile.ZipInfo]) -> None:
    """One message for the archive, if none of these can be read. Otherwise each gets its own when it is read."""
    causes = []
    for entry in entries:
        try:
            check_readable(entry)
            return
        except InputError as cause:
            causes.append(cause)
    if causes:
        raise causes[0]


def check_size(entry: zipfile.ZipInfo, limit: limits.Limit = limits.ENTRY) -> None:
    limit.check(math.inf if entry.comment == TOO_LARGE else entry.file_size, "The archive's entry")


def undecoded_name(entry: zipfile.ZipInfo) -> bytes | None:
    """The bytes of a name whose encoding the zip does not record; None for a name that is text."""
    if entry.filename.isascii() or (entry.flag_bits & _UTF8_FLAG and entry.comment != UNDECODED_NAME):
        return None
    was_in_unicode_field = entry.filename != entry.orig_filename.replace(os.sep, "/")
    return None if was_in_unicode_field else entry.orig_filename.encode("cp437")


def _deflate64_chunks(path: str, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    try:
        import inflate64
    except ImportError:
        raise InputError('A zip packed with Deflate64 needs the "archives" extra: pip install inflate64') from None

    # Described as stored, the entry gives its compressed bytes. The checksum is of the others.
    packed = copy.copy(entry)
    packed.compress_type = zipfile.ZIP_STORED
    packed.file_size = entry.compress_size
    del packed.CRC
    inflater = inflate64.Inflater()
    checksum = size = 0
    with open_zip(path).open(packed) as stream:
        while size < entry.file_size and (piece := stream.read(_SMALL_PIECE)):
            try:
                chunk = inflater.inflate(piece)[: entry.file_size - size]
            except ValueError as error:
                raise zipfile.BadZipFile from error
            checksum = zlib.crc32(chunk, checksum)
            size += len(chunk)
            yield chunk
    if checksum != entry.CRC:
        raise zipfile.BadZipFile


def chunks_of(path: str, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """An entry's bytes. They end at its declared size, so checking that size bounds them."""
    check_readable(entry)
    if entry.compress_type == _DEFLATE64:
        yield from _deflate64_chunks(path, entry)
        return
    step = _SMALL_PIECE if entry.compress_type == zipfile.ZIP_LZMA else 1 << 20
    with open_zip(path).open(entry) as stream:
        while chunk := stream.read(step):
            yield chunk
