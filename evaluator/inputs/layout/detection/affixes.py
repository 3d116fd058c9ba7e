"""Matching a folder's file names to masks: whole names first, then without a common prefix or suffix."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evaluator.inputs.layout.detection.claims import Masks
from evaluator.inputs.layout.detection.series import File, Series, shared_start, spread
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import TOKEN, fold

Affixes = tuple[str, str]
EXACT: Affixes = ("", "")
_NUMBER = re.compile(r"[0-9]+")
_SAMPLE = 2000
_MOST_OWNERS = 50  # Frame 1 is in every clip; a few of them tell enough.


class Owner(NamedTuple):
    """The mask that a name may mean."""

    masks: Masks
    mask: File
    image: str
    dropped: Affixes  # what was cut from the mask's name to give this key


class Match(NamedTuple):
    file: File
    masks: Masks
    mask: File
    image: str


@dataclass
class Matches:
    variants: dict[Affixes, list[Match]] = field(default_factory=dict)
    lone: list[Match] = field(default_factory=list)  # with an affix that no other file has
    strays: list[File] = field(default_factory=list)


def common_affixes(names: Sequence[str]) -> Affixes:
    """The prefix and suffix that all names share, cut back so that no word or number is split."""
    if len(names) < 2:
        return EXACT
    first, backwards = names[0], [name[::-1] for name in names]
    prefix = shared_start([min(names), max(names)])
    suffix = shared_start([min(backwards), max(backwards)])
    tokens = list(TOKEN.finditer(first))

    def is_whole(token: str, start: int, from_end: bool) -> bool:
        """Whether the token ends there in every name."""
        edge = -start - len(token) - 1 if from_end else start + len(token)
        beside = {name[edge] for name in names if -len(name) <= edge < len(name)}
        return not any(c.isdigit() if token.isdigit() else c.isalpha() for c in beside)

    varying = [
        token
        for token in tokens
        if not (token.end() <= prefix and is_whole(token[0], token.start(), False))
        and not (len(first) - token.start() <= suffix and is_whole(token[0], len(first) - token.end(), True))
    ]
    if not varying:
        return EXACT
    return first[: min(varying[0].start(), prefix)], first[max(varying[-1].end(), len(first) - suffix) :]


class NameIndex:
    """The names by which some masks may be asked for."""

    def __init__(self, targets: Sequence[Masks]) -> None:
        self._targets = targets
        self.whole: dict[str, list[Owner]] = {}
        for masks in targets:
            for file in masks.series.files:
                image = masks.series.bare(file.stem)
                for key in {fold(file.stem), fold(image)}:
                    self.whole.setdefault(key, []).append(Owner(masks, file, image, EXACT))
        self._shortened: dict[str, list[Owner]] | None = None

    def shortened(self) -> dict[str, list[Owner]]:
        """Whole names, and names without what all masks of a folder share."""
        if self._shortened is None:
            keys: dict[str, list[Owner]] = {}
            for masks in self._targets:
                images = [masks.series.bare(file.stem) for file in masks.series.files]
                names = [fold(image) for image in images]
                prefix, suffix = common_affixes(names)
                for dropped in sorted({(prefix, ""), ("", suffix), (prefix, suffix)} - {EXACT}):
                    for file, image, name in zip(masks.series.files, images, names, strict=True):
                        key = name[len(dropped[0]) : len(name) - len(dropped[1])]
                        keys.setdefault(key, []).append(Owner(masks, file, image, dropped))
            self._shortened = keys | self.whole
        return self._shortened


def _numbers_differ(first: Affixes, second: Affixes) -> bool:
    """case7_01 is not case8_01. But 01_19_left8bit is 01_19_gt: the numbers agree as far as both go."""
    if second == EXACT:
        return False
    numbers = (zip(_NUMBER.findall(a), _NUMBER.findall(b), strict=False) for a, b in zip(first, second, strict=True))
    return any(mine != theirs for pairs in numbers for mine, theirs in pairs)


def _readings(name: str, keys: dict[str, list[Owner]], lengths: set[int]) -> Iterator[tuple[Affixes, str]]:
    spans = [token.span() for token in TOKEN.finditer(name)]
    ends = {len(name), *(end for _, end in spans)}
    for start in {0, *(start for start, _ in spans)}:
        for end in ends:
            if end - start in lengths and (key := name[start:end]) in keys:
                affixes, dropped = (name[:start], name[end:]), keys[key][0].dropped
                if not _numbers_differ(affixes, dropped):
                    yield affixes, key


def _all_readings(names: list[str], keys: dict[str, list[Owner]], lengths: set[int]) -> list[list[tuple[Affixes, str]]]:
    """Every way to read each name. In a large folder, the affixes that a sample agrees on are tried first."""
    sample = [list(_readings(name, keys, lengths)) for name in names[:: len(names) // _SAMPLE + 1]]
    if len(sample) == len(names):
        return sample
    votes = Counter(affixes for options in sample for affixes, _ in options)
    winners = Counter(max((a for a, _ in options), key=votes.__getitem__) for options in sample if options)
    usual = [affixes for affixes, count in winners.most_common(50) if count >= 5]

    def read(name: str) -> list[tuple[Affixes, str]]:
        for affixes in usual:
            if name.endswith(affixes[1]) and name.startswith(affixes[0]):
                key = name[len(affixes[0]) : len(name) - len(affixes[1])]
                if key in keys and not _numbers_differ(affixes, keys[key][0].dropped):
                    return [(affixes, key)]
        return list(_readings(name, keys, lengths))

    return list(map(read, names))


def _owner(owners: list[Owner], stem: str, favourite: Masks | None) -> Owner | None:
    """The one mask that a name means, if the folder's other names leave no doubt."""
    if len(owners) == 1:
        return owners[0]
    # The first level is the source's own name, which copies of the same masks need not share.
    places = {owner.masks.place[1:] or owner.masks.place for owner in owners[:_MOST_OWNERS]}
    fitting = owners if len(places) == 1 else [owner for owner in owners if owner.masks is favourite]
    spelled_alike = [owner for owner in fitting if owner.image == stem]
    return next(iter(spelled_alike or fitting), None)


def _favourite(candidates: Sequence[list[Owner]]) -> Masks | None:
    """The masks that have the most of these names, and then the nearest number of files; None in a tie."""
    if all(len(owners) == 1 for owners in candidates):
        return None
    votes = Counter(owner.masks for owners in spread(candidates, 200) for owner in owners[:_MOST_OWNERS])
    fits = {masks: (count, -abs(len(masks.series.files) - len(candidates))) for masks, count in votes.items()}
    best_fit = max(fits.values())
    best = [masks for masks, fit in fits.items() if fit == best_fit]
    return best[0] if len(best) == 1 else None


def _by_affixes(
    files: list[File], index: NameIndex, strays: list[File]
) -> dict[Affixes, list[tuple[File, list[Owner]]]]:
    """Each file with the masks that it may mean, under the affixes that most files agree on."""
    by_affixes: dict[Affixes, list[tuple[File, list[Owner]]]] = {}
    rest = []
    for file in files:
        if owners := index.whole.get(fold(file.stem)):
            by_affixes.setdefault(EXACT, []).append((file, owners))
        else:
            rest.append(file)
    if not rest:
        return by_affixes
    # Where whole names pair, a shortened mask name would only pair the wrong images.
    keys = index.whole if by_affixes else index.shortened()
    readings = _all_readings([fold(file.stem) for file in rest], keys, set(map(len, keys)))
    votes = Counter(affixes for options in readings for affixes, _ in options)

    def merit(reading: tuple[Affixes, str]) -> tuple[int, int, bool]:
        """The most usual affixes, then the longest name, then one without a prefix."""
        affixes, key = reading
        return votes[affixes], len(key), not affixes[0]

    for file, options in zip(rest, readings, strict=True):
        if options:
            affixes, key = max(options, key=merit)
            by_affixes.setdefault(affixes, []).append((file, keys[key]))
        else:
            strays.append(file)
    return by_affixes


def _match(file: File, affixes: Affixes, owner: Owner) -> Match:
    """The file's own spelling is kept, so that pairing can prefer the exact one."""
    spelled = file.stem[len(affixes[0]) : len(file.stem) - len(affixes[1])]
    is_same_name = spelled == owner.image or fold(spelled) == fold(owner.image)
    return Match(file, owner.masks, owner.mask, spelled if is_same_name else owner.image)


def match_names(files: list[File], index: NameIndex) -> Matches:
    matches = Matches()
    by_affixes = _by_affixes(files, index, matches.strays)
    most = max(map(len, by_affixes.values()), default=0)
    for affixes, members in by_affixes.items():
        # An affix on one file alone is chance, unless all variants are as small and the name comes first.
        is_common = len(members) > 1 or (most == 1 and (not affixes[0] or meaning(affixes[0]).is_plain))
        favourite = _favourite([owners for _, owners in members])
        for file, owners in members:
            owner = _owner(owners, file.stem, favourite)
            if owner is None:
                matches.strays.append(file)
            elif is_common or affixes == EXACT:
                matches.variants.setdefault(affixes, []).append(_match(file, affixes, owner))
            else:
                matches.lone.append(_match(file, affixes, owner))
    return matches


def _by_core(series: Series) -> tuple[Affixes, dict[str, File]]:
    prefix, suffix = common_affixes([fold(file.stem) for file in series.files])
    return (prefix, suffix), {fold(file.stem).removeprefix(prefix).removesuffix(suffix): file for file in series.files}


def match_masks(masks: Masks, others: Masks) -> tuple[Affixes, list[Match]]:
    """Two sets of masks for the same images, such as 01_manual1 and 01_manual2."""
    affixes, files = _by_core(masks.series)
    _, other_files = _by_core(others.series)
    pairs = [(file, other_files[core]) for core, file in files.items() if core in other_files]
    return affixes, [Match(file, others, mask, others.series.bare(mask.stem)) for file, mask in pairs]
