"""The series that may be the masks, and the places that their paths name: datasets, splits and clips."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise

from evaluator.inputs.layout.affixes import common_affixes
from evaluator.inputs.layout.detection.appearance import Look, Pixels
from evaluator.inputs.layout.detection.series import Parts, Series, spread
from evaluator.inputs.layout.words import MASK_HINTS, is_split, meaning, without_mask_word, without_version
from evaluator.inputs.names import folder_key
from evaluator.metrics.resemblance import Fit

_BETWEEN_SEPARATORS = re.compile(r"[^-_. \0]+")
# All the words after the last number, as in 1_real_B, and the last word, as in 1_1stHO.
_ENDINGS = re.compile(r"[-_. ][^0-9]+$"), re.compile(r"[-_. ]+[^-_. ]*[^-_. 0-9][^-_. ]*$")
_MOST_TRIED = 12


class Claim(IntEnum):
    """How strongly a name says that these are the masks."""

    NONE = 0  # also gt2 and expert, which may be a second annotation
    LOOSE = 1  # ShadowMasks, but SAM_mask too
    MASK = 2
    TRUTH = 3


@lru_cache(maxsize=65536)
def spans(level: str) -> dict[str, str]:
    """Return the runs of a name's words, by their keys. UNet_DUTS-TE has the dataset DUTS-TE among them."""
    words = list(_BETWEEN_SEPARATORS.finditer(level))
    runs = [level[first.start() : last.end()] for at, first in enumerate(words) for last in words[at : at + 6]]
    return {folder_key(run): run for run in [*(run for run in runs if not run.isdigit()), level] if run}


@dataclass(frozen=True, eq=False)
class Masks:
    series: Series
    place: Parts  # its levels without the one that says what the files are
    marker: int  # how many of those lie above that one
    label: str = ""  # that level

    @cached_property
    def keys(self) -> Parts:
        return tuple(map(folder_key, self.place))

    @cached_property
    def claim(self) -> Claim:
        said = meaning(self.label)
        if said.says("truth"):
            return Claim.TRUTH
        if said.says("mask"):
            return Claim.MASK
        is_numbered = self.label[-1:].isdigit() or self.label[:1].isdigit()
        return Claim.LOOSE if said.hint in ("truth", "mask") and said.ends_in_hint and not is_numbered else Claim.NONE

    @property
    def template(self) -> tuple[int, int]:
        """What masks of other datasets and clips in the same tree have too."""
        return len(self.place), self.marker

    @cached_property
    def spellings(self) -> list[Series]:
        """Its names whole, and without the suffix, the prefix or both that they all share."""
        prefix, suffix = common_affixes(list(self.series.files))
        return [self.series, *map(self.series.cut, [("", suffix), (prefix, ""), (prefix, suffix)])]


def _beside_the_mask_word(level: str, higher: Parts) -> Parts:
    """Return what a name such as DUTS_test_gt says about its place, and the levels above it do not."""
    split = meaning(level).split
    name = without_mask_word(level)
    if meaning(level).is_plain or meaning(name).is_plain or name == level or name[0].isdigit():
        name = ""
    elif split:
        name = re.sub(rf"^{split}[-_. ]|[-_. ]{split}$", "", name)
    is_repeated = any(folder_key(name) in key or key in folder_key(name) for key in map(folder_key, higher))
    return tuple(filter(None, [None if is_repeated else name, None if split in higher else split]))


def masks_at(series: Series, depth: int, all_keys: Collection[str] = ()) -> Masks:
    """Take the level at `depth` as the one that says what the files are."""
    folders = series.levels[:-1]
    higher = tuple(filter(None, folders[:depth]))
    above = (*higher, *(_beside_the_mask_word(folders[depth], higher) if depth < len(folders) else ()))
    # COD10K-v3 is COD10K, if the results call it so.
    place = (
        short if folder_key(short := without_version(name)) in all_keys else name
        for name in (*above, *filter(None, folders[depth + 1 :]))
    )
    return Masks(series, tuple(place), len(above), series.levels[depth])


def _marker(series: Series, is_plain: bool) -> int | None:
    """Return the depth of the first level that is just a word for masks, or of the last that ends in one."""
    meanings = list(enumerate(map(meaning, series.levels)))[series.above :]
    if is_plain:
        return next((depth for depth, said in meanings if said.says(*MASK_HINTS)), None)
    return next((depth for depth, said in meanings[::-1] if said.hint in MASK_HINTS and said.ends_in_hint), None)


def _is_among_results(masks: Masks) -> bool:
    return any(meaning(name).says("prediction") for name in masks.series.levels[masks.series.above :])


def _called_masks(all_series: Sequence[Series], eligible: Sequence[Series], is_plain: bool) -> list[Masks]:
    all_keys = {folder_key(level) for series in all_series for level in series.levels}
    markers = {series: depth for series in eligible if (depth := _marker(series, is_plain)) is not None}
    # A word that the other files' paths have too is the name of a place: gt/depth, beside pred/Net/depth.
    found_under: dict[str, set[object]] = {}
    for series in all_series:
        marker = (markers[series], series.levels[markers[series]]) if series in markers else None
        for key in (key for level in series.levels for key in spans(level)):
            found_under.setdefault(key, set()).add(marker)
    with_tags = {(series.source, series.parts) for series in markers if meaning(series.levels[-1]).hint in MASK_HINTS}

    def is_something_else(series: Series, depth: int) -> bool:
        lower = [level for level in series.levels[depth + 1 :] if level and len(found_under[folder_key(level)]) == 1]
        is_untagged = not series.levels[-1] and (series.source, series.parts) in with_tags
        return is_untagged or any(meaning(level).says("photo", "other", "prediction") for level in lower)

    return [
        masks_at(series, depth, all_keys) for series, depth in markers.items() if not is_something_else(series, depth)
    ]


def _without_photos(candidates: Sequence[Masks], pixels: Pixels) -> list[Masks]:
    looks = {masks: pixels.look(masks.series, 1) for masks in candidates}
    least = Look.STEPPED if Look.FLAT in looks.values() else Look.SOFT
    return [masks for masks, look in looks.items() if look is None or look >= least] or list(candidates)


def _given_masks(all_series: Sequence[Series], own: Sequence[Series], pixels: Pixels) -> list[Masks]:
    """Return the masks in one source that the user gave as masks."""
    if own[0].source.is_stated:
        return [Masks(series, series.levels[:-1], 0, "gt") for series in own]
    if called := _called_masks(all_series, own, is_plain=True):
        return called
    every = [masks_at(series, len(series.levels) - 1) for series in own]
    return _without_photos(every, pixels) if len(every) > 1 else every


def _by_last_word(series: Series) -> Iterator[Series]:
    """Yield the series, or its parts if its names end in a few words, as 1_doctor and 1_unet do."""
    sample = spread(list(series.files), 101)
    words = Counter(word[0] for ending in _ENDINGS for word in filter(None, map(ending.search, sample)))
    parts = [
        series.cut(("", word)) for word, count in words.items() if count * _MOST_TRIED > max(len(sample), _MOST_TRIED)
    ]
    uses = Counter(name for part in (series, *parts) for name in part.files)
    for part in parts:
        if uses[next(iter(part.files))] > 1 and part.sample in series.files.values():
            yield part
            series = series.without(part)
    if series.files:
        yield series


def _label_at(series: Series, depth: int) -> str:
    """Return what other splits and datasets have at this level too: doctor for val_doctor, Mask for A/A-Mask."""
    higher = {folder_key(word) for level in series.levels[:depth] for word in _BETWEEN_SEPARATORS.findall(level)}
    words = _BETWEEN_SEPARATORS.findall(series.levels[depth])
    return " ".join(word for word in words if not is_split(word) and folder_key(word) not in higher)


def _repeat_images(candidates: Sequence[Masks], pixels: Pixels) -> bool:
    """Return True if some show the same images, so that they are not one folder of masks for each place."""
    neighbours = list(pairwise(masks.series for masks in candidates))[:_MOST_TRIED]
    return any(pixels.between(first, second).fit >= Fit.STRONG for first, second in neighbours)


def _unnamed_masks(all_series: Sequence[Series], pixels: Pixels) -> list[list[Masks]]:
    """Return each way to take flat series as the masks, by each level of their paths."""
    parts = [part for series in all_series if series.source.role is None for part in _by_last_word(series)]

    def may_be_masks(series: Series) -> bool:
        own = (*series.wrappers[-1:], *series.levels[series.above :])
        least = Look.FLAT if _marker(series, is_plain=False) is None else Look.STEPPED
        is_called_results = any(meaning(level).says("prediction") for level in own)
        return not is_called_results and (pixels.look(series, 1) or Look.PHOTO) >= least

    flat = dict.fromkeys(filter(may_be_masks, parts))
    others = (series for series in parts if series not in flat and pixels.look(series, 1) is not None)
    # A name that maps or photos have in their paths too is that of a place, whatever it ends in.
    places = {key for series in others for level in series.levels for key in spans(level)}
    templates: dict[tuple[int, str, object], list[Series]] = {}
    for series in flat:
        shape = len(series.levels), series.levels[-1], series.twin_extension
        tag = len(series.levels) - 1
        for depth in [tag] if series.levels[tag] else range(series.above, tag + 1):
            if folder_key(series.levels[depth]) not in places:
                templates.setdefault((depth, _label_at(series, depth), shape), []).append(series)
    # Those with the fewest series, such as single clips, are not tried. Of the rest, the deepest levels come first.
    largest = sorted(templates, key=lambda key: -len(templates[key]))[: 2 * _MOST_TRIED]
    all_keys = {folder_key(level) for series in parts for level in series.levels}
    return [
        [masks_at(series, depth, all_keys) for series in templates[depth, label, shape]]
        for depth, label, shape in sorted(largest, key=lambda key: (not key[1], -key[0], key[1]))
    ]


def _without_fields_of_view(candidates: Sequence[Masks], pixels: Pixels) -> list[Masks]:
    firsts = {(masks.template, masks.label): masks for masks in reversed(candidates) if masks.claim != Claim.TRUTH}
    fields = {key for key, masks in firsts.items() if pixels.show_one_region(masks.series)}
    return [masks for masks in candidates if (masks.template, masks.label) not in fields]


def _likeliest_template(candidates: Iterable[Masks]) -> list[Masks]:
    def merit(masks: Masks) -> tuple[Claim, int]:
        return masks.claim, -len(masks.series.levels)

    candidates = list(candidates)
    best = max(candidates, key=merit, default=None)
    return [masks for masks in candidates if best and (masks.template, masks.label) == (best.template, best.label)]


def candidates_for_masks(all_series: Sequence[Series], pixels: Pixels) -> Iterator[list[list[Masks]]]:
    """Yield ways to choose the masks, in rounds. The next round is needed only if no method pairs."""
    given = dict.fromkeys(series.source for series in all_series if series.source.role == "mask")
    if given:
        by_source = ([series for series in all_series if series.source is source] for source in given)
        masks = [masks for own in by_source for masks in _given_masks(all_series, own, pixels)]
        yield from ([masks], [_likeliest_template(masks)])
        return
    eligible = [series for series in all_series if series.source.role is None]
    called = _called_masks(all_series, eligible, is_plain=True)
    plain = _without_fields_of_view(called, pixels)
    loose = _without_fields_of_view(_called_masks(all_series, eligible, is_plain=False), pixels)
    apart = [masks for masks in plain if not _is_among_results(masks)]
    # DUTS-TE-Mask beside ECSSD/gt is another dataset, but SAM_mask beside gt is a method.
    names = {key for masks in apart for key in masks.series.by_key}
    others = [masks for masks in loose if not _is_among_results(masks) and names.isdisjoint(masks.series.by_key)]
    yield from ([apart and apart + others], [_likeliest_template(apart)])
    yield [[masks for masks in plain if masks.claim == Claim.TRUTH]]
    unnamed = _unnamed_masks(all_series, pixels)
    if len({masks.label for masks in others}) > 1:  # as ECSSD-Mask and DUTS-Mask
        unnamed.append(_without_photos(others, pixels))
    yield [_without_fields_of_view(masks, pixels) for masks in unnamed if not _repeat_images(masks, pixels)]
    # These give no table, but a true message: they are fields of view, or masks without any predictions.
    wrapped = [series for series in eligible if any(meaning(name).says(*MASK_HINTS) for name in series.inner_wrappers)]
    yield [called or [replace(masks_at(series, len(series.levels) - 1), label="gt") for series in wrapped]]
