"""Comparing and ordering names the way people mean them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from evaluator.advice import Use
from evaluator.errors import InputError

IMAGE_EXTENSIONS = frozenset({
    "png", "jpg", "jpeg", "jpe", "jfif", "bmp", "tif", "tiff", "webp", "gif", "pbm", "pgm", "ppm", "pnm", "pfm",
    "npy", "npz", "nii", "nrrd", "mha",
})  # fmt: skip
ARCHIVE_EXTENSIONS = ("zip", "tar", "tar.gz", "tgz", "tar.bz2", "tar.xz", "7z", "rar")
_ARCHIVE = re.compile(rf"\.({'|'.join(map(re.escape, ARCHIVE_EXTENSIONS))})$", re.IGNORECASE)
_CHECKPOINTS = (".pth.tar", ".pt.tar", ".ckpt.tar")  # PyTorch's examples name weights so, though they are no tar.
_CLUTTER = frozenset({"__macosx", ".ipynb_checkpoints", ".git", ".svn", "__pycache__", "@eadir"})
_DIGITS = re.compile(r"([0-9]+)")
_SEPARATOR = re.compile(r"(?<![0-9])[-_. ]+|[-_. ]+(?![0-9])")
# From a root to the last folder of a path. A folder's name may have spaces, but does not start or end with one.
_FOLDER = r"[^/\\\s'\"](?:[^/\\\n'\"]*[^/\\\s'\"])?[/\\]"
_ABSOLUTE = re.compile(rf"(?<![^\s'\"=(])(?:[A-Za-z]:)?[/\\]{{1,2}}(?:{_FOLDER})*({_FOLDER})")
_ROBOFLOW = re.compile(r"(_(jpe?g|png|bmp|tiff?|webp))?\.rf\.[0-9a-zA-Z]{20,}", re.IGNORECASE)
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


@lru_cache(maxsize=65536)  # A name recurs for each method.
def split_extension(name: str) -> tuple[str, str]:
    """The stem and the lower-case extension of an image's name; other names have no extension."""
    if name[-7:].lower() == ".nii.gz":
        return name[:-7], "nii.gz"
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot and extension.lower() in IMAGE_EXTENSIONS else (name, "")


def without_hashes(names: Iterable[str]) -> dict[str, str]:
    """Return each name without the _jpg.rf.<hash> that Roboflow adds, unless two would then be equal."""
    short = {name: _ROBOFLOW.sub("", name) if ".rf." in name else name for name in names}
    uses = Counter(short.values())
    return {name: own if uses[own] == 1 else name for name, own in short.items()}


def may_be_a_folder(name: str) -> bool:
    """Or an archive; not a file such as best.pth."""
    return is_archive(name) or not re.search(r"\.[A-Za-z]{1,5}$", name)


def is_image(name: str) -> bool:
    return bool(split_extension(name)[1])


def is_archive(name: str) -> bool:
    return _ARCHIVE.search(name) is not None and not name.endswith(_CHECKPOINTS)


def archive_stem(name: str) -> str:
    return _ARCHIVE.sub("", name) or name


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names, for a message."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def without_absolute_paths(text: str) -> str:
    """Return the text with each absolute path cut down to its last folder and its file."""
    return _ABSOLUTE.sub(r"…/\1", text)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def split_renames(renames: Sequence[str] | None, known: Sequence[str], option: str = "rename") -> dict[str, str]:
    """From OLD=NEW, where both may contain "="."""
    names = {}
    for text in renames or []:
        fitting = [name for name in known if text.startswith(f"{name}=")]
        if not fitting:
            raise InputError(
                Use(option, text), f" must start with one of {', '.join(known) or 'no names'}, and then =."
            )
        old = max(fitting, key=len)
        names[old] = text.removeprefix(f"{old}=")
    return names


def group_of(image: str) -> str:
    """The sub-folder in an image's name, such as its clip; "" without one."""
    return image.rpartition("/")[0]
