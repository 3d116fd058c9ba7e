"""The steps of detection, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from evaluator.inputs.files.listing import Listing, Role
from evaluator.inputs.layout.appearance import Peek
from evaluator.inputs.layout.detection.affixes import Match, NameIndex, match_names
from evaluator.inputs.layout.detection.masks import Masks, find_masks, with_telling_places
from evaluator.inputs.layout.detection.naming import Home, Origin, name_datasets, name_methods
from evaluator.inputs.layout.detection.places import Alignment, Places, without_masks
from evaluator.inputs.layout.detection.roles import Roles, Variant
from evaluator.inputs.layout.detection.series import Series, list_series, shared_start
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.names import folder_key
from evaluator.inputs.problems import Problem

_BY_NUMBERS = "Paired with {} by its files' numbers alone; its path does not name that dataset."


@dataclass
class _Draft:
    """A file set while its folders are gathered."""

    source: Listing
    folders: set[tuple[str, ...]] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)
    files: list[NamedFile] = field(default_factory=list)
    extras: list[NamedFile] = field(default_factory=list)
    strays: list[NamedFile] = field(default_factory=list)

    def finish(self, role: Role, dataset: str, method: str, why: tuple[Any, str] | None = None) -> FileSet:
        folders = sorted(self.folders)
        shared = shared_start(folders)
        parts = [*folders[0][: max(shared, 1)], *(["**"] if len(folders) > 1 else []), min(self.patterns)]
        where = self.source.path(*parts)
        ignored = Problem(why[0], where, why[1]) if why else None
        key = f"{role}|{dataset}|{method}" if dataset else f"{role}|{self.source.location}|{'/'.join(parts)}"
        files, extras, strays = tuple(self.files), tuple(self.extras), tuple(self.strays)
        return FileSet(key, role, dataset, method, where, files, extras, strays, ignored, self.source.location)


@dataclass(frozen=True)
class _Matched:
    variant: Variant
    alignment: Alignment
    folder: tuple[str, ...]
    is_one_of_several: bool  # Its folder holds several methods.
    is_by_numbers: bool  # Only its files' numbers, which every dataset may have, tie it to the masks.


def _leftovers(folders: list[Series], masks: list[Masks]) -> tuple[list[Series], set[Series]]:
    """Each folder without its masks, and those of them that had any."""
    taken: dict[tuple[int, tuple[str, ...]], set[int]] = {}
    for one in masks:
        taken.setdefault((id(one.series.source), one.series.folder), set()).update(map(id, one.series.files))
    rest, beside_masks = [], set()
    for series in folders:
        if own := taken.get((id(series.source), series.folder)):
            series = Series(series.source, series.folder, [file for file in series.files if id(file) not in own])
            beside_masks.add(series)
        if series.files:
            rest.append(series)
    return rest, beside_masks


def _match_folders(
    folders: list[Series], masks: list[Masks], peek: Peek
) -> tuple[list[_Matched], list[Series], dict[Masks, set[int]]]:
    """The variants that pair with masks, the folders that do not, and the levels that each mask shares."""
    places, index_of = Places(masks), cache(NameIndex)
    roles = Roles(peek, any(one.series.source.role == "mask" for one in masks))
    others, beside_masks = _leftovers(folders, masks)
    pointers = {series: places.point(series) for series in others} if masks else {}
    refused = without_masks(pointers)
    matched, unmatched, shared = [], [], dict[Masks, set[int]]()
    for series in others:
        pointer = None if series in refused else pointers.get(series)
        matches = match_names(series.files, index_of(pointer.targets)) if pointer else None
        if not (pointer and matches and matches.variants):
            unmatched.append(series)
            continue
        first = next(iter(matches.variants.values()))[0].masks
        alignment = places.align(series, pointer.folder, first)
        variants = roles.variants(series, alignment.rest, matches, series in beside_masks)
        methods = sum(variant.role == "prediction" for variant in variants)
        # Beside the method's name there is another, where the dataset's should be.
        names = [name for name in alignment.rest if not meaning(name).plain or name == series.source.name]
        names = names if series.source.given_name else [name for name in names if not meaning(name).plain]
        is_open = len(pointer.targets) > 1 or len(names) > 1
        is_by_numbers = (
            is_open and not pointer.is_specific and not alignment.shared and first.series.files[0].stem.isdigit()
        )
        if methods:
            shared.setdefault(first, set()).update(alignment.shared)
        matched += [_Matched(variant, alignment, pointer.folder, methods > 1, is_by_numbers) for variant in variants]
    if any(found.variant.role == "photo" and not found.variant.by_colour for found in matched):
        for found in matched:  # The photos are elsewhere, so these are maps in colour.
            if found.variant.by_colour:
                found.variant.role, found.variant.by_colour = "prediction", False
    return matched, unmatched, shared


def _origins(matched: list[_Matched]) -> list[Origin]:
    several = {(id(found.variant.series.source), found.alignment.rest) for found in matched if found.is_one_of_several}
    origins = []
    for found in matched:
        source, rest = found.variant.series.source, found.alignment.rest
        affix_is_name = (id(source), rest) in several
        affix = found.variant.affix_label
        named_by_folder = any(not meaning(name).plain for name in rest)
        from_name = rest[:1] == found.folder[:1]
        above = source.above if from_name else (*source.above, source.name)
        if not rest:  # --pred out/Ours/SOD: the source is named after the dataset.
            named = {folder_key(name) for _, name in found.variant.matches[0].masks.spots}
            above = tuple(name for name in above if folder_key(name) not in named) or above
        affix = affix if affix_is_name or not named_by_folder else ""
        origins.append(Origin(id(source), rest, affix, source.given_name, from_name, above, affix_is_name))
    return origins


def _unmatched_set(series: Series, masks: list[Masks]) -> FileSet:
    draft = _Draft(series.source, {series.folder}, {"*"}, [NamedFile(file.stem, file.ref) for file in series.files])
    examples = ", ".join(file.stem for file in series.files[:3])
    why = "unpaired", f"No masks were found for its {len(series.files):,} images, such as {examples}."
    if any(meaning(name).says("photo", "other") for name in series.folder[1:]) and masks:
        why = "left_out", "These are not predictions, and they pair with no masks."
    return draft.finish("ignored", "", series.folder[-1], why)


def detect_layout(sources: Sequence[Listing], peek: Peek) -> Layout:
    """Find the masks, predictions and photos. `peek` is called on a few files where names do not tell."""
    peek = cache(peek)
    by_source = [whole for source in sources if (whole := list_series(source))]
    found = find_masks(by_source, peek)
    found = replace(found, masks=with_telling_places(found.masks))
    matched, unmatched, shared = _match_folders([s for whole in by_source for s in whole], found.masks, peek)
    homes = name_datasets(found.masks, shared)
    origins = _origins(matched)
    covered: dict[Origin, set[Home]] = {}
    for one, origin in zip(matched, origins, strict=True):
        if one.variant.role == "prediction":
            covered.setdefault(origin, set()).update(homes[m] for m in {m.masks for m in one.variant.matches})
    methods = name_methods(covered)

    drafts: dict[tuple[Role, str, str], _Draft] = {}

    def draft_of(key: tuple[Role, str, str], series: Series, pattern: str) -> _Draft:
        draft = drafts.setdefault(key, _Draft(series.source))
        draft.folders.add(series.folder)
        draft.patterns.add(pattern)
        return draft

    def named(match: Match) -> NamedFile:
        return NamedFile(homes[match.masks].group + match.image, match.file.ref)

    for masks in found.masks:
        series, home = masks.series, homes[masks]
        pattern = series.tag or (f"*.{series.files[0].extension}" if series.has_twin else "*")
        draft_of(("mask", home.dataset, ""), series, pattern).files += [
            NamedFile(home.group + series.bare(file.stem), file.ref) for file in series.files
        ]
    for one, origin in zip(matched, origins, strict=True):
        variant = one.variant
        label = "/".join(filter(None, [*origin.rest, variant.affix_label]))
        method = methods[origin] if variant.role == "prediction" else label if variant.role == "ignored" else ""
        stem, (prefix, suffix) = variant.matches[0].file.stem, variant.affixes
        pattern = f"{stem[: len(prefix)]}*{stem[len(stem) - len(suffix) :]}"
        by_masks = {
            masks: draft_of((variant.role, homes[masks].dataset, method), variant.series, pattern)
            for masks in dict.fromkeys(match.masks for match in variant.matches)
        }
        for match in variant.matches:
            by_masks[match.masks].files.append(named(match))
        first = variant.matches[0].masks
        by_masks[first].extras += map(named, variant.extras)
        by_masks[first].strays += [
            NamedFile(homes[first].group + variant.bare(file.stem), file.ref) for file in variant.strays
        ]

    sets = []
    for (role, dataset, method), draft in drafts.items():
        why = None
        if role == "ignored" and draft.source.role is not None and draft.source.role != "prediction":
            continue  # The user asked for this source's masks or photos only.
        if role == "ignored":
            why = "left_out", "Its name says that these are neither predictions nor the masks to use."
        elif role == "mask" and not found.plausible:
            role, method = "ignored", min(draft.folders)[-1]
            why = "left_out", "Nothing shows that these are masks."
        sets.append(draft.finish(role, dataset, method, why))
    sets += [_unmatched_set(series, found.masks) for series in unmatched]
    in_colour = {one.alignment.rest: one.variant.series.where for one in matched if one.variant.by_colour}
    guesses = [Problem("guess", where, "Taken as photos because they are in colour.") for where in in_colour.values()]
    guesses += [
        Problem("guess", one.variant.series.where, _BY_NUMBERS.format(dataset), dataset, methods[origin])
        for one, origin in zip(matched, origins, strict=True)
        if one.is_by_numbers and one.variant.role == "prediction"
        for dataset in [homes[one.variant.matches[0].masks].dataset]
    ]
    return Layout(tuple(sets), (*(p for source in sources for p in source.problems), *found.guesses, *guesses))
