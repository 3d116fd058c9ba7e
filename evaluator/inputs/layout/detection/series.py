"""Series: files of one folder that are named alike."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.detection.vocabulary import without_mask_word
from evaluator.inputs.names import fold, split_extension

Item = TypeVar("Item")
_NUMBER = re.compile(r"[0-9]+")
_MOST_TAGS = 30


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
    def spelled_tag(self) -> str:
        """The tag in its files' letter case; * without one."""
        stem = self.files[0].stem
        prefix, _, suffix = self.tag.partition("*")
        return f"{stem[: len(prefix)]}*{stem[len(stem) - len(suffix) :]}"

    @property
    def where(self) -> str:
        return self.source.path(*self.folder, self.spelled_tag)

    @cached_property
    def address(self) -> list[str]:
        """Its folder's whole path, which can be compared across sources."""
        return self.files[0].ref.folder.split("/")

    def nearness(self, other: "Series") -> int:
        return shared_start([self.address, other.address])

    @cached_property
    def numbering(self) -> str | None:
        """The form of its names, such as frame#, if they differ in numbers only, as a clip's frames do."""
        forms = Counter(_NUMBER.sub("#", fold(file.stem)) for file in spread(self.files, 50))
        form = forms.most_common(1)[0][0]
        return form if len(forms) <= 2 and "#" in form else None

    @property
    def is_evenly_numbered(self) -> bool:
        numbers = sorted(int(numbers[-1]) for file in self.files if (numbers := _NUMBER.findall(file.stem)))
        steps = Counter(later - earlier for earlier, later in pairwise(numbers))
        return len(numbers) > 3 and 2 * max(steps.values()) > steps.total()


def list_series(source: Listing) -> list[Series]:
    """One series for each folder."""
    return [
        Series(source, folder, [File(*split_extension(name), ref) for name, ref in files])
        for folder, files in sorted(source.folders.items())
    ]


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of them, evenly from all."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def shared_start(paths: Iterable[Sequence[str]]) -> int:
    """How many leading parts all paths have in common."""
    columns = list(zip(*paths, strict=False))
    return next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))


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
    parts = []
    for tag, files in sorted(groups.items()):
        twins = by_extension(files)
        parts += [Series(series.source, series.folder, twin, tag, len(twins) > 1) for twin in twins]
    return parts


@lru_cache(maxsize=65536)  # A name recurs for each method.
def mask_tag(stem: str) -> str:
    """*_gt for 0001_GT; nothing for a name without a word for masks."""
    bare = stem if stem.isdigit() else without_mask_word(stem)
    if bare == stem:
        return ""
    return fold(f"*{stem[len(bare) :]}" if stem.startswith(bare) else f"{stem[: -len(bare)]}*")


def split_by_mask_word(series: Series) -> list[Series]:
    return _split(series, [mask_tag(file.stem) for file in series.files])


def split_by_last_word(series: Series) -> list[Series]:
    """For a folder such as 1_a.png, 1_b.png, whose affixes are in no vocabulary."""
    ends = [fold(file.stem).rpartition("_") for file in series.files]
    counts = Counter(word for base, _, word in ends if base)
    # A word that starts with a digit, such as 1stHO, may be the image's own number unless it recurs.
    words = {word for word, count in counts.items() if word[:1].isalpha() or (count > 2 and not word.isdigit())}
    if len(words) > _MOST_TAGS:
        words.clear()
    return _split(series, (f"*_{word}" if base and word in words else "" for base, _, word in ends))
