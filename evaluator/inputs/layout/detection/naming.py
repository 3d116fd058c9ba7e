"""What datasets, groups and methods are called."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluator.inputs.layout.affixes import shared_start
from evaluator.inputs.layout.detection.appearance import Pixels
from evaluator.inputs.layout.detection.candidates import Masks
from evaluator.inputs.layout.detection.links import Link
from evaluator.inputs.layout.detection.roles import Branch
from evaluator.inputs.layout.detection.series import Parts
from evaluator.inputs.layout.words import is_split, meaning
from evaluator.inputs.names import archive_stem, folder_key

_FOLD = re.compile(r"fold[-_ ]?\d+", re.IGNORECASE)


class Home(NamedTuple):
    dataset: str
    groups: Parts = ()  # the levels that are part of its images' names
    may_be_a_clip: bool = False  # It is one of several folders of numbered images, each a dataset or joined as one.


def _is_idle(name: str) -> bool:
    return meaning(name).says(None, "prediction", "truth", "mask")


def _telling_name(masks: Masks, place: Parts) -> str | None:
    """Return the deepest name in the source that says more than data, test or images."""
    series = masks.series
    names = [*(series.inner_wrappers if series.source.role is None else series.wrappers), *place]
    return next((name for name in reversed(names) if not meaning(name).is_plain), None)


def _unnamed(masks: Masks, place: Parts, unused: Iterable[Masks]) -> str:
    """Return the name of a dataset that the predictions' paths do not name."""
    others = {key for other in unused for key in other.keys} - set(masks.keys)
    splits = [name for name in place if is_split(name)] if any(map(is_split, others)) else []
    if splits:
        higher = [name for name in place[: place.index(splits[-1])] if not meaning(name).is_plain]
        return "/".join([*higher[-1:], splits[-1]])
    around = (name for name in reversed(masks.series.wrappers) if meaning(name).hint is None)
    return _telling_name(masks, place) or next(around, masks.series.source.name)


def _homes_of_template(links: Sequence[Link], unused: Sequence[Masks], joins_clips: bool) -> dict[Masks, Home]:
    """The first level that the predictions share names the dataset, with the splits after it and the shared levels
    above the masks' own folder, unless they are clips. The levels below are groups.
    """
    members = list(dict.fromkeys(link.masks for link in links))
    model = members[0]
    levels = range(len(model.place))
    varying = [index for index in levels if len({masks.keys[index] for masks in members}) > 1]
    telling = {index for link in links for index in link.named if not _is_idle(model.place[index])}
    named = sorted(telling | {index for link in links for index in link.shared if index in varying})
    # One folder of maps for several splits, or for the cities in one, is one dataset.
    in_a_split = bool(varying) and any(map(is_split, model.place[: varying[0] + 1]))
    dataset_levels = (named or ([] if in_a_split else varying))[:1]
    are_frames = all(masks.series.numbering for masks in members)
    for index in named[1:]:
        is_clip = index == levels[-1] and ((are_frames and len(members) > 1) or joins_clips)
        if not (all(is_split(masks.place[index]) for masks in members) or (index < model.marker and not is_clip)):
            break
        dataset_levels.append(index)
    is_lowest = dataset_levels[-1:] == [len(levels) - 1] == varying[-1:] and not is_split(model.place[-1])
    may_be_clips = is_lowest and are_frames
    if may_be_clips and joins_clips:
        dataset_levels = dataset_levels[:-1] or varying[:-1]

    are_defects = bool(levels) and any(link.series.is_of_a_defect for link in links)
    if are_defects:  # The kinds of defect are groups, even if nothing else names a dataset.
        dataset_levels = [index for index in dataset_levels if index != levels[-1]]

    end = dataset_levels[-1] + 1 if dataset_levels else min(varying, default=len(levels) - are_defects)
    datasets = {
        masks: "/".join(masks.place[index] for index in dataset_levels) or _unnamed(masks, masks.place[:end], unused)
        for masks in members
    }
    count = len(set(datasets.values()))
    group_levels = [
        index
        for index in levels[end:]
        if index in named or len({(datasets[masks], masks.keys[index]) for masks in members}) > count
    ]
    return {
        masks: Home(datasets[masks], tuple(masks.place[index] for index in group_levels), may_be_clips)
        for masks in members
    }


def _homes_of_named_source(members: Sequence[Masks]) -> dict[Masks, Home]:
    """All of a source that was given with NAME= is that dataset."""
    source = members[0].series.source
    alike = source.given_name.count("/") + 1 if source.is_stated else shared_start(masks.keys for masks in members)
    return {masks: Home(source.given_name, masks.place[alike:]) for masks in members}


def _told_apart(homes: Mapping[Masks, Home], pixels: Pixels) -> dict[Masks, Home]:
    """Different masks must not share a home, as those of two trees side by side would."""
    sharers: dict[tuple[str, Parts], list[Masks]] = {}
    for masks, home in homes.items():
        sharers.setdefault((folder_key(home.dataset), home.groups), []).append(masks)
    apart = dict(homes)
    for first, *others in sharers.values():
        overlapping = [other for other in others if first.series.by_key.keys() & other.series.by_key.keys()]
        if not all(pixels.between(other.series, first.series).is_copy for other in overlapping):
            fork = shared_start(masks.series.levels for masks in (first, *others))
            for number, masks in enumerate((first, *others), 1):
                mark = "".join(masks.series.levels[fork : fork + 1]) or number
                apart[masks] = homes[masks]._replace(dataset=f"{homes[masks].dataset} ({mark})")
    return apart


def name_datasets(
    links: Sequence[Link], unused: Sequence[Masks], joins_clips: bool, pixels: Pixels
) -> dict[Masks, Home]:
    """`links` are those of the methods, and `unused` the candidates for masks that no method has."""
    families: dict[object, list[Link]] = {}
    for link in links:
        source = link.masks.series.source
        families.setdefault(source if source.given_name else link.masks.template, []).append(link)
    homes: dict[Masks, Home] = {}
    for family in families.values():
        source = family[0].masks.series.source
        if source.given_name:
            members = [*(link.masks for link in family), *(masks for masks in unused if masks.series.source is source)]
            homes |= _homes_of_named_source(members)
        else:
            homes |= _homes_of_template(family, unused, joins_clips)
    return _told_apart(homes, pixels)


def without_copies(links: Sequence[Link], pixels: Pixels) -> list[Masks] | None:
    """If each method keeps its own copy of the masks, as in UNet/gt and SAM/gt, return one copy. Else return None."""
    used = list(dict.fromkeys(link.masks for link in links))
    for index in range(min(masks.marker for masks in used)):
        copies: dict[Parts, list[Masks]] = {}
        for masks in used:
            copies.setdefault((*masks.keys[:index], *masks.keys[index + 1 :]), []).append(masks)
        # clean/UNet and fog/UNet are one method on two datasets.
        owners = {(_own_levels(link), link.masks.keys[index]) for link in links if _own_levels(link)}
        if len(copies) == len(used) or len(owners) > len({levels for levels, _ in owners}):
            continue
        pairs = ((other.series, first.series) for first, *others in copies.values() for other in others)
        if all(one.by_key.keys() == other.by_key.keys() and pixels.between(one, other).is_copy for one, other in pairs):
            firsts = [first for first, *_ in copies.values()]
            return [
                replace(masks, place=(*masks.place[:index], *masks.place[index + 1 :]), marker=masks.marker - 1)
                for masks in firsts
            ]
    return None


def _own_levels(link: Link) -> Parts:
    return tuple(name for name in link.rest if name and not meaning(name).is_plain)


def _choices(branch: Branch, common: Collection[str], has_variants: bool) -> list[Parts]:
    """Return the levels that may name a method, from the fewest to all."""
    source = branch.series.source
    *folders, tag = branch.links[0].rest
    every = [name for name in dict.fromkeys(folders) if name]
    inside = [name for name in dict.fromkeys(folders[branch.series.above :]) if name]
    tags = [tag] if tag and (has_variants or meaning(tag).hint in (None, "prediction")) else []
    if source.given_name:
        inside = [name for name in inside if name != archive_stem(source.name)]
        return [(source.given_name,), (source.given_name, *inside, *tags), (source.given_name, *every, tag)]
    telling = [name for name in inside if not meaning(name).is_plain]
    distinct = [name for name in telling if name not in common]
    own = [*distinct, *tags] if has_variants else distinct or telling
    around = [name for name in every if not meaning(name).is_plain and name not in common]
    words = [name for name in inside if meaning(name).hint] or inside
    telling_tags = [name for name in tags if not (meaning(name).is_plain and name[1:].islower())]
    last = telling_tags or words[-1:] or [tag or branch.series.wrappers[-1]]
    unfolded = ([name for name in names if not _FOLD.fullmatch(name)] for names in (own, telling))
    plain = [name for name in inside if name not in common]
    outer = around[-1:] if common or not inside else []
    choices = [next(filter(None, unfolded), []), own, outer, last, plain, [*every, tag]]
    return [tuple(filter(None, choice)) for choice in choices if any(choice)]


def name_methods(branches: Sequence[Branch], homes: Mapping[Masks, Home]) -> dict[Branch, Parts]:
    """Return the levels that name each. Branches without an image in common, such as folds, may be one method."""
    rests = [set(branch.links[0].rest) for branch in branches]
    common = set.intersection(*rests) if len(branches) > 1 else set()
    folders = Counter((branch.series.source, branch.series.parts) for branch in branches)
    choices = {
        branch: _choices(branch, common, folders[branch.series.source, branch.series.parts] > 1) for branch in branches
    }
    while True:
        namesakes: dict[Parts, list[Branch]] = {}
        for branch in branches:
            namesakes.setdefault(choices[branch][0], []).append(branch)
        clashing = [group for group in namesakes.values() if len(group) > 1 and _overlap(group, homes)]
        if not clashing:
            return {branch: own[0] for branch, own in choices.items()}
        for number, branch in (numbered for group in clashing for numbered in enumerate(group, 1)):
            own = choices[branch]
            choices[branch] = own[1:] or [(*own[0][:-1], f"{own[0][-1]} ({number})")]


def _overlap(branches: Iterable[Branch], homes: Mapping[Masks, Home]) -> bool:
    links = (link for branch in branches for link in branch.links)
    images = [(homes[link.masks], key) for link in links for key in link.series.by_key if key in link.spelling.by_key]
    return len(set(images)) < len(images)
