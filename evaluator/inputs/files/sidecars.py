"""Small files that describe the images near them, such as a list of the classes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.text import printable

_LEVELS_UP = 3


def _places(file: FileRef, name: str) -> Iterator[FileRef]:
    folders = (PurePosixPath(file.member) if file.member else Path(file.location)).parents
    for folder in folders[: _LEVELS_UP + 1]:
        path = str(folder / name)
        shown = printable(f"{folder.name}/{name}".lstrip("/"))
        yield FileRef(shown, file.location, path) if file.member else FileRef(shown, path)


def sidecars(files: Iterable[FileRef], name: str, roots: Roots) -> Iterator[tuple[FileRef, bytes]]:
    """Yield the files of this name in or a little above the folders of some files, the nearest first."""
    for place in dict.fromkeys(place for file in files for place in _places(file, name)):
        if roots.allows(place.location):
            with suppress(InputError):  # There is none.
                yield place, read_bytes(place)
