"""A layout: which files are masks, predictions and photos, and of what."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from evaluator.errors import InputError
from evaluator.inputs.files.listing import Role
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.problems import Problem


class NamedFile(NamedTuple):
    image: str  # "clip/frame" or "name": what the file shows, without affixes or extension
    file: FileRef


@dataclass(frozen=True)
class FileSet:
    key: str  # stays the same when the sources are listed again
    role: Role
    dataset: str
    method: str
    where: str  # a pattern for its files, such as Res/*_GS
    files: tuple[NamedFile, ...]
    extras: tuple[NamedFile, ...] = ()  # second candidates, which lost to an exact name
    strays: tuple[NamedFile, ...] = ()  # files that fit no mask
    why_ignored: Problem | None = None
    source: str = ""  # the path of the folder or archive that it was found in

    @property
    def count(self) -> int:
        return len(self.files) + len(self.strays)


@dataclass(frozen=True)
class Layout:
    sets: tuple[FileSet, ...]
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Correction:
    key: str
    role: Role
    dataset: str
    method: str


def apply_corrections(layout: Layout, corrections: Iterable[Correction]) -> Layout:
    by_key = {correction.key: correction for correction in corrections}
    origins: dict[str, set[str]] = {}
    for found in layout.sets:
        wanted = by_key.get(found.key, found)
        if wanted.role == "mask":
            origins.setdefault(wanted.dataset, set()).add(found.dataset)

    def corrected(found: FileSet) -> FileSet:
        wanted = by_key.get(found.key, found)
        if wanted.role != "ignored" and not (wanted.dataset and (wanted.method or wanted.role != "prediction")):
            raise InputError(f"{found.where} needs a {'method' if wanted.dataset else 'dataset'} name.")
        # Files that fitted no mask are images like the others once they are the masks.
        files, strays = (found.files + found.strays, ()) if wanted.role == "mask" else (found.files, found.strays)
        if len(origins.get(wanted.dataset, ())) > 1:  # Datasets that are given one name become its groups.
            files = tuple(NamedFile(f"{found.dataset}/{image}", file) for image, file in files)
        why = found.why_ignored if found.role == "ignored" else Problem("left_out", found.where, "Left out by choice.")
        return replace(
            found,
            role=wanted.role,
            dataset=wanted.dataset,
            method=wanted.method,
            files=files,
            strays=strays,
            why_ignored=why,
        )

    message = "A correction of the layout no longer fits any files, and was not applied."
    keys = {found.key for found in layout.sets}
    lost = [Problem("guess", key.replace("|", " "), message) for key in by_key if key not in keys]
    return Layout(tuple(map(corrected, layout.sets)), (*layout.problems, *lost))
