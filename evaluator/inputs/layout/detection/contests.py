"""Choosing among masks that all fit a folder's path and names: splits, second observers, fields of view."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evaluator.inputs.layout.appearance import Look
from evaluator.inputs.layout.detection.affixes import EXACT, NameIndex, match_names
from evaluator.inputs.layout.detection.claims import Claim, Masks
from evaluator.inputs.layout.detection.evidence import Evidence
from evaluator.inputs.layout.detection.places import Pointer
from evaluator.inputs.layout.detection.series import File, Series, spread
from evaluator.inputs.layout.detection.vocabulary import meaning
from evaluator.inputs.names import folder_key
from evaluator.metrics.resemblance import Likeness

_MOST_ENTRANTS = 12  # More masks with the same names are clips, which only a path can tell apart.
_NAMES_TRIED = 200
_MOST_REPEATS = 8  # After so many datasets or clips, a contest between the same folders goes as the last one did.


@dataclass(eq=False)
class _Entrant:
    masks: Masks
    pairs: list[tuple[File, File]]  # some of the folder's files, with these masks
    is_exact: bool  # Whole names pair.
    likeness: Likeness = field(default_factory=Likeness)

    @property
    def files(self) -> set[File]:
        return {file for file, _ in self.pairs}

    def beats(self, other: "_Entrant") -> bool:
        mine, theirs = self.likeness, other.likeness
        wins_by_names = self.is_exact and not other.is_exact and not (theirs.resembles or mine.is_unlike)
        return mine.leads(theirs) or wins_by_names


class _Preference(NamedTuple):
    """Where the pixels do not settle it. The fields count in this order, and more is better."""

    claim: Claim
    paired: int
    nearness: int
    likeness_of_size: int
    shortness: int


@dataclass
class Outcome:
    """Of all the contests over one folder."""

    losers: dict[Masks, Masks] = field(default_factory=dict)  # with the masks that each lost to
    rivals: dict[Masks, Masks] = field(default_factory=dict)  # those of them that might be right as well


def _contests(entrants: list[_Entrant]) -> Iterator[list[_Entrant]]:
    """The entrants that ask for the same files, the widest first. A flat folder may serve several datasets."""
    waiting = sorted(entrants, key=lambda entrant: -len(entrant.pairs))
    while waiting:
        widest = waiting[0].files
        contest = [entrant for entrant in waiting if 2 * len(entrant.files & widest) > len(entrant.files)]
        waiting = [entrant for entrant in waiting if entrant not in contest]
        if len(contest) > 1:
            yield contest


class Judge:
    def __init__(self, evidence: Evidence, index_of: Callable[[tuple[Masks, ...]], NameIndex]) -> None:
        self._evidence = evidence
        self._index_of = index_of
        self._earlier: dict[tuple[object, ...], list[list[Likeness]]] = {}

    def _entrants(self, series: Series, targets: Sequence[Masks]) -> Iterator[_Entrant]:
        files = spread(series.files, _NAMES_TRIED)
        for masks in targets:
            variants = match_names(files, self._index_of((masks,))).variants
            if pairs := [(match.file, match.mask) for matches in variants.values() for match in matches]:
                yield _Entrant(masks, pairs, EXACT in variants)

    def _look(self, series: Series, contest: Sequence[_Entrant]) -> None:
        """Give each entrant its likeness. Photos have no say: a retina resembles its field of view."""
        own_keys = set(map(folder_key, series.folder))
        levels = {key for entrant in contest for key in entrant.masks.place}
        rest = tuple(name for name in series.folder if folder_key(name) not in levels)
        labels = [
            (
                *(name for name in entrant.masks.series.folder if folder_key(name) not in own_keys),
                entrant.masks.series.tag,
            )
            for entrant in contest
        ]
        earlier = self._earlier.setdefault((series.source, rest, *labels), [])
        if len(earlier) < _MOST_REPEATS:
            is_called_photos = bool(rest) and meaning(rest[-1]).says("photo")
            has_no_say = is_called_photos or self._evidence.look(series.files) == Look.PHOTO
            earlier.append([Likeness() if has_no_say else self._evidence.likeness(one.pairs) for one in contest])
        for entrant, likeness in zip(contest, earlier[-1], strict=True):
            entrant.likeness = likeness

    @staticmethod
    def _unbeaten(contest: Sequence[_Entrant]) -> list[_Entrant]:
        serious = [entrant for entrant in contest if 2 * len(entrant.pairs) > len(contest[0].pairs)]
        return [entrant for entrant in serious if not any(other.beats(entrant) for other in serious)] or serious

    def _conclude(self, series: Series, contest: Sequence[_Entrant], winners: set[Masks], outcome: Outcome) -> None:
        def preference(entrant: _Entrant) -> _Preference:
            masks = entrant.masks.series
            gap = abs(len(masks.files) - len(series.files))
            return _Preference(
                entrant.masks.claim, len(entrant.pairs), series.nearness(masks), -gap, -len(masks.folder)
            )

        unbeaten = self._unbeaten(contest)
        # A folder whose pixels say nothing, such as a failed method's, follows the others.
        if not any(entrant.likeness.resembles for entrant in unbeaten):
            unbeaten = [entrant for entrant in unbeaten if entrant.masks in winners] or unbeaten
        winner = max(unbeaten, key=preference).masks
        outcome.losers |= {entrant.masks: winner for entrant in contest if entrant.masks is not winner}
        for rival in (entrant.masks for entrant in unbeaten if entrant.masks is not winner):
            if not self._evidence.are_copies(rival.series, winner.series):
                outcome.rivals[rival] = winner

    def decide(self, pointers: Mapping[Series, Pointer]) -> dict[Series, Outcome]:
        contests = [
            (series, contest)
            for series, pointer in pointers.items()
            if 1 < len(pointer.targets) <= _MOST_ENTRANTS
            for contest in _contests(list(self._entrants(series, pointer.targets)))
        ]
        for series, contest in contests:
            self._look(series, contest)
        verdicts = [self._unbeaten(contest) for _, contest in contests]
        winners = {unbeaten[0].masks for unbeaten in verdicts if len(unbeaten) == 1}
        outcomes: dict[Series, Outcome] = {}
        for series, contest in contests:
            self._conclude(series, contest, winners, outcomes.setdefault(series, Outcome()))
        return outcomes
