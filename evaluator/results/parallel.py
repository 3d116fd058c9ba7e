"""Work on the cells of a view, on threads where it is large enough for them to help."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from evaluator.results.results import Results
from evaluator.threads import map_on_threads

Item = TypeVar("Item")
Result = TypeVar("Result")
_WORTH_THREADS = 50_000  # pairs


def for_each(results: Results, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    pairs = sum(map(results.images.expected, results.datasets)) * len(results.methods)
    return map_on_threads(work, items) if pairs >= _WORTH_THREADS else list(map(work, items))


def for_cells(results: Results, work: Callable[[str, str], Result]) -> list[Result]:
    return for_each(results, lambda cell: work(*cell), results.cells)


def for_datasets(results: Results, work: Callable[[str], Result]) -> dict[str, Result]:
    return dict(zip(results.datasets, for_each(results, work, results.datasets), strict=True))
