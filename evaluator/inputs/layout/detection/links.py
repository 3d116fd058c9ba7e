"""Step 2: link each series to the masks whose names its files have, and whose place its path names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.affixes import NO_AFFIXES, Affixes, pieces, shared_start
from evaluator.inputs.layout.detection.appearance import Pixels
from evaluator.inputs.layout.detection.candidates import Masks, spans
from evaluator.inputs.layout.detection.series import Parts, Series, spread
from evaluator.inputs.layout.words import SEPARATORS, is_split, meaning
from evaluator.inputs.names import fold, folder_key
from evaluator.metrics.resemblance import Fit

Owners = Mapping[str, Sequence[Masks]]  # by the keys of their images' names
_NUMBER = re.compile(r"[0-9]+")
_SPELLINGS = 4
_MOST_OWNERS = 50  # Frame 1 is in every clip; a few of them tell enough.
_MOST_COMPARED = 12


@dataclass(frozen=True, eq=False)
class Link:
    series: Series  # named as `spelling` is
    masks: Masks
    spelling: Series  # of the masks' names
    shared: frozenset[int]  # the levels of the masks' place that its path has
    rest: Parts  # its levels without those, which leave "" behind
    is_in_order: bool = True  # It has those levels in the masks' order.

    @property
    def branch(self) -> tuple[object, Parts]:
        """What the same method's files have too on other datasets and clips."""
        return self.series.source, self.rest

    @property
    def named(self) -> set[int]:
        """The shared levels, without the folders that hold both the maps and the masks."""
        around_both = shared_start([self.series.parts, self.masks.series.parts]) - self.series.start
        return {index for index in self.shared if index >= around_both}

    @property
    def names_the_dataset(self) -> bool:
        """Return True if its path has the folder that holds the masks' own, unless that is only a split."""
        holder = self.masks.marker - 1
        return holder in self.shared and not is_split(self.masks.place[holder])

    @property
    def pairs(self) -> list[tuple[FileRef, FileRef]]:
        masks = self.spelling.by_key
        return [(file, masks[key]) for key, file in self.series.by_key.items() if key in masks]

    @property
    def overlap(self) -> float:
        mine, theirs = self.series.by_key.keys(), self.spelling.by_key.keys()
        both = len(mine & theirs)
        return both / (len(mine) + len(theirs) - both)


def _link(series: Series, masks: Masks, spelling: int) -> Link:
    rest = list(series.levels)
    depths = {}
    for index, key in reversed(list(enumerate(masks.keys))):
        whole = [depth for depth, level in enumerate(rest) if level and folder_key(level) == key]
        inside = [depth for depth, level in enumerate(rest) if key in spans(level)]
        if whole or inside:
            depth = (whole or inside)[-1]
            before, _, after = rest[depth].rpartition(spans(rest[depth])[key])
            rest[depth] = (before + after.lstrip(SEPARATORS)).strip(SEPARATORS)
            depths[index] = depth
    named_as = masks.spellings[spelling] if spelling else masks.series
    is_in_order = list(depths.values()) == sorted(depths.values(), reverse=True)
    return Link(series, masks, named_as, frozenset(depths), tuple(rest), is_in_order)


def _affixes_around(name: str, owners: Owners) -> Iterator[Affixes]:
    """Yield each way to find a mask's name in this one. A word or a number is never cut."""
    ends = list(accumulate(map(len, pieces(name)), initial=0))
    for at, start in enumerate(ends):
        yield from ((name[:start], name[end:]) for end in ends[at + 1 :] if fold(name[start:end]) in owners)


def _numbers_differ(link: Link) -> bool:
    """case7_01 is not case8_01. But 01_19_left8bit is 01_19_gt: the numbers agree as far as both go."""
    tagged, cut = link.masks.series, link.spelling
    dropped = cut.prefix.removeprefix(tagged.prefix), cut.suffix.removesuffix(tagged.suffix)
    sides = zip((link.series.prefix, link.series.suffix), dropped, strict=True)
    return any(a != b for own, theirs in sides for a, b in zip(*map(_NUMBER.findall, (own, theirs)), strict=False))


def _variants(series: Series, owners: Owners) -> Iterator[Series]:
    """Yield the files with masks' whole names, and then those with each prefix and suffix that several have."""
    if series.by_key.keys() <= owners.keys():
        yield series
        return
    affixes = NO_AFFIXES
    while True:
        variant = series.cut(affixes, owners)
        is_the_only_image = all(len(owners[key][0].series.files) == 1 for key in variant.by_key)
        if affixes != NO_AFFIXES and len(variant.files) < 2 and not is_the_only_image:
            return  # An affix on one file alone is chance.
        if variant.files:
            yield variant
        series = series.without(variant)
        votes = Counter(found for name in spread(list(series.files), 101) for found in _affixes_around(name, owners))
        if not votes:
            return
        affixes = max(votes, key=lambda found: (votes[found], -len("".join(found)), not found[0]))


class MaskIndex:
    def __init__(self, candidates: Sequence[Masks]) -> None:
        self._candidates = candidates
        self._owners = cache(self._list_owners)
        self._by_level: dict[str, list[Masks]] = {}
        for masks in candidates:
            for key in masks.keys:
                self._by_level.setdefault(key, []).append(masks)

    def _list_owners(self, spelling: int) -> Owners:
        owners: dict[str, list[Masks]] = {}
        for masks in self._candidates:
            for key in (masks.spellings[spelling] if spelling else masks.series).by_key:
                owners.setdefault(key, []).append(masks)
        return owners

    def _best_named(self, variant: Series, spelling: int) -> list[Link]:
        """Return the links to the masks whose place its path names most fully, the likeliest first."""
        owners = self._owners(spelling)
        by_path = [self._by_level.get(key, ()) for level in variant.levels for key in spans(level)]
        by_names = [owners[key] for key in spread(list(variant.by_key), 8)]
        rare = [group for group in (*by_path, *by_names) if 0 < len(group) <= _MOST_OWNERS]
        pool = dict.fromkeys(masks for group in rare or by_names for masks in group[:_MOST_OWNERS])
        links = [_link(variant, masks, spelling) for masks in pool]
        links = [link for link in links if link.overlap and not _numbers_differ(link)]
        best = max(((len(link.shared), link.is_in_order) for link in links), default=None)
        tied = [link for link in links if (len(link.shared), link.is_in_order) == best]
        return sorted(tied, key=lambda link: (-round(link.overlap, 1), -link.masks.claim, len(link.masks.place)))

    def options(self, series: Series) -> list[list[Link]]:
        """Return the masks that each variant of a series may belong to. Whole names are tried first."""
        for spelling in range(_SPELLINGS):
            variants = _variants(series, self._owners(spelling))
            if found := [links for variant in variants if (links := self._best_named(variant, spelling))]:
                return found
        return []

    def with_other_folders(self, link: Link) -> Iterator[Link]:
        """Yield a link, and those to further masks where one folder of maps serves several."""
        yield link
        spelling = link.masks.spellings.index(link.spelling) if link.spelling is not link.masks.series else 0
        covered = set(link.spelling.by_key)
        for key in link.series.by_key:
            for masks in () if key in covered else self._owners(spelling)[key][:_MOST_OWNERS]:
                other = _link(link.series, masks, spelling)
                if other.rest == link.rest and covered.isdisjoint(other.spelling.by_key):
                    covered.update(other.spelling.by_key)
                    yield other


def _resembled(options: Sequence[Link], pixels: Pixels) -> Link:
    """Return the first, unless the pixels clearly prefer another."""
    best = options[0]
    for link in options[1:_MOST_COMPARED]:
        if pixels.likeness(link.pairs).leads(pixels.likeness(best.pairs)):
            best = link
    return best


def _as_other_name(options: Sequence[Link], taken: Mapping[object, set[Masks]], pixels: Pixels) -> list[Link] | None:
    """For pred/A/NJUD beside pred/A/ECSSD, return the links to NJU2K if the pixels agree, and else none.

    Return None for a series that has no unknown name where its neighbours have a place's.
    """
    first = options[0]
    if first.names_the_dataset:
        return None
    for depth, level in enumerate(first.rest[:-1]):
        rest = (*first.rest[:depth], "", *first.rest[depth + 1 :])
        if level and (others := taken.get((first.series.source, rest))):
            is_dataset = all(first.rest[:depth]) and not meaning(level).is_plain and len(options) <= _MOST_COMPARED
            free = [replace(link, rest=rest) for link in options if is_dataset and link.masks not in others]
            return [link for link in free if not link.series.numbering or pixels.likeness(link.pairs).fit >= Fit.FAIR]
    return None


def link_series(
    all_series: Iterable[Series], candidates: Sequence[Masks], pixels: Pixels, preferred: Collection[Masks] = ()
) -> list[Link]:
    index = MaskIndex(candidates)
    all_options = [options for series in all_series for options in index.options(series)]
    taken: dict[object, set[Masks]] = {}
    for first, *_ in all_options:
        if first.shared and any(first.rest):
            taken.setdefault(first.branch, set()).add(first.masks)
    # With many clips, the pixels of a method's first decide for all.
    decided: dict[object, str] = {}
    links: list[Link] = []
    for options in all_options:
        if (aliases := _as_other_name(options, taken, pixels)) is not None:
            options = aliases
        options = [link for link in options if link.masks in preferred] or options
        by_label = {_unshared(link): link for link in reversed(options)}
        choice = (options[0].branch, frozenset(by_label)) if options and len(candidates) > _MOST_OWNERS else object()
        if options:
            if choice not in decided:
                decided[choice] = _unshared(_resembled(options, pixels))
            links += index.with_other_folders(by_label[decided[choice]])
    return links


def _unshared(link: Link) -> str:
    """Return what the masks' path has that the link's does not."""
    masks = link.masks
    levels = [level for index, level in enumerate(masks.place) if index not in link.shared]
    return "/".join(
        [masks.series.source.location, *levels, masks.label, masks.series.levels[-1], masks.series.twin_extension]
    )
