"""The leaderboard as plain entries. Screen, terminal, CSV, Markdown and LaTeX only print them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from evaluator.analysis.digits import Digits
from evaluator.inputs.names import counted
from evaluator.metrics.metric import Metric
from evaluator.results.choices import Pick
from evaluator.results.methods import Method
from evaluator.results.seeds import deviation

Mark = Literal["best", "second"]
_MARKS: dict[int | None, Mark] = {1: "best", 2: "second"}
_MOST_GUESSES = 3
TUNED = "§"


@dataclass(frozen=True)
class Coverage:
    n: int | None  # None for scores that are quoted
    expected: int
    is_whole: bool = True  # It has every image that any method could have, so it is ranked.

    @property
    def lacks_images(self) -> bool:
        return self.n is not None and self.n < self.expected

    def __str__(self) -> str:
        if self.n is None:
            return "quoted"
        return f"{self.n}/{self.expected}" if self.lacks_images else f"{self.n}"


@dataclass(frozen=True)
class Entry:
    """One score."""

    value: float  # NaN if no image has one
    text: str  # as printed; empty for NaN
    place: int | None = None  # 1 for the best, judged on the printed digits; None if it is not ranked
    undefined: int = 0  # the images that the mean leaves out
    spread: tuple[float, float] | None = None  # the 95% interval or the quartiles, if asked for and possible
    sd: float | None = None  # over the seeds, unless a table asks for that over the images
    by_seed: tuple[float, ...] = ()
    is_tuned: bool = False  # Its step or its threshold was chosen on this very dataset.
    is_like_the_best: bool = False
    difference: float | None = None  # from the baseline, on the printed digits
    unrounded_difference: float = math.nan
    p_value: float | None = None  # in a table of tests
    differs_beyond_chance: bool | None = None  # from the method that it was tested against, if it was
    published: str | None = None  # the sheet's score, where that is not the measured one

    def afterword(self, digits: Digits) -> str:
        """What follows its number in plain text."""
        return (TUNED if self.is_tuned else "") + ("" if self.sd is None else f" ±{digits.print(self.sd)}")

    def with_seeds(self, values: Sequence[float]) -> "Entry":
        sd = deviation(values)
        return replace(self, by_seed=tuple(values), sd=None if math.isnan(sd) else sd)

    @property
    def mark(self) -> Mark | None:
        return _MARKS.get(self.place)


@dataclass(frozen=True)
class Column:
    metric: Metric
    digits: Digits


@dataclass(frozen=True)
class Row:
    """One method on one dataset."""

    dataset: str
    method: Method
    coverage: Coverage
    flags: tuple[str, ...]  # the errors and warnings that bear on it
    guesses: tuple[str, ...]  # the doubts about which files it scores
    entries: Mapping[str, Entry]  # by metric key
    picks: tuple[Pick, ...] = ()  # the submissions that it is the mean of

    @property
    def is_quoted(self) -> bool:
        return self.coverage.n is None


class Sort(NamedTuple):
    """By one score, or without a dataset and a key by mean rank; the best first unless it is reversed."""

    dataset: str = ""
    key: str = ""
    is_reversed: bool = False


@dataclass(frozen=True)
class Leaderboard:
    images: Mapping[str, int]  # how many each dataset has in this view
    methods: tuple[Method, ...]
    columns: tuple[Column, ...]
    rows: Mapping[tuple[str, str], Row]  # by dataset and method's name
    mean_ranks: Mapping[str, float]  # among the methods that are whole on all datasets, if there are several
    view_options: tuple[str, ...]  # in words
    footnotes: tuple[str, ...]  # what a table without counts must say of incomplete rows and undefined scores
    parts: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # of a slice's name: its dataset's, and the rest
    average: str | None = None  # what its rows have as their dataset, if they are the mean over the datasets
    remarks: tuple[str, ...] = ()  # on units, seeds, steps and tuned thresholds; the screen shows them too
    gains: Mapping[tuple[str, str], float] = field(
        default_factory=dict
    )  # of ours over the best other, by dataset and key

    @property
    def has_quoted_rows(self) -> bool:
        return any(row.is_quoted for row in self.rows.values())

    @property
    def has_places(self) -> bool:
        """Return True if any score is marked as the best. A method alone has no place."""
        return any(entry.place for row in self.rows.values() for entry in row.entries.values())

    @property
    def has_close_scores(self) -> bool:
        return any(entry.is_like_the_best for row in self.rows.values() for entry in row.entries.values())

    @property
    def disagreements(self) -> list[str]:
        """Where the sheet quotes another score than was measured."""
        return [
            f"{row.method.label} on {row.dataset}: {column.metric.label} is {entry.text}, "
            f"and the sheet quotes {entry.published}."
            for row in self.rows.values()
            for column, entry in zip(self.columns, row.entries.values(), strict=True)
            if entry.published
        ]

    @property
    def datasets(self) -> tuple[str, ...]:
        return tuple(self.images)

    @property
    def guesses(self) -> tuple[str, ...]:
        """The first few in full; whatever prints the scores prints these beside them."""
        texts = list(dict.fromkeys(text for row in self.rows.values() for text in row.guesses))
        more = [f"{counted(len(texts) - _MOST_GUESSES, 'more doubt')} in the list of problems."]
        return (*texts[:_MOST_GUESSES], *(more if len(texts) > _MOST_GUESSES else []))

    def by_mean_rank(self) -> list[Method]:
        return self.in_order(Sort())

    def in_order(self, sort: Sort) -> list[Method]:
        """Those that are not ranked come last, in either direction."""
        signs = {column.metric.key: column.metric.sign for column in self.columns}
        is_by_score = sort.dataset in self.images and sort.key in signs

        def badness(method: Method) -> float | None:
            if not is_by_score:
                return self.mean_ranks.get(method.name)
            row = self.rows.get((sort.dataset, method.name))
            entry = row.entries[sort.key] if row else None
            return -signs[sort.key] * entry.value if entry and entry.place else None

        ranked = {method: value for method in self.methods if (value := badness(method)) is not None}
        unranked = [method for method in self.methods if method not in ranked]
        return [*sorted(ranked, key=ranked.__getitem__, reverse=sort.is_reversed), *unranked]
