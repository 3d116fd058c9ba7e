"""The steps of detection, in order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.layout.appearance import LookAt
from evaluator.inputs.layout.detection.affixes import match_masks
from evaluator.inputs.layout.detection.branches import Branch, gather_branches
from evaluator.inputs.layout.detection.challenge import challenge, without_results
from evaluator.inputs.layout.detection.claims import Home, Level, Masks, Proposal
from evaluator.inputs.layout.detection.datasets import Datasets, name_datasets, spelled_alike
from evaluator.inputs.layout.detection.drafts import Drafts, Heading
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.families import merge_copies, of_other_splits, shared_levels
from evaluator.inputs.layout.detection.masks import MaskFinder
from evaluator.inputs.layout.detection.matching import MatchedFolder, Matching, Variant, match_folders
from evaluator.inputs.layout.detection.methods import name_methods
from evaluator.inputs.layout.detection.places import Alignment
from evaluator.inputs.layout.detection.roles import RIVAL, Ruling, rule_on, settle_variants
from evaluator.inputs.layout.detection.series import File, Series, list_series
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.layout.file_sets import FileSet, Layout, Rivalry
from evaluator.inputs.names import counted, some_of
from evaluator.inputs.problems import Problem


class _Roles(NamedTuple):
    """What each file is; not yet what it is called."""

    proposal: Proposal
    matching: Matching
    rulings: dict[Variant, Ruling]
    guesses: list[Problem]

    def is_prediction(self, variant: Variant) -> bool:
        return self.rulings[variant].role == "prediction"

    @property
    def variants(self) -> list[Variant]:
        return [variant for folder in self.matching.folders for variant in folder.variants]

    @property
    def prediction_folders(self) -> list[MatchedFolder]:
        return [folder for folder in self.matching.folders if any(map(self.is_prediction, folder.variants))]


def _stated_masks(sets: Sequence[FileSet]) -> Iterator[Masks]:
    """Masks that a pattern gave, as if they lay in <dataset>/<group>/."""
    source = Listing("", {}, role="mask", is_stated=True)
    for file_set in sets:
        by_group: dict[str, list[File]] = {}
        for image, ref in file_set.files:
            group, slash, stem = image.rpartition("/")
            by_group.setdefault(group + slash, []).append(File(stem, "", ref))
        for group, files in by_group.items():
            folder = tuple(f"{file_set.dataset}/{group}".split("/")[:-1])
            levels = tuple(Level(*level) for level in enumerate(folder))
            yield Masks(Series(source, folder, files), levels, home=Home(file_set.dataset, group))


def _match(folders: Sequence[Series], proposal: Proposal, evidence: Evidence) -> tuple[Matching, list[Branch]]:
    matching = match_folders(folders, proposal, evidence)
    return matching, gather_branches((variant for folder in matching.folders for variant in folder.variants), evidence)


def _find_roles(sources: Sequence[Listing], stated: Sequence[FileSet], evidence: Evidence) -> _Roles:
    by_source = [folders for source in sources if (folders := list_series(source))]
    folders = [series for source in by_source for series in source]
    has_given_masks = any(source.role == "mask" for source in sources)
    proposal = MaskFinder(by_source, evidence).propose() if has_given_masks or not stated else Proposal()
    proposal = replace(proposal, masks=[*_stated_masks(stated), *proposal.masks])
    matching, branches = _match(folders, proposal, evidence)
    if better := challenge(proposal, branches, evidence):
        proposal = better
        matching, branches = _match(folders, proposal, evidence)

    by_branch = rule_on(branches)
    has_methods = any(ruling.role == "prediction" for ruling in by_branch.values())
    if not has_methods and (better := without_results(proposal)):
        proposal = better
        matching, branches = _match(folders, proposal, evidence)
        by_branch = rule_on(branches)
    rulings = {variant: ruling for branch, ruling in by_branch.items() for variant in branch.variants}
    for folder in matching.folders:
        settle_variants(folder, rulings)
    guesses = [Problem("guess", branch.where, ruling.doubt) for branch, ruling in by_branch.items() if ruling.doubt]
    return _Roles(proposal, matching, rulings, guesses)


def _rival_variants(roles: _Roles, unused: set[Masks]) -> dict[Masks, Variant]:
    """Masks that lost a contest for no good reason, matched to the winner so that the two can change roles."""
    rivals = {rival: winner for folder in roles.prediction_folders for rival, winner in folder.outcome.rivals.items()}
    variants = {}
    for rival, winner in rivals.items():
        if rival in unused:
            affixes, matches = match_masks(rival, winner)
            rest = tuple(name for name in rival.series.folder if name not in winner.series.folder)
            variants[rival] = Variant(rival.series, affixes, matches, Alignment((), rest))
    return {rival: variant for rival, variant in variants.items() if variant.matches}


def _doubt_about(folder: MatchedFolder, masks: Masks, dataset: str, on_offer: Collection[Masks]) -> str | None:
    outcome = folder.outcome
    if unsettled := [rival for rival in outcome.rivals if rival not in on_offer]:
        return f"Paired with {masks.series.where}, though {unsettled[0].series.where} fits as well."
    if overruled := [loser for loser, winner in outcome.losers.items() if loser.claim > winner.claim]:
        return f"Paired with {masks.series.where}, which it resembles, and not with {overruled[0].series.where}."
    if folder.is_by_numbers:
        return f"Paired with {dataset} by its files' numbers alone; its path does not name that dataset."
    return None


def _pairing_guesses(
    roles: _Roles, homes: Mapping[Masks, Home], methods: Mapping[Variant, str], on_offer: Collection[Masks]
) -> list[Problem]:
    """One for each method and dataset, however many clips it has."""
    guesses: dict[tuple[str, str], Problem] = {}
    for folder in roles.prediction_folders:
        variant = next(filter(roles.is_prediction, folder.variants))
        cell = (homes[variant.masks].dataset, methods[variant])
        if doubt := _doubt_about(folder, variant.masks, cell[0], on_offer):
            is_rivalry = any(rival not in on_offer for rival in folder.outcome.rivals)
            guesses.setdefault(cell, Problem("guess", variant.series.where, doubt, *cell, is_rivalry=is_rivalry))
    return list(guesses.values())


def _find_homes(roles: _Roles, wants_groups: bool, evidence: Evidence) -> Datasets:
    predictions = list(filter(roles.is_prediction, roles.variants))
    masks = roles.proposal.masks
    shared = shared_levels(predictions)
    losers = {loser for folder in roles.prediction_folders for loser in folder.outcome.losers}
    set_aside = set(of_other_splits(masks, shared, losers)) if predictions else set()
    stand_ins = merge_copies(shared, predictions, evidence)
    standing_for = {one: stand_ins.get(one, one) for one in masks if one not in set_aside}
    datasets = name_datasets(list(dict.fromkeys(standing_for.values())), shared, set_aside, wants_groups, evidence)
    homes = {one: datasets.homes[stand_in] for one, stand_in in standing_for.items() if stand_in in datasets.homes}
    names_in_results = {name for variant in predictions for name in variant.series.folder}
    return Datasets(spelled_alike(homes, names_in_results), datasets.problems)


def _label(variant: Variant) -> str:
    return "/".join(filter(None, [*variant.alignment.rest, variant.affix_label]))


def _draft_masks(drafts: Drafts, roles: _Roles, homes: Mapping[Masks, Home], on_offer: Collection[Masks]) -> None:
    proposal = roles.proposal
    for masks in (*proposal.masks, *proposal.outvoted):
        if masks.home or masks in on_offer:
            continue
        if masks in homes:
            drafts.add_masks(masks, None if proposal.is_plausible else "Nothing shows that these are masks.")
            continue
        end = None if masks.marker is None else masks.marker + 1
        label = "/".join([masks.series.tag, *masks.series.folder[:end]])
        drafts.add_unused(
            masks.series, label, "left_out", "These are called masks, but the predictions belong to others."
        )


def _draft_unmatched(drafts: Drafts, series: Series, has_masks: bool) -> None:
    label = "/".join(series.folder)
    is_no_method = series.source.role in ("mask", "photo")
    is_no_method |= any(meaning(name).says("photo", "other") for name in series.folder[1:])
    if is_no_method and has_masks:
        drafts.add_unused(series, label, "left_out", "These are not predictions, and they pair with no masks.")
    else:
        examples = some_of([file.stem for file in series.files])
        why = f"No masks were found for its {counted(len(series.files), 'image')}: {examples}."
        drafts.add_unused(series, label, "unpaired", why)


def _without_repeats(sets: Sequence[FileSet], stated: Sequence[FileSet]) -> list[FileSet]:
    """Sources may overlap. What one leaves out and another uses is not left out."""
    firsts = {file_set.files[0].file.identity for file_set in sets if file_set.role == "ignored"}
    in_use = [file_set for file_set in (*sets, *stated) if file_set.role != "ignored"] if firsts else []
    repeated = firsts.intersection(file.identity for file_set in in_use for _, file in file_set.files)
    return [one for one in sets if one.role != "ignored" or one.files[0].file.identity not in repeated]


def detect_layout(
    sources: Sequence[Listing], look_at: LookAt, stated: Sequence[FileSet] = (), wants_groups: bool = False
) -> Layout:
    """Find the masks, predictions and photos. `look_at` is called on a few files where there is a choice.

    `stated` are the sets that patterns gave; the layout has only the others. With `wants_groups`,
    folders of numbered frames become the groups of one dataset.
    """
    evidence = Evidence(look_at)
    roles = _find_roles(sources, [file_set for file_set in stated if file_set.role == "mask"], evidence)
    datasets = _find_homes(roles, wants_groups, evidence)
    homes = datasets.homes
    methods = name_methods(list(filter(roles.is_prediction, roles.variants)), homes)
    rivals = _rival_variants(roles, {masks for masks in roles.proposal.masks if masks not in homes})

    drafts = Drafts(homes)
    _draft_masks(drafts, roles, homes, rivals)
    rulings = {variant: roles.rulings[variant] for variant in roles.variants} | dict.fromkeys(rivals.values(), RIVAL)
    rivalries: dict[Heading, Heading] = {}
    for variant, ruling in rulings.items():
        if not any(match.masks in homes for match in variant.matches):
            label = "/".join([*variant.masks.series.folder[:-1], _label(variant)])
            drafts.add_unused(variant.series, label, "left_out", "These go with masks that are left out.")
            continue
        variant.matches = [match for match in variant.matches if match.masks in homes]
        method = {"prediction": methods.get(variant, ""), "ignored": _label(variant)}.get(ruling.role, "")
        heading = drafts.add_variant(variant, ruling.role, method, ruling.why_left_out)
        if ruling.is_rival and roles.proposal.is_plausible:
            rivalries[heading] = drafts.heading_of(variant.masks)
    for series in roles.matching.unmatched:
        _draft_unmatched(drafts, series, has_masks=bool(homes))

    sets = drafts.file_sets()
    problems = [problem for source in sources for problem in source.problems]
    problems += [*roles.proposal.guesses, *roles.guesses, *_pairing_guesses(roles, homes, methods, rivals)]
    problems += [*roles.matching.problems, *datasets.problems]
    return Layout(
        tuple(_without_repeats(list(sets.values()), stated)),
        tuple(problems),
        tuple(Rivalry(sets[chosen].key, sets[rival].key) for rival, chosen in rivalries.items() if chosen in sets),
    )
