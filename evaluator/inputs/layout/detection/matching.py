"""Matching every other folder to the masks, by its path and its file names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from evaluator.inputs.layout.detection.affixes import Affixes, Match, Matches, NameIndex, match_names
from evaluator.inputs.layout.detection.aliases import find_aliases
from evaluator.inputs.layout.detection.claims import Masks, Proposal
from evaluator.inputs.layout.detection.contests import Judge, Outcome
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.places import Alignment, Places, Pointer, without_masks
from evaluator.inputs.layout.detection.series import File, Series, by_extension
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.problems import Problem

_COPY_NUMBER = re.compile(r"[-_ ]*\(?[0-9]\)?$")


@dataclass(eq=False)
class Variant:
    """The files of one folder that pair with masks and have the same affixes, and among twins one extension."""

    series: Series
    affixes: Affixes
    matches: list[Match]
    alignment: Alignment
    starts_at_source: bool = False  # Its `alignment.rest` starts with its source's own name.
    is_mixed: bool = False  # Its folder holds masks or other variants too.
    twin_extension: str = ""
    extras: list[Match] = field(default_factory=list)  # second candidates, which lost to an exact name
    strays: list[File] = field(default_factory=list)  # files that are named like it but fit no mask

    @property
    def masks(self) -> Masks:
        return self.matches[0].masks

    def bare(self, stem: str) -> str:
        prefix, suffix = self.affixes
        return stem[len(prefix) : len(stem) - len(suffix)] if self.fits(stem) else stem

    def fits(self, stem: str) -> bool:
        return stem.casefold().startswith(self.affixes[0]) and stem.casefold().endswith(self.affixes[1])

    @property
    def spelled_affixes(self) -> Affixes:
        stem = self.matches[0].file.stem
        prefix, suffix = self.affixes
        return stem[: len(prefix)], stem[len(stem) - len(suffix) :]

    @property
    def affix_label(self) -> str:
        prefix, suffix = self.spelled_affixes
        return "_".join(filter(None, [prefix.rstrip("-_. "), suffix.lstrip("-. ").removeprefix("_")]))


@dataclass(eq=False)
class MatchedFolder:
    variants: list[Variant]
    lone: list[Match]
    strays: list[File]
    outcome: Outcome
    is_by_numbers: bool  # Only its files' numbers, which every dataset may have, tie it to the masks.


@dataclass
class Matching:
    folders: list[MatchedFolder] = field(default_factory=list)
    unmatched: list[Series] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def _second_masks(files: Sequence[File], masks: Sequence[Series]) -> dict[File, File]:
    """x_mask_1 beside x_mask, for a few images. If most have one, they are a series of their own."""
    firsts = {file.stem: file for series in masks if series.tag for file in series.files}
    numbered = {file: _COPY_NUMBER.sub("", file.stem) for file in files} if firsts else {}
    seconds = {file: firsts[stem] for file, stem in numbered.items() if stem in firsts and stem != file.stem}
    return seconds if 2 * len(seconds) <= len(firsts) else {}


def _without_the_masks(folders: Sequence[Series], masks: Sequence[Masks], matching: Matching) -> Iterator[Series]:
    by_folder: dict[tuple[object, ...], list[Series]] = {}
    for one in masks:
        by_folder.setdefault((one.series.source, one.series.folder), []).append(one.series)
    for series in folders:
        if (inside := by_folder.get((series.source, series.folder))) is None:
            yield series
            continue
        taken = {file for one in inside for file in one.files}
        files = [file for file in series.files if file not in taken]
        seconds = _second_masks(files, inside)
        for second, first in seconds.items():
            message = f"It is a second mask beside {first.ref.shown}, which alone is scored against."
            matching.problems.append(Problem("duplicate", second.ref.shown, message))
        if files := [file for file in files if file not in seconds]:
            yield Series(series.source, series.folder, files)


def _variants(series: Series, pointer: Pointer, matches: Matches, alignment: Alignment) -> Iterator[Variant]:
    starts_at_source = alignment.rest[:1] == pointer.folder[:1]
    for affixes, members in matches.variants.items():
        twins = by_extension([member.file for member in members])
        is_with_masks = series.address == members[0].masks.series.address
        is_mixed = is_with_masks or len(twins) > 1 or len(matches.variants) > 1
        for files in twins:
            extension = files[0].extension if len(twins) > 1 else ""
            own_members = [member for member in members if extension in ("", member.file.extension)]
            yield Variant(series, affixes, own_members, alignment, starts_at_source, is_mixed, extension)


def _is_by_numbers(series: Series, pointer: Pointer, targets: Sequence[Masks], first: Variant) -> bool:
    if pointer.is_specific or first.alignment.shared or not first.masks.series.files[0].stem.isdigit():
        return False
    # Beside the method's name there is another, where the dataset's should be.
    source = series.source
    names = [n for n in first.alignment.rest if not meaning(n).is_plain or (source.given_name and n == source.name)]
    return len(targets) > 1 or len(names) > 1


def match_folders(folders: Sequence[Series], proposal: Proposal, evidence: Evidence) -> Matching:
    matching = Matching()
    others = list(_without_the_masks(folders, [*proposal.masks, *proposal.outvoted], matching))
    if not proposal.masks:
        return Matching(unmatched=others)
    places = Places(proposal.masks)
    index_of = cache(NameIndex)
    pointers = {series: places.point(series) for series in others}
    lost = without_masks(pointers)
    for series in lost:
        del pointers[series]
    for series, masks in find_aliases([series for series in others if series in lost], pointers, proposal, evidence):
        folder = (*series.folder[:-1], masks.levels[-1].name)
        pointers[series] = Pointer(folder, (masks,), strength=1, is_specific=True)
        message = f"Paired with {masks.series.where}, which has another name but the same images."
        matching.problems.append(Problem("guess", series.where, message))
    outcomes = Judge(evidence, index_of).decide(pointers)

    for series in others:
        pointer = pointers.get(series)
        outcome = outcomes.get(series) or Outcome()
        targets = pointer.targets if pointer else ()
        if outcome.losers:
            targets = tuple(masks for masks in targets if masks not in outcome.losers)
        matches = match_names(series.files, index_of(targets)) if targets else Matches()
        if not (pointer and matches.variants):
            matching.unmatched.append(series)
            continue
        alignment = places.align(series, pointer.folder, next(iter(matches.variants.values()))[0].masks)
        variants = list(_variants(series, pointer, matches, alignment))
        is_by_numbers = _is_by_numbers(series, pointer, targets, variants[0])
        matching.folders.append(MatchedFolder(variants, matches.lone, matches.strays, outcome, is_by_numbers))
    return matching
