"""Branches: the variants that differ only in their dataset and clip, such as all the maps of one method."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evaluator.inputs.files.listing import Listing
from evaluator.inputs.layout.appearance import Look
from evaluator.inputs.layout.detection.affixes import Match
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.matching import Variant
from evaluator.inputs.layout.detection.vocabulary import MASK_HINTS, Hint, meaning
from evaluator.metrics.resemblance import Fit, Likeness


class Wording(NamedTuple):
    """What a branch's names say, apart from those of datasets and clips."""

    hint: Hint | None = None  # the deepest word that speaks against predictions
    bar: Fit = Fit.NONE  # how well the files must fit the masks to be a method all the same
    is_among_results: bool = False

    @property
    def is_plain(self) -> bool:
        return self.bar == Fit.STRONG


def _read_folders(names: Sequence[str], is_given: bool) -> Wording:
    wording = Wording(is_among_results=is_given)
    # Right under pred/, or under what the user gave as predictions, stand the methods.
    bar_of_a_plain_word = Fit.WEAK if is_given else Fit.STRONG
    for name in names:
        said = meaning(name)
        if said.hint == "prediction":
            wording = Wording(is_among_results=True)
        elif said.hint and said.is_plain:
            wording = wording._replace(hint=said.hint, bar=bar_of_a_plain_word)
        elif said.ends_in_hint and not wording.is_among_results:
            wording = wording._replace(hint=said.hint, bar=Fit.FAIR)
        elif not said.is_plain:
            wording = wording._replace(bar=min(wording.bar, Fit.FAIR))
        bar_of_a_plain_word = Fit.NONE if said.says("prediction") else Fit.STRONG
    return wording


@dataclass(eq=False)
class Branch:
    variants: list[Variant]
    evidence: Evidence

    @property
    def first(self) -> Variant:
        return self.variants[0]

    @property
    def source(self) -> Listing:
        return self.first.series.source

    @property
    def where(self) -> str:
        return self.source.path(*self.first.series.folder, "*".join(self.first.spelled_affixes))

    @cached_property
    def matches(self) -> list[Match]:
        return [match for variant in self.variants for match in variant.matches]

    @cached_property
    def look(self) -> Look | None:
        return self.evidence.look([match.file for variant in self.variants[:8] for match in variant.matches[:8]])

    @cached_property
    def likeness(self) -> Likeness:
        return self.evidence.likeness([(match.file, match.mask) for match in self.matches])

    @cached_property
    def nearness(self) -> int:
        """To the masks."""
        return self.first.series.nearness(self.first.masks.series)

    @property
    def is_parallel(self) -> bool:
        """Whether its path is that of the masks, but for one name."""
        mine, theirs = self.first.series.address, self.first.masks.series.address
        return len(mine) == len(theirs) and sum(name != other for name, other in zip(mine, theirs, strict=True)) <= 1

    @property
    def is_the_masks(self) -> bool:
        """The very files, which two sources both hold."""
        match = self.first.matches[0]
        return match.file.ref.identity == match.mask.ref.identity

    @cached_property
    def wording(self) -> Wording:
        is_given = self.source.role == "prediction"
        names = self.first.alignment.rest
        wording = _read_folders(names[1:] if is_given and names[:1] == (self.source.name,) else names, is_given)
        affix = meaning("".join(self.first.affixes))
        if affix.hint == "prediction":
            return wording._replace(is_among_results=True, hint=None if wording.hint == "photo" else wording.hint)
        if affix.says("other") or (self.first.is_mixed and affix.says("photo", "truth")):
            is_method_name = wording.is_among_results and affix.hint != "truth"
            return wording._replace(hint=affix.hint, bar=Fit.FAIR if is_method_name else Fit.STRONG)
        if self.first.is_mixed and affix.hint in MASK_HINTS:
            return wording._replace(hint="mask", bar=Fit.FAIR)
        if self.first.is_mixed and wording.hint == "photo" and affix.words:  # Imgs/x_Net.png beside Imgs/x.jpg
            return wording._replace(hint=None)
        return wording


def gather_branches(variants: Iterable[Variant], evidence: Evidence) -> list[Branch]:
    by_origin: dict[tuple[object, ...], list[Variant]] = {}
    for variant in variants:
        origin = (variant.series.source, variant.alignment.rest, variant.affixes, variant.twin_extension)
        by_origin.setdefault(origin, []).append(variant)
    return [Branch(members, evidence) for members in by_origin.values()]
