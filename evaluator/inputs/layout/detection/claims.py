"""What a path says: whether its files are masks, and of which dataset and clip."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from evaluator.inputs.layout.detection.series import Series
from evaluator.inputs.layout.detection.surroundings import Surroundings
from evaluator.inputs.layout.detection.vocabulary import MASK_HINTS, folder_without_mask_word, meaning
from evaluator.inputs.names import folder_key
from evaluator.inputs.problems import Problem


class Word(IntEnum):
    """How strongly a path says "masks"."""

    NONE = 0
    MASK_IN_NAME = 1  # DUTS-TE-Mask/x
    MASK_AFFIX = 2  # x_mask
    TRUTH_IN_NAME = 3  # DUTS-TE-GT/x
    MASK_FOLDER = 4  # masks/x
    TRUTH_AFFIX = 5  # x_gt
    TRUTH_FOLDER = 6  # gt/x

    @property
    def is_in_name(self) -> bool:
        return self in (Word.MASK_IN_NAME, Word.TRUTH_IN_NAME)


class Claim(NamedTuple):
    """Of two claims, the greater is believed."""

    is_clear: bool = True  # Nothing in the path speaks against it, as results/ or edge/ does.
    word: Word = Word.NONE
    has_affix: bool = False


class Level(NamedTuple):
    """A folder that says what the images are of, and not which role they have."""

    depth: int  # in the series' folder; negative for the folders around its source
    name: str


class Home(NamedTuple):
    dataset: str
    group: str  # "" or "clip/"


@dataclass(frozen=True, eq=False)
class Masks:
    series: Series
    levels: tuple[Level, ...]
    marker: int | None = None  # the depth of the folder that stands for gt/
    claim: Claim = Claim()  # noqa: RUF009
    home: Home | None = None  # if a pattern stated it

    @cached_property
    def place(self) -> tuple[str, ...]:
        return tuple(folder_key(level.name) for level in self.levels)

    @cached_property
    def depths(self) -> tuple[int, ...]:
        return tuple(level.depth for level in self.levels)

    @property
    def is_given(self) -> bool:
        return self.series.source.role == "mask"

    def is_below_marker(self, index: int) -> bool:
        return self.marker is not None and self.depths[index] > self.marker


@dataclass(frozen=True)
class Proposal:
    """The series that may be masks. Those that no predictions pair with are left out later."""

    masks: Sequence[Masks] = ()
    guesses: Sequence[Problem] = ()
    outvoted: Sequence[Masks] = ()  # They were called masks, but the maps resemble others.
    is_plausible: bool = True  # If not, they only lend the tree a structure that the user can correct.


class _PathReader:
    """Goes down a path, from the first folder that does not wrap the whole source."""

    def __init__(self, series: Series, start: int, surroundings: Surroundings) -> None:
        self._series = series
        self._surroundings = surroundings
        self._start = start
        self.levels = [Level(*level) for level in enumerate(series.folder[:start])]
        self.word = Word.NONE
        self.marker: int | None = None
        self.is_among_results = False
        self.is_of_other_things = False
        for depth in range(start, len(series.folder)):
            self._read(depth, series.folder[depth])

    def _is_just_a_name(self, depth: int, name: str) -> bool:
        """Whether a word such as thermal or target is a dataset's or a clip's name here."""
        if self._surroundings.is_mirrored(self._series, depth):
            return True
        if self.word < Word.MASK_FOLDER:
            return meaning(name).hint in ("other", "photo") and self._surroundings.is_named_by_maps(name)
        is_first_level = all(level.depth < self._start or level.depth == 0 for level in self.levels)
        is_dataset = is_first_level and self._surroundings.is_named_by_maps(name)
        return is_dataset or self._surroundings.is_one_of_many(self._series, depth)

    def _read(self, depth: int, name: str) -> None:
        said = meaning(name)
        if not (said.hint and said.is_plain) or self._is_just_a_name(depth, name):
            self.levels.append(Level(depth, name))
        elif said.hint in MASK_HINTS:
            self.word = max(self.word, Word.TRUTH_FOLDER if said.hint == "truth" else Word.MASK_FOLDER)
            self.marker = depth
            if said.split:
                self.levels.append(Level(depth, said.split))
        else:
            self.word = Word.NONE
            self.marker = depth
            self.is_among_results |= said.hint == "prediction"
            self.is_of_other_things |= said.hint == "other"

    def read_compound_name(self) -> None:
        """DUTS-TE-Mask is the marker and the level DUTS-TE in one. Kvasir-SEG is a name if results have it too."""
        after = self._start - 1 if self.marker is None else self.marker
        for index, (depth, name) in enumerate(self.levels):
            hint = meaning(name).hint
            bare = folder_without_mask_word(name)
            if (
                depth > after
                and hint in MASK_HINTS
                and bare != name
                and not self._surroundings.is_named_by_results(name)
            ):
                self.word = Word.TRUTH_IN_NAME if hint == "truth" else Word.MASK_IN_NAME
                self.marker = depth
                self.levels[index] = Level(depth, bare)
                return


def called_masks(series: Series, start: int, surroundings: Surroundings) -> Masks | None:
    """The series as masks, if its folders from depth `start` on or its affix call it so."""
    path = _PathReader(series, start, surroundings)
    if not path.word:
        path.read_compound_name()
    affix = meaning(series.tag).hint
    if not path.word and (path.is_of_other_things or affix not in MASK_HINTS):
        return None
    word = path.word
    if affix in MASK_HINTS:
        word = max(word, Word.TRUTH_AFFIX if affix == "truth" else Word.MASK_AFFIX)
    is_clear = not path.is_of_other_things and (word == Word.TRUTH_FOLDER or not path.is_among_results)
    return Masks(
        series, tuple(path.levels), path.marker if path.word else None, Claim(is_clear, word, bool(series.tag))
    )


def uncalled_masks(series: Series, wrap: int, surroundings: Surroundings, marker: int | None = None) -> Masks:
    """Masks whose names do not say so. The folder at depth `marker` is taken to be their gt/."""

    def is_level(depth: int, name: str) -> bool:
        said = meaning(name)
        is_role = said.is_plain and said.hint and not (depth and surroundings.is_named_by_results(name))
        return depth != marker and (depth < wrap or not is_role)

    return Masks(series, tuple(Level(*level) for level in enumerate(series.folder) if is_level(*level)), marker)
