"""Step 1: group the files into series, whose paths differ only in the image's name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.affixes import Affixes, shared_start
from evaluator.inputs.layout.words import SEPARATORS, mask_affixes, meaning
from evaluator.inputs.names import archive_stem, fold, split_extension, without_hashes

Item = TypeVar("Item")
Parts = tuple[str, ...]
IMAGE = "\0"  # stands for the image's name in a path
_NUMBER = re.compile(r"[0-9]+")
_LEVELS_ABOVE = 3  # of the folders around a source, which may name its dataset or method
_MOST_FILES_OF_A_CASE = 24
_FEWEST_UNNAMED_CASES = 5


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Return at most `count` of them, evenly from all."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


@dataclass(frozen=True, eq=False)
class Series:
    source: Listing
    parts: Parts  # of the whole path, without the extension and with IMAGE in it
    root: int  # the part that is the source
    start: int  # the first part that not all files have
    files: Mapping[str, FileRef]  # by the image's name
    twin_extension: str = ""  # its own, if files of another extension have the same names
    prefix: str = ""
    suffix: str = ""
    is_of_a_defect: bool = False  # Its folder lies beside one of normal images.

    @cached_property
    def levels(self) -> Parts:
        """The names of its folders from `start` on, and last what its files' names have besides the image's."""
        affixes = f"{self.prefix} {self.suffix}"
        return tuple(
            part.replace(IMAGE, affixes).strip(SEPARATORS) if IMAGE in part else archive_stem(part)
            for part in self.parts[self.start :]
        )

    @property
    def above(self) -> int:
        """How many of the levels lie around the source. Their words say nothing about its files."""
        return max(self.root - self.start, 0)

    @property
    def wrappers(self) -> Parts:
        """The names of the folders that all files lie in."""
        first = max(self.root - min(len(self.source.above), _LEVELS_ABOVE), 0)
        return tuple(map(archive_stem, self.parts[first : self.start]))

    @property
    def inner_wrappers(self) -> Parts:
        """Those from the source's own name on."""
        return tuple(map(archive_stem, self.parts[self.root : self.start]))

    @cached_property
    def by_key(self) -> dict[str, FileRef]:
        return {fold(name): file for name, file in self.files.items()}

    @property
    def sample(self) -> FileRef:
        return next(iter(self.files.values()))

    @cached_property
    def numbering(self) -> str | None:
        """The form of its names, such as frame#, if they differ only in numbers, as those of many folders do."""
        forms = {_NUMBER.sub("#", name) for name in spread(list(self.by_key), 50)}
        return min(forms) if len(forms) <= 2 and "#" in min(forms) else None

    @property
    def is_evenly_numbered(self) -> bool:
        numbers = sorted(int(numbers[-1]) for name in self.files if (numbers := _NUMBER.findall(name)))
        steps = Counter(later - earlier for earlier, later in pairwise(numbers))
        return len(numbers) > 3 and 2 * max(steps.values()) > steps.total()

    def cut(self, affixes: Affixes, known: Collection[str] | None = None) -> "Series":
        """Return the files that have these affixes, named without them. `known` are the only names to take."""
        prefix, suffix = affixes
        files = {}
        for name, file in self.files.items():
            core = name[len(prefix) : len(name) - len(suffix)]
            if core and (prefix + core + suffix).lower() == name.lower() and (known is None or fold(core) in known):
                files[core] = file
        return replace(self, files=files, prefix=self.prefix + prefix, suffix=suffix + self.suffix)

    def without(self, other: "Series") -> "Series":
        taken = set(other.files.values())
        return replace(self, files={name: file for name, file in self.files.items() if file not in taken})

    def is_beside(self, other: "Series") -> bool:
        """Return True if the two folders differ in one name at most, as One/gt and One/edge or gt/One and A/One do."""
        mine, theirs = self.parts[:-1], other.parts[:-1]
        return len(mine) == len(theirs) and sum(a != b for a, b in zip(mine, theirs, strict=True)) <= 1


Folders = Mapping[Parts, list[tuple[str, FileRef]]]


def _folders(source: Listing) -> Folders:
    if source.is_stated:
        return source.folders
    by_path: dict[str, list[tuple[str, FileRef]]] = {}
    for name, file in (named for files in source.folders.values() for named in files):
        by_path.setdefault(file.folder, []).append((unicodedata.normalize("NFC", name), file))
    return {tuple(path.split("/")): files for path, files in sorted(by_path.items())}


def _case_depth(folder: Parts) -> int:
    """Return the depth of the last folder that is called more than gt or images."""
    return max((depth for depth, name in enumerate(folder) if not meaning(name).is_plain), default=0)


def _case_names(all_folders: Iterable[Folders]) -> set[str]:
    """Return the names of the folders that each hold one image, as cases/7/gt.png and p7/p7_seg.png do."""
    cases: dict[tuple[Parts, str], set[str]] = {}
    for folder, files in (item for folders in all_folders for item in folders.items()):
        depth = _case_depth(folder)
        case = folder[depth]
        stems = [split_extension(name)[0] for name, _ in files[: _MOST_FILES_OF_A_CASE + 1]]
        rests = [stem.replace(case, "") if _NUMBER.search(case) else stem for stem in stems]
        if len(files) > _MOST_FILES_OF_A_CASE or (all(map(_NUMBER.search, filter(None, rests))) and len(files) > 1):
            continue
        for stem, rest in zip(stems, rests, strict=True):
            if not _NUMBER.search(rest) and (rest != stem or meaning(stem).is_plain or len(files) == 1):
                cases.setdefault((folder[:depth], rest), set()).add(case)
    return {
        case
        for (_, rest), names in cases.items()
        if len(names) >= (2 if meaning(rest).is_plain else _FEWEST_UNNAMED_CASES)
        for case in names
    }


def _by_extension(files: Sequence[tuple[str, str, FileRef]]) -> dict[str, dict[str, FileRef]]:
    """Return the files of each extension if many names come with two, like x.jpg and x.png; else all as one."""
    by_name = {name: file for name, _, file in files}
    if len(by_name) > 0.75 * len(files):
        return {"": by_name}
    extensions = dict.fromkeys(extension for _, extension, _ in files)
    return {extension: {name: file for name, own, file in files if own == extension} for extension in extensions}


def _with_masks_apart(series: Series) -> Iterator[Series]:
    """Split off the files whose names call them masks, such as 1_gt beside 1_pred."""
    sample = spread(list(series.files), 101)
    for affixes, count in Counter(map(mask_affixes, sample)).most_common():
        if any(affixes) and 50 * count > len(sample) and (called := series.cut(affixes)).files:
            yield called
            series = series.without(called)
    if series.files:
        yield series


def list_series(sources: Sequence[Listing]) -> list[Series]:
    folders = {source: _folders(source) for source in sources}
    cases = _case_names(own for source, own in folders.items() if not source.is_stated)
    by_path: dict[tuple[Listing, Parts], list[tuple[str, str, FileRef]]] = {}
    roots = {}
    for source, own in folders.items():
        deepest = min(map(len, own), default=1) - 1
        roots[source] = 0 if source.is_stated else min(Path(source.location).as_posix().count("/"), deepest)
        for folder, files in own.items():
            depth = _case_depth(folder)
            if folder[depth] in cases and depth > roots[source] and len(files) <= _MOST_FILES_OF_A_CASE:
                for name, file in files:
                    stem, extension = split_extension(name)
                    parts = (*folder[:depth], IMAGE, *folder[depth + 1 :], stem.replace(folder[depth], IMAGE))
                    by_path.setdefault((source, parts), []).append((folder[depth], extension, file))
            else:
                short = without_hashes(name for name, _ in files)
                by_path[source, (*folder, IMAGE)] = [(*split_extension(short[name]), file) for name, file in files]

    common = shared_start(parts[: parts.index(IMAGE)] for _, parts in by_path)
    all_series: list[Series] = []
    for (source, parts), named in by_path.items():
        start = max(common, roots[source] - min(len(source.above), _LEVELS_ABOVE))
        for extension, by_name in _by_extension(named).items():
            series = Series(source, parts, roots[source], start, by_name, extension)
            all_series += [series] if source.is_stated or parts[-2] == IMAGE else _with_masks_apart(series)
    return all_series
