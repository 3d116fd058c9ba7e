"""Finding the masks where no name says which they are: they are the files that are two-valued."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evaluator.inputs.layout.appearance import Look
from evaluator.inputs.layout.detection.claims import Proposal, uncalled_masks
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.series import Series, shared_start, split_by_last_word
from evaluator.inputs.layout.detection.surroundings import Surroundings
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.problems import Problem

FEW_SERIES = 200  # Up to here, several files of each series are looked at.
Looks = Mapping[Series, Look | None]


class _Marker(NamedTuple):
    """A folder name, with an affix, that may stand for gt/ in all paths of one length."""

    length: int
    depth: int
    name: str
    tag: str


class _Promise(NamedTuple):
    """How likely a marker is that of the masks. The fields count in this order, and more is better."""

    is_seen: bool  # Not all its files that were opened are blank.
    is_beside_photos: bool
    shortness: int  # Predictions have a level more than masks, for the method.
    variety: float  # A dataset's folder above several methods has the same names again and again.
    series: int
    height: int
    files: int


def _promise(marker: _Marker, members: Sequence[Series], looks: Looks, photo_parents: set[object]) -> _Promise:
    first = members[0]
    is_beside_photos = marker.depth > 1 and first.folder[: marker.depth] in photo_parents
    return _Promise(
        is_seen=any(looks.get(member) is not None for member in members),
        is_beside_photos=first.has_twin or (marker.depth == marker.length - 1 and is_beside_photos),
        shortness=-marker.length,
        variety=len({member.names for member in members}) / len(members),
        series=len(members),
        height=-marker.depth,
        files=len(first.files),
    )


def _best_marker(
    maps: Sequence[Series], fitting: set[Series], wrap: int, looks: Looks
) -> tuple[_Marker | None, list[Series]]:
    """Of the markers that are on fitting series only, the most promising, with its series."""
    members: dict[_Marker, list[Series]] = {}
    for series in maps:
        length = len(series.folder)
        for depth in range(min(wrap, length - 1), length):
            members.setdefault(_Marker(length, depth, series.folder[depth], series.tag), []).append(series)
    photo_parents: set[object] = {series.folder[:-1] for series, look in looks.items() if look == Look.PHOTO}
    pure = [marker for marker in members if fitting.issuperset(members[marker])]
    best = max(pure, key=lambda marker: _promise(marker, members[marker], looks, photo_parents), default=None)
    return best, members[best] if best else [next(series for series in maps if series in fitting)]


def _with_other_datasets(chosen: list[Series], maps: Sequence[Series], seen: set[Series], wrap: int) -> list[Series]:
    """Add the two-valued series that are of other images, or that deeper folders are named after."""
    length = len(chosen[0].folder)
    named_deeper = {name for series in maps if len(series.folder) > length for name in series.folder[wrap:]}
    names = set().union(*(series.names for series in chosen))
    everything = dict.fromkeys(chosen)
    for series in maps:
        is_dataset = series.has_twin or (series.folder[-1] in named_deeper and len(series.folder) == length)
        if series in seen and series not in everything and (is_dataset or names.isdisjoint(series.names)):
            everything[series] = None
            names |= series.names
    return list(everything)


def masks_by_content(
    folders: Sequence[Series], is_one_source: bool, surroundings: Surroundings, evidence: Evidence
) -> Proposal:
    wrap = shared_start(series.folder for series in folders) if is_one_source else 0
    parts = [part for series in folders for part in split_by_last_word(series)]

    def may_be_masks(series: Series) -> bool:
        names = (*series.folder[wrap:], series.tag)
        is_other = any(meaning(name).says("other") and not surroundings.is_named_by_results(name) for name in names)
        return not (is_other or any(meaning(name).says("prediction") for name in names))

    eligible = list(filter(may_be_masks, parts))
    looks = {series: evidence.look(series.files, 3 if len(eligible) <= FEW_SERIES else 1) for series in eligible}
    maps = [series for series in parts if looks.get(series) != Look.PHOTO]
    if not maps:
        return Proposal()
    best_look = max(filter(None, looks.values()), default=Look.SOFT)
    seen = {series for series in maps if looks.get(series) == best_look}
    blank = {series for series in eligible if looks[series] is None}  # which says nothing against them
    marker, chosen = _best_marker(maps, seen | blank or {maps[0]}, wrap, looks)
    chosen = _with_other_datasets(chosen, maps, seen, wrap)

    names_elsewhere = {name for series in set(maps) - set(chosen) for name in series.folder[wrap:]}
    is_role = marker and marker.depth >= wrap and not (marker.name in names_elsewhere or marker.tag)
    depth = marker.depth if marker and is_role and not chosen[0].has_twin else None
    masks = [uncalled_masks(series, wrap, surroundings, depth) for series in chosen]

    # Good predictions are nearly two-valued too, so only JPEG's noise is an excuse.
    needed = Look.NEARLY_TWO_VALUED if chosen[0].files[0].extension.startswith("jp") else Look.TWO_VALUED
    is_among_results = any(meaning(name).says("prediction") for name in chosen[0].folder)
    if best_look < needed or (is_among_results and seen - set(chosen)):
        return Proposal(masks, is_plausible=False)
    message = "No name says which files are the masks. These were taken, because they are two-valued."
    return Proposal(masks, [Problem("guess", chosen[0].where, message)])
