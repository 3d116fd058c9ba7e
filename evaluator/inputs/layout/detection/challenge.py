"""Overruling the names: where the maps resemble other two-valued files than those that are called masks."""

from collections.abc import Sequence
from dataclasses import replace

from evaluator.inputs.layout.appearance import Look
from evaluator.inputs.layout.detection.branches import Branch
from evaluator.inputs.layout.detection.claims import Level, Masks, Proposal, Word
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.matching import Variant
from evaluator.inputs.layout.detection.series import Series
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import folder_key
from evaluator.inputs.problems import Problem
from evaluator.metrics.resemblance import Fit


def _may_challenge(branch: Branch) -> bool:
    masks = branch.first.masks
    if branch.wording.is_among_results or branch.wording.hint in ("photo", "other"):
        return False
    if (masks.is_given and branch.source is not masks.series.source) or branch.look != Look.TWO_VALUED:
        return False
    # Two failed methods may resemble each other, so gt/ is only overruled if it is the same for every image.
    is_open_to_doubt = masks.claim.word < Word.TRUTH_AFFIX or branch.likeness.are_masks_still
    return is_open_to_doubt and branch.likeness.fit <= Fit.WEAK


def _votes_for(challenger: Branch, voter: Branch, evidence: Evidence) -> bool:
    files = {match.mask: match.file for match in challenger.matches}
    pairs = [(match.file, files[match.mask]) for match in voter.matches if match.mask in files]
    return evidence.likeness(pairs).leads(voter.likeness)


def _as_masks(variant: Variant) -> Masks:
    """In the place of the masks that it was matched to."""
    folder = variant.series.folder
    tag = "*".join(variant.affixes) if variant.is_mixed and any(variant.affixes) else ""
    series = Series(variant.series.source, folder, [match.file for match in variant.matches], tag)
    levels = [Level(*level) for level in enumerate(folder) if folder_key(level[1]) in variant.masks.place]
    marker = next((depth for depth in range(len(folder)) if depth not in dict(levels)), None)
    return Masks(series, tuple(levels), marker, variant.masks.claim)


def challenge(proposal: Proposal, branches: Sequence[Branch], evidence: Evidence) -> Proposal | None:
    """Another proposal, if the pixels ask for one."""
    voters = [branch for branch in branches if branch.wording.hint not in ("photo", "other")]
    challengers = list(filter(_may_challenge, branches)) if len(voters) > 1 else []
    for challenger in sorted(challengers, key=lambda branch: (branch.is_parallel, branch.nearness), reverse=True):
        others = [voter for voter in voters if voter is not challenger and voter.look != Look.PHOTO]
        if any(voter.likeness.fit >= Fit.FAIR and voter.look != Look.TWO_VALUED for voter in others):
            return None
        if any(_votes_for(challenger, voter, evidence) for voter in others):
            outvoted = dict.fromkeys(match.masks for match in challenger.matches)
            kept = [masks for masks in proposal.masks if masks not in outvoted]
            loser = challenger.first.masks.series.where
            message = f"Taken as the masks in place of {loser}, because the maps resemble these and not those."
            guess = Problem("guess", challenger.where, message)
            return Proposal([*kept, *map(_as_masks, challenger.variants)], [guess], list(outvoted))
    return None


def without_results(proposal: Proposal) -> Proposal | None:
    """For a tree that seems to hold only masks. Those under results/ may be outputs that are filed as masks are."""
    kept = [
        masks
        for masks in proposal.masks
        if masks.is_given or not any(meaning(name).says("prediction") for name in masks.series.folder[1:])
    ]
    return replace(proposal, masks=kept) if 0 < len(kept) < len(proposal.masks) else None
