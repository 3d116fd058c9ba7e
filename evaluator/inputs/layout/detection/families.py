"""Families of masks, whose paths have one shape: which of them count, and which are copies kept with each method."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from evaluator.inputs.layout.detection.claims import Masks
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.matching import Variant
from evaluator.inputs.layout.detection.vocabulary import meaning, names_a_split

Shared = dict[Masks, set[int]]  # for the masks that have predictions, the levels that their paths name
_MOST_COMPARED = 20


def families(masks: Iterable[Masks], across_sources: bool = False) -> list[list[Masks]]:
    by_shape: dict[tuple[object, ...], list[Masks]] = {}
    for one in masks:
        by_shape.setdefault((None if across_sources else one.series.source, one.depths), []).append(one)
    return list(by_shape.values())


def shared_levels(predictions: Iterable[Variant]) -> Shared:
    shared: Shared = {}
    for variant in predictions:
        for masks in {match.masks for match in variant.matches}:
            shared.setdefault(masks, set())
        shared[variant.masks].update(variant.alignment.shared)
    return shared


def of_other_splits(masks: Sequence[Masks], shared: Shared, losers: Collection[Masks]) -> Iterator[Masks]:
    """Masks without predictions that are no dataset or clip beside those with some. They are not "missing"."""
    for family in families(masks):
        used = [one for one in family if one in shared]
        named = set().union(*(shared[one] for one in used))
        known = [{one.place[index] for one in used} for index in range(len(family[0].place))]
        for one in family:
            if one in shared or one.home:
                continue
            new = [index for index, key in enumerate(one.place) if key not in known[index]]
            is_split = any(names_a_split(one.levels[index].name) for index in new)
            is_sibling = all(index in named or one.is_below_marker(index) or len(known[index]) > 1 for index in new[:1])
            if one in losers or not used or is_split or not is_sibling:
                yield one


def _method_label(variant: Variant) -> tuple[str, ...]:
    return tuple(name for name in (*variant.alignment.rest, variant.affix_label) if name and not meaning(name).is_plain)


def _copies_at(family: Sequence[Masks], index: int, evidence: Evidence) -> list[list[Masks]]:
    """The masks that differ only at this level, if all such are copies of each other."""
    by_place: dict[tuple[str, ...], list[Masks]] = {}
    for masks in family:
        by_place.setdefault((*masks.place[:index], *masks.place[index + 1 :]), []).append(masks)
    pairs = [(first.series, other.series) for first, *others in by_place.values() for other in others]
    are_copies = all(first.names == other.names for first, other in pairs) and all(
        evidence.are_copies(*pair) for pair in pairs[:_MOST_COMPARED]
    )
    return list(by_place.values()) if pairs and are_copies else []


def _names_methods(family: Sequence[Masks], index: int, predictions: Sequence[Variant]) -> bool:
    """Whether each folder at this level holds its own maps. clean/UNet and fog/UNet are one method on two datasets."""
    depth = family[0].depths[index]
    owners: dict[tuple[str, ...], set[str]] = {}
    for variant in predictions:
        masks = variant.masks.series
        if variant.series.source is not masks.source or variant.series.folder[: depth + 1] != masks.folder[: depth + 1]:
            return False
        owners.setdefault(_method_label(variant), set()).add(variant.masks.place[index])
    return depth >= 0 and all(len(names) == 1 for label, names in owners.items() if label)


def merge_copies(shared: Shared, predictions: Sequence[Variant], evidence: Evidence) -> dict[Masks, Masks]:
    """UNet/gt and SAM/gt are one dataset. Returns what stands for each; the level joins its predictions' names."""
    stand_ins: dict[Masks, Masks] = {}
    for family in families((masks for masks in shared if not masks.home), across_sources=True):
        members = set(family)
        of_family = [variant for variant in predictions if variant.masks in members]
        for index in range(len(family[0].levels) if len(family) > 1 else 0):
            copies = _names_methods(family, index, of_family) and _copies_at(family, index, evidence)
            if not copies:
                continue
            for first, *others in copies:
                stand_in = replace(first, levels=(*first.levels[:index], *first.levels[index + 1 :]))
                stand_ins |= dict.fromkeys([first, *others], stand_in)
                shared[stand_in] = {level - (level > index) for level in shared[first] if level != index}
            for variant in (variant for variant in of_family if not _method_label(variant)):
                rest = (variant.masks.levels[index].name, *variant.alignment.rest)
                variant.alignment = replace(variant.alignment, rest=rest)
            break
    return stand_ins
