"""Comparing and ordering names the way people mean them."""

import re
import unicodedata
from functools import lru_cache

IMAGE_EXTENSIONS = frozenset({"png", "jpg", "jpeg", "jpe", "bmp", "tif", "tiff", "webp", "gif", "npy"})
_CLUTTER = frozenset({"__macosx", ".ipynb_checkpoints", ".git", ".svn", "__pycache__", "@eadir"})
_DIGITS = re.compile(r"([0-9]+)")
_SEPARATOR = re.compile(r"(?<![0-9])[-_. ]+|[-_. ]+(?![0-9])")
TOKEN = re.compile(r"[0-9]+|[^\W0-9_]+")


def fold(name: str) -> str:
    """A name without letter case or Unicode form."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


@lru_cache(maxsize=65536)
def folder_key(name: str) -> str:
    """Equal for spellings of one folder, such as DUTS-TE and duts_te; 1-1 and 11 stay apart."""
    return _SEPARATOR.sub("", fold(name)).replace("_", "-") or name


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts 2 before 10."""
    return [int(part) if index % 2 else part for index, part in enumerate(_DIGITS.split(fold(name)))], name


def is_clutter(name: str) -> bool:
    return name.startswith("._") or name.lower() in _CLUTTER


def split_extension(name: str) -> tuple[str, str]:
    """The stem and the lower-case extension of an image's name; other names have no extension."""
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot and extension.lower() in IMAGE_EXTENSIONS else (name, "")


def decode_legacy(raw: bytes) -> str:
    """A name whose encoding was not recorded: UTF-8 from macOS and Linux, GBK from Chinese Windows."""
    for encoding in ("utf-8", "gbk"):
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    return raw.decode("cp437")


def printable(name: str) -> str:
    """A name from the file system, with any bytes that it could not decode made into text."""
    return name if name.isascii() else decode_legacy(name.encode("utf-8", "surrogateescape"))
