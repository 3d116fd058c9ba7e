"""A layout: which files are masks, predictions and photos, and of what."""

from dataclasses import dataclass
from typing import NamedTuple

from evaluator.inputs.files.listing import Role
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.problems import Problem
from evaluator.inputs.submissions import Submission


class NamedFile(NamedTuple):
    image: str  # "clip/frame" or "name": what the file shows, without affixes or extension
    file: FileRef


@dataclass(frozen=True)
class FileSet:
    key: str  # its source and its place in it, which stay the same whatever other sources come and go
    role: Role
    dataset: str
    method: str
    where: str  # a pattern for its files, such as Res/*_GS
    files: tuple[NamedFile, ...]
    extras: tuple[NamedFile, ...] = ()  # second candidates, which lost to an exact name
    strays: tuple[NamedFile, ...] = ()  # files that fit no mask
    why_ignored: Problem | None = None
    source: str = ""  # the path of the folder or archive that it was found in
    seed: str | None = None
    step: int | None = None

    @property
    def submission(self) -> Submission:
        return Submission(self.method, self.seed, self.step)

    @property
    def count(self) -> int:
        return len(self.files) + len(self.strays)


class Rivalry(NamedTuple):
    """The keys of the set that was taken as the masks, and of one that might be just as well."""

    chosen: str
    rival: str


@dataclass(frozen=True)
class Layout:
    sets: tuple[FileSet, ...]
    problems: tuple[Problem, ...] = ()
    rivalries: tuple[Rivalry, ...] = ()

    def rival_sets(self) -> list[list[FileSet]]:
        """For each set of masks that has rivals: it, and then those."""
        sets = {file_set.key: file_set for file_set in self.sets}
        candidates: dict[str, list[FileSet]] = {}
        for chosen, rival in self.rivalries:
            candidates.setdefault(chosen, [sets[chosen]]).append(sets[rival])
        return list(candidates.values())
