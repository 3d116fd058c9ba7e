"""Series: files of one folder that are named alike."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.appearance import Look, Peek
from evaluator.inputs.layout.detection.vocabulary import without_mask_word
from evaluator.inputs.names import fold, split_extension


class File(NamedTuple):
    stem: str
    extension: str
    ref: FileRef


@dataclass(eq=False)
class Series:
    source: Listing
    folder: tuple[str, ...]
    files: list[File]
    tag: str = ""  # the affix that set it apart in its folder, as a pattern such as *_gt
    has_twin: bool = False  # Its folder has the same names with another extension.

    def bare(self, stem: str) -> str:
        prefix, _, suffix = self.tag.partition("*")
        return stem[len(prefix) : len(stem) - len(suffix)]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(fold(self.bare(file.stem)) for file in self.files)

    @property
    def where(self) -> str:
        return self.source.path(*self.folder, self.tag or "*")


def list_series(source: Listing) -> list[Series]:
    """One series for each folder."""
    return [
        Series(source, folder, [File(*split_extension(name), ref) for name, ref in files])
        for folder, files in sorted(source.folders.items())
    ]


def look_of(files: Sequence[File], peek: Peek, wanted: int = 3) -> Look | None:
    """The middle look of the first files that have one."""
    looks: list[Look] = []
    for file in files[: wanted + 5]:
        if len(looks) < wanted and (look := peek(file.ref)) is not None:
            looks.append(look)
    return sorted(looks)[len(looks) // 2] if looks else None


def by_extension(files: list[File]) -> list[list[File]]:
    """The files of each extension, if many names come with two, like x.jpg and x.png; else all as one."""
    extensions = Counter(file.extension for file in files)
    if len(extensions) == 1 or len(files) - len({file.stem for file in files}) < len(files) / 4:
        return [files]
    return [[file for file in files if file.extension == extension] for extension in extensions]


def _split(series: Series, tags: Iterable[str]) -> list[Series]:
    groups: dict[str, list[File]] = {}
    for tag, file in zip(tags, series.files, strict=True):
        groups.setdefault(tag, []).append(file)
    # An affix marks a series only if it is on all files, or if the rest of the name recurs without
    # it. Otherwise it is part of a name, as in face_mask.png.
    for tag in [tag for tag in groups if tag and len(groups) > 1]:
        tagged = Series(series.source, series.folder, groups[tag], tag)
        others = "\n".join(file.stem for other in groups if other != tag for file in groups[other])
        recurs = any(tagged.bare(file.stem) in others for file in groups[tag][:5])
        if not recurs or len(groups[tag]) * 50 < len(series.files):
            groups.setdefault("", []).extend(groups.pop(tag))
    return [
        Series(series.source, series.folder, part, tag, len(parts) > 1)
        for tag, files in groups.items()
        for parts in [by_extension(files)]
        for part in parts
    ]


def split_by_mask_word(series: Series) -> list[Series]:
    def tag(stem: str) -> str:
        bare = stem if stem.isdigit() else without_mask_word(stem)
        if bare == stem:
            return ""
        return fold(f"*{stem[len(bare) :]}" if stem.startswith(bare) else f"{stem[: -len(bare)]}*")

    return _split(series, (tag(file.stem) for file in series.files))


def split_by_last_word(series: Series) -> list[Series]:
    """For a folder such as 1_a.png, 1_b.png, whose affixes are in no vocabulary."""
    ends = [file.stem.rpartition("_") for file in series.files]
    tags = [f"*_{fold(word)}" if base and word[:1].isalpha() else "" for base, _, word in ends]
    return _split(series, tags if len(set(tags)) <= 30 else [""] * len(tags))


def shared_start(paths: Iterable[Sequence[str]]) -> int:
    """How many leading parts all paths have in common."""
    columns = list(zip(*paths, strict=False))
    return next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))
