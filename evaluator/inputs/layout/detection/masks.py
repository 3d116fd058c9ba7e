"""Proposing the masks: what the user gave, else what is called so, else what looks so."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from evaluator.inputs.layout.appearance import Look
from evaluator.inputs.layout.detection.claims import Level, Masks, Proposal, Word, called_masks, uncalled_masks
from evaluator.inputs.layout.detection.content import FEW_SERIES, masks_by_content
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.series import Series, shared_start, split_by_mask_word
from evaluator.inputs.layout.detection.surroundings import Surroundings
from evaluator.inputs.layout.detection.vocabulary import MASK_HINTS, meaning
from evaluator.inputs.names import folder_key
from evaluator.inputs.problems import Problem


class MaskFinder:
    """`by_source` has each source's folders."""

    def __init__(self, by_source: Sequence[Sequence[Series]], evidence: Evidence) -> None:
        self._by_source = by_source
        self._evidence = evidence
        self._surroundings = Surroundings([series for folders in by_source for series in folders])

    def _are_photos(self, series: Series) -> bool:
        return series.has_twin and self._evidence.look(series.files, 1) == Look.PHOTO

    def _called(self, parts: Sequence[Series], own_name_counts: bool) -> list[Masks]:
        """The series of one source that are called masks. Beside other sources, its own name may be what says so."""

        def from_depth(start: int) -> list[Masks]:
            return list(filter(None, (called_masks(part, start, self._surroundings) for part in parts)))

        candidates = from_depth(shared_start(part.folder for part in parts))
        tells_parts_apart = len(candidates) < len(parts) and not all(m.claim.word.is_in_name for m in candidates)
        if own_name_counts and not tells_parts_apart:
            candidates = from_depth(0)
        return [masks for masks in candidates if not self._are_photos(masks.series)]

    def _strongest(self, candidates: Sequence[Masks]) -> list[Masks]:
        """The best claims, and weaker ones to other images. The rest will be matched as predictions."""
        chosen: list[Masks] = []
        names: set[str] = set()
        places: set[str] = set()  # "" for masks without a level, to which every folder may belong

        def stands_apart(masks: Masks) -> bool:
            claim, series = masks.claim, masks.series
            if not claim.is_clear:
                return False
            is_named = claim.word >= Word.MASK_FOLDER or masks.is_given
            is_named |= bool(masks.levels) and self._surroundings.is_named_by_results(masks.levels[-1].name)
            if is_named and places.isdisjoint(["", *map(folder_key, series.folder)]):
                return True
            is_soft = len(candidates) <= FEW_SERIES and self._evidence.look(series.files) in (Look.SOFT, Look.PHOTO)
            return names.isdisjoint(series.names) and not is_soft

        ranked = sorted(candidates, key=lambda masks: masks.claim, reverse=True)
        for _, equals in groupby(ranked, lambda masks: masks.claim):
            tier = [masks for masks in equals if not chosen or stands_apart(masks)]
            chosen += tier
            names.update(*(masks.series.names for masks in tier))
            places.update(masks.place[-1] if masks.place else "" for masks in tier)
        return chosen

    def _given(self, folders: Sequence[Series]) -> list[Masks]:
        """All of a source that the user gave as the masks, but for what lies beside a gt/ folder or is no mask."""
        parts = [part for series in folders for part in split_by_mask_word(series)]
        called = self._called(parts, own_name_counts=True)
        marked = [masks for masks in called if not masks.claim.word.is_in_name]
        parents = {masks.series.folder[: masks.marker] for masks in marked}

        def is_another_dataset(series: Series) -> bool:
            roles = [name for name in series.folder[1:] if meaning(name).says("photo", "other", "prediction")]
            if not all(map(self._surroundings.is_named_by_results, roles)) or self._are_photos(series):
                return False
            if any(series.folder[: depth + 1] in parents for depth in range(len(series.folder))):
                return False
            if not 1 < len(parts) <= FEW_SERIES:
                return True
            look = self._evidence.look(series.files, 3 if called or roles else 1)
            return look != Look.PHOTO and not (look == Look.SOFT and (called or roles))

        taken = {masks.series for masks in called}
        others = [part for part in parts if part not in taken and is_another_dataset(part)]
        candidates = [*called, *(uncalled_masks(series, 0, self._surroundings) for series in others)]
        if candidates:
            return self._strongest(candidates)
        return list(masks_by_content(folders, True, self._surroundings, self._evidence).masks)

    def _is_contradicted(self, masks: Masks, folders: Sequence[Series]) -> bool:
        """Whether it holds soft maps, while two-valued files of the same names lie elsewhere."""
        if self._evidence.look(masks.series.files) not in (Look.SOFT, Look.PHOTO):
            return False
        return any(
            self._evidence.look(series.files) == Look.TWO_VALUED
            for series in folders[:FEW_SERIES]
            if not series.names.isdisjoint(masks.series.names)
            and not any(meaning(name).says("prediction", "other") for name in series.folder[1:])
        )

    def _searched(self, sources: Sequence[Sequence[Series]]) -> Proposal:
        is_one_source = len(self._by_source) == 1
        folders = [series for source in sources for series in source]
        candidates = []
        for source in sources:
            parts = [part for series in source for part in split_by_mask_word(series)]
            candidates += self._called(parts, own_name_counts=not is_one_source)

        guesses = []
        is_vouched_for = any(masks.claim.is_clear and masks.claim.word >= Word.TRUTH_AFFIX for masks in candidates)
        if not is_vouched_for and len(candidates) <= FEW_SERIES:
            contradicted = [masks for masks in candidates if self._is_contradicted(masks, folders)]
            message = "is not taken as the masks, despite its name: its files are not two-valued, and others are."
            doubtful = [masks for masks in contradicted if not meaning(masks.series.folder[-1]).says("photo")]
            rejected = (masks.series for masks in doubtful if masks.claim.is_clear)
            guesses += [Problem("guess", series.source.name, f"{series.where} {message}") for series in rejected]
            candidates = [masks for masks in candidates if masks not in contradicted]

        # Among results, x_mask and Net_masks are predictions.
        if not any(masks.claim.is_clear or masks.claim.word > Word.MASK_AFFIX for masks in candidates):
            by_content = masks_by_content(folders, is_one_source, self._surroundings, self._evidence)
            return replace(by_content, guesses=[*guesses, *by_content.guesses])
        chosen = self._strongest(candidates)
        if not chosen[0].claim.is_clear and chosen[0].claim.word < Word.TRUTH_AFFIX:
            guesses.append(
                Problem("guess", chosen[0].series.where, "Taken as the masks, though it lies among results.")
            )
        return Proposal(chosen, guesses)

    def propose(self) -> Proposal:
        given = [folders for folders in self._by_source if folders[0].source.role == "mask"]
        unsorted = [folders for folders in self._by_source if folders[0].source.role is None]
        if given:
            proposal = Proposal([masks for folders in given for masks in self._given(folders)])
        else:
            proposal = self._searched(unsorted) if unsorted else Proposal()
        return replace(proposal, masks=list(map(_with_levels_around, proposal.masks)))


def _with_levels_around(masks: Masks) -> Masks:
    """A source A/masks is known by the folder A, and A/test/masks or A/test_masks by both."""
    above = masks.series.source.above
    if not all(meaning(level.name).split for level in masks.levels):
        return masks
    around: list[Level] = []
    for depth in range(-1, -min(len(above), 3) - 1, -1):
        said = meaning(above[depth])
        if not said.says(*MASK_HINTS):
            around.insert(0, Level(depth, above[depth]))
            if not said.split:
                break
    return replace(masks, levels=(*around, *masks.levels))
