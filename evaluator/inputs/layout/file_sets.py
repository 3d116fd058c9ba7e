"""A layout: which files are masks, predictions and photos, and of what."""

from dataclasses import dataclass
from typing import NamedTuple

from evaluator.errors import AmbiguousInput, Reading
from evaluator.inputs.files.listing import Role
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.sources import Source, as_options
from evaluator.inputs.problems import Problem
from evaluator.inputs.submissions import Submission
from evaluator.options import LabelClass


class NamedFile(NamedTuple):
    image: str  # "clip/frame" or "name": what the file shows, without affixes or extension
    file: FileRef


@dataclass(frozen=True)
class FileSet:
    key: str  # its source and its place in it, which stay the same whatever other sources come and go
    role: Role
    dataset: str
    method: str
    where: str  # a short pattern for its files, such as Res/*_GS
    files: tuple[NamedFile, ...]
    why_ignored: Problem | None = None
    source: str = ""  # the path of the folder, archive or pattern that it was found in
    seed: str | None = None
    step: int | None = None
    origin: Source | None = None  # the pattern that matched it, typed or proposed; None once it is corrected
    pattern: str = ""  # that pattern, narrowed to this set
    general: str = ""  # that pattern, as short as `where`

    @property
    def submission(self) -> Submission:
        return Submission(self.method, self.seed, self.step)


class Choice(NamedTuple):
    line: str
    patterns: tuple[Source, ...]


class Question(NamedTuple):
    text: str
    choices: tuple[Choice, ...]  # the likeliest first

    def as_error(self) -> AmbiguousInput:
        return AmbiguousInput(
            self.text, [Reading(tuple(as_options(patterns)), line) for line, patterns in self.choices]
        )


@dataclass(frozen=True)
class Layout:
    sets: tuple[FileSet, ...]
    problems: tuple[Problem, ...] = ()
    question: Question | None = None  # Until it is answered, the sets are only the likeliest reading.
    are_masks_named: bool = True  # False if only their pixels say so, as those of binary predictions would too
    classes: tuple[LabelClass, ...] = ()  # that its annotation files name
    has_normal_images: bool = False  # They came without masks, and were given empty ones.

    @property
    def patterns(self) -> tuple[Source, ...]:
        """Patterns that give the sets in use; none if patterns cannot say them."""
        in_use = [file_set for file_set in self.sets if file_set.role != "ignored"]
        if not all(file_set.pattern for file_set in in_use):
            return ()
        # A pattern stands for all its sets only while none of them is corrected.
        corrected = {file_set.general for file_set in self.sets if file_set.origin is None}
        has_datasets = len({file_set.dataset for file_set in in_use}) > 1
        patterns = []
        for file_set in sorted(in_use, key=lambda file_set: ["mask", "prediction", "photo"].index(file_set.role)):
            method = file_set.method if file_set.role == "prediction" else ""
            name = (
                file_set.dataset
                if file_set.role == "mask"
                else f"{method}@{file_set.dataset}"
                if has_datasets
                else method
            )
            own = Source.named(file_set.pattern, file_set.role, name)
            patterns.append(file_set.origin if file_set.origin and file_set.general not in corrected else own)
        return tuple(dict.fromkeys(patterns))
