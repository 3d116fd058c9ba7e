"""The leaderboard as plain entries. It is built once; screen, terminal, CSV, Markdown and LaTeX only print it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from evaluator.analysis.digits import Digits
from evaluator.analysis.ranks import Standing, standings
from evaluator.inputs.names import counted
from evaluator.metrics.metric import Metric
from evaluator.results.methods import Method
from evaluator.results.results import Results

Mark = Literal["best", "second"]
_MARKS: dict[int | None, Mark] = {1: "best", 2: "second"}
_MOST_GUESSES = 3


@dataclass(frozen=True)
class Coverage:
    n: int
    expected: int
    is_whole: bool = True  # It has every image that any method could have, so it is ranked.

    @property
    def lacks_images(self) -> bool:
        return self.n < self.expected

    def __str__(self) -> str:
        return f"{self.n}/{self.expected}" if self.lacks_images else f"{self.n}"


@dataclass(frozen=True)
class Entry:
    """One score."""

    value: float  # NaN if no image has one
    text: str  # as printed; empty for NaN
    place: int | None  # 1 for the best, judged on the printed digits; None if it is not ranked
    undefined: int  # the images that the mean leaves out
    spread: tuple[float, float] | None  # the 95% interval, if it was asked for and there are images enough
    is_like_the_best: bool
    difference: float | None  # from the baseline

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


def _merits(values: Mapping[str, float], column: Column) -> dict[str, float]:
    """The values as they are printed, signed so that higher is better."""
    texts = {method: column.digits.print(value) for method, value in values.items()}
    return {method: column.metric.sign * float(text) for method, text in texts.items() if text}


def _place(method: str, merits: Mapping[str, float]) -> int | None:
    if method not in merits or len(merits) < 2:
        return None
    return 1 + len({merit for merit in merits.values() if merit > merits[method]})


def _mean_ranks(merits: Sequence[Mapping[str, float]], methods: Sequence[str]) -> dict[str, float]:
    contests = pd.DataFrame([contest for contest in merits if contest], columns=methods, dtype=float).dropna(axis=1)
    if contests.empty or len(contests.columns) < 2:
        return {}
    return contests.rank(axis=1, ascending=False).mean().to_dict()


def _footnotes(rows: Sequence[Row], columns: Sequence[Column]) -> list[str]:
    notes = []
    for row in rows:
        if row.coverage.lacks_images:
            consequence = "" if row.coverage.is_whole else ", not ranked"
            notes.append(f"{row.method.label} on {row.dataset}: {row.coverage} images{consequence}.")
    for dataset in dict.fromkeys(row.dataset for row in rows):
        for metric in (column.metric for column in columns):
            if most := max(row.entries[metric.key].undefined for row in rows if row.dataset == dataset):
                notes.append(f"{metric.label} on {dataset} leaves out {counted(most, 'image')} where it is undefined.")
    return notes


def build_leaderboard(
    results: Results,
    keys: Sequence[str],
    *,
    decimals: int = 3,
    leading_zero: bool = True,
    with_spread: bool = False,
    baseline: str | None = None,
) -> Leaderboard:
    """`with_spread` resamples the images. `baseline` names the method that differences are taken from."""
    metrics = [results.metric(key) for key in keys]
    columns = [Column(metric, Digits.of(metric, decimals, leading_zero)) for metric in metrics]
    cells = results.cells
    datasets = list(dict.fromkeys(dataset for dataset, _ in cells))
    scored = {method for _, method in cells}
    methods = [method for method in results.methods if method in scored]

    def values_of(dataset: str, method: str) -> dict[str, float]:
        return {metric.key: results.scores(dataset, method).value(metric, results.view) for metric in metrics}

    values = dict(zip(cells, results.for_cells(values_of), strict=True))
    whole = {cell for cell in cells if results.is_whole(*cell)}
    merits = {
        (dataset, column.metric.key): _merits(
            {method: values[dataset, method][column.metric.key] for method in methods if (dataset, method) in whole},
            column,
        )
        for dataset in datasets
        for column in columns
    }
    spreads: dict[str, dict[tuple[str, str], Standing]] = {}
    if with_spread:
        spreads = results.for_datasets(lambda dataset: standings(results, dataset, keys))

    def difference(dataset: str, method: str, key: str) -> float | None:
        # Means over different images have no meaningful difference.
        if baseline is None or baseline == method or not {(dataset, method), (dataset, baseline)} <= whole:
            return None
        gap = values[dataset, method][key] - values[dataset, baseline][key]
        return None if math.isnan(gap) else gap

    def entry(dataset: str, method: str, column: Column) -> Entry:
        key = column.metric.key
        value = values[dataset, method][key]
        place = _place(method, merits[dataset, key])
        standing = spreads.get(dataset, {}).get((method, key))
        return Entry(
            value=value,
            text=column.digits.print(value),
            place=place,
            undefined=results.undefined(dataset, method, column.metric),
            spread=(standing.low, standing.high) if standing else None,
            is_like_the_best=bool(standing and standing.like_the_best and place != 1),
            difference=difference(dataset, method, key),
        )

    guesses = results.guesses

    def row(dataset: str, method: str) -> Row:
        coverage = Coverage(len(results.rows(dataset, method)), results.expected(dataset), (dataset, method) in whole)
        entries = {column.metric.key: entry(dataset, method, column) for column in columns}
        doubts = tuple(guess.text for guess in guesses if guess.bears_on(dataset, method))
        return Row(dataset, results.methods[method], coverage, results.flags(dataset, method), doubts, entries)

    rows = {cell: row(*cell) for cell in cells}
    return Leaderboard(
        images={dataset: results.expected(dataset) for dataset in datasets},
        methods=tuple(results.methods[method] for method in methods),
        columns=tuple(columns),
        rows=rows,
        mean_ranks=_mean_ranks(list(merits.values()), methods),
        view_options=tuple(results.view_in_words()),
        footnotes=tuple(_footnotes(list(rows.values()), columns)),
    )
