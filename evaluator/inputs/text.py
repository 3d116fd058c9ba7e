"""From bytes to text, for the files that users bring and for names whose encoding was not recorded."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from evaluator.advice import Use
from evaluator.errors import AmbiguousInput, InputError, Reading

LARGEST_FILE = 64 << 20
# Short texts fit many encodings, so only those that Excel, Notepad and Windows' zip tools write are considered.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_EAST_ASIAN = ("gb18030", "cp932", "cp949")
_OF_FILES = (*_UNICODE, *_EAST_ASIAN, "big5", "cp1250", "cp1251", "cp1252")
_OF_NAMES = ("utf-8", *_EAST_ASIAN, "cp437", "cp850", "cp866")
_CONFIDENT = 0.2  # Below it, chardet takes French for Polish.
# A cell of one Chinese character can be valid UTF-8 for a symbol such as ¥, which chardet then trusts.
_ONE_SYMBOL = re.compile(rb"[\x00-\x7f]*[,;\t\n]\xc2[\xa1-\xbf](?![A-Za-z0-9])[\x00-\x7f]*")
# A high byte may be the first of two, whose second looks like ASCII.
_WORD = re.compile(rb"(?:[A-Za-z]|[\x80-\xff][\x40-\xff]?)+")


class Decoded(NamedTuple):
    text: str
    encoding: str


def check_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {name!r}. Try utf-8, cp1252, gbk, big5, cp932 or cp949.") from None
    return name


def is_unicode(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf")


def _readings(data: bytes, encodings: Iterable[str]) -> list[Reading]:
    """Return one for each different text that the encodings give, with a few of its words beyond ASCII."""
    readings: dict[str, Reading] = {}
    for encoding in encodings:
        words = [word for word in re.split(r"[ -,;|\t\r\n]+", data.decode(encoding, "replace")) if not word.isascii()]
        shown = ", ".join(word[:30] for word in list(dict.fromkeys(words))[:3])
        readings.setdefault("".join(words), Reading((Use("encoding", codecs.lookup(encoding).name),), shown))
    return list(readings.values())[:3]


def _encoding_of_file(data: bytes, name: str) -> str | None:
    import chardet

    # All of it is looked at, since a long table may have its first accent near the end.
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=LARGEST_FILE, include_encodings=_OF_FILES, no_match_encoding="utf-8"
    )
    encodings = [guess["encoding"] for guess in guesses if guess["encoding"]]
    is_unsure = bool(encodings) and not is_unicode(encodings[0]) and guesses[0]["confidence"] < _CONFIDENT
    if _ONE_SYMBOL.fullmatch(data):
        is_unsure, encodings = True, ["utf-8", "gb18030"]
    if is_unsure and len(readings := _readings(data, encodings)) > 1:
        raise AmbiguousInput(f"{name} has too little text to tell its encoding. Which reads right?", readings)
    return next(iter(encodings), None)


def decode_text(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    if len(data) > LARGEST_FILE:
        raise InputError(f"{name} is too large for a table, a list or a config. The limit is {LARGEST_FILE >> 20} MB.")
    encoding = check_encoding(encoding) if encoding else _encoding_of_file(data, name)
    if encoding is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text or CSV.")
    try:
        return Decoded(data.decode(encoding).removeprefix("\ufeff"), encoding)
    except UnicodeError:
        raise InputError(
            f"{name} is not text in {encoding}. Save it as UTF-8, or give its ", Use("encoding"), "."
        ) from None


def read_small_file(path: Path) -> bytes:
    """Enough of the file to read it whole, or to refuse it as too large."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: There is no such file.")
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def encoding_of_names(names: Iterable[bytes]) -> str:
    """One encoding for all. It is judged on their words beyond ASCII, which the rest of a path would drown."""
    import chardet

    words = dict.fromkeys(word for name in names for word in _WORD.findall(name) if not word.isascii())
    guess = chardet.detect(b" ".join(list(words)[:2000]), include_encodings=_OF_NAMES, no_match_encoding="utf-8")
    return guess["encoding"] or "utf-8"


def undecoded_bytes(name: str) -> bytes | None:
    """The bytes of a name that the system could not decode; None for a name that is text."""
    is_undecoded = not name.isascii() and re.search("[\udc80-\udcff]", name)
    return name.encode("utf-8", "surrogateescape") if is_undecoded else None


def decode_name(name: bytes, encoding: str) -> str:
    # Bytes that do not fit are spelled out, so that different names stay different.
    text = name.decode(encoding, "surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", text)


def printable(name: str) -> str:
    """A name from the file system as text."""
    raw = undecoded_bytes(name)
    return name if raw is None else decode_name(raw, encoding_of_names([raw]))
