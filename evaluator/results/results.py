"""A run seen through view options: summaries, per-image scores and curves."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from evaluator.errors import InputError
from evaluator.metrics.registry import CURVES, Metric, find_metric
from evaluator.metrics.scores import Scores
from evaluator.results.slices import Slices
from evaluator.storage.stored import StoredRun
from evaluator.storage.view import View

Item = TypeVar("Item")
Result = TypeVar("Result")
_WORTH_THREADS = 50_000  # pairs
_THREADS = min(os.cpu_count() or 1, 4)


def _chosen(wanted: Sequence[str] | None, known: Sequence[str], kind: str) -> tuple[str, ...]:
    for name in wanted or ():
        if name not in known:
            raise InputError(f"This run has no {kind} {name!r}. It has {', '.join(known)}.")
    return tuple(dict.fromkeys(wanted or known))


class Results:
    """`datasets` and `methods` choose and order what is shown; they never change a number."""

    def __init__(
        self,
        run: StoredRun,
        view: View | None = None,
        datasets: Sequence[str] | None = None,
        methods: Sequence[str] | None = None,
    ) -> None:
        self.run, self.view = run, view or View()
        self.datasets = _chosen(datasets, run.datasets, "dataset")
        self.methods = _chosen(methods, run.methods, "method")
        self.cells = [(d, m) for d in self.datasets for m in self.methods if (d, m) in run.cells]
        self._kept: dict[str, np.ndarray] = {}
        self._possible: dict[str, int] = {}
        if self.view.subset:
            self.slices.parse(self.view.subset)

    @cached_property
    def slices(self) -> Slices:
        return Slices(self.run, self.run.notes)

    def with_view(self, **options: Any) -> "Results":
        return Results(self.run, self.view.changed(**options), self.datasets, self.methods)

    def only(self, datasets: Sequence[str] | None = None, methods: Sequence[str] | None = None) -> "Results":
        return Results(self.run, self.view, datasets or self.datasets, methods or self.methods)

    def view_in_words(self) -> list[str]:
        """Each option that is not at its default, and what would surprise about it here."""
        plain = [dataset for dataset in self.datasets if not self.run.has_groups(dataset)]
        caution = f"without groups, so trimmed as one sequence: {', '.join(plain)}"
        return self.view.differences() + [caution] * bool(plain and any(self.view.trim))

    def methods_on(self, dataset: str) -> list[str]:
        return [method for method in self.methods if (dataset, method) in self.run.cells]

    def metric(self, key: str, per_image: bool = False) -> Metric:
        metric = find_metric(key)
        self.run.require(key)
        if per_image and not metric.has_per_image:
            raise InputError(f"{key} has no per-image value. Use a mode such as _max, _mean or _bin.")
        return metric

    def kept(self, dataset: str) -> np.ndarray:
        """Which of the dataset's masks the view keeps."""
        if dataset not in self._kept:
            masks, view = self.run.masks(dataset), self.view
            kept = np.ones(len(masks), np.bool_)
            if any(view.trim):
                frames = masks.groupby("group_code")
                kept &= (
                    (frames.cumcount() >= view.trim[0]) & (frames.cumcount(ascending=False) >= view.trim[1])
                ).to_numpy()
            if view.empty == "skip":
                kept &= ((masks.area > 0) | ~masks.readable).to_numpy()
            if view.subset:
                kept &= self.slices.keeps(dataset, view.subset)
            if view.missing == "common":
                scored = [
                    rows for method in self.run.methods_on(dataset) if len(rows := self.run.rows(dataset, method))
                ]
                kept &= np.bincount(np.concatenate([[], *scored]).astype(np.int64), minlength=len(masks)) == len(scored)
            self._kept[dataset] = kept
        return self._kept[dataset]

    def scores(self, dataset: str, method: str) -> Scores:
        return self.run.scores(dataset, method, self.kept(dataset), self.view.average == "groups")

    def rows(self, dataset: str, method: str) -> np.ndarray:
        """The rows of the dataset's masks that the method's scores cover."""
        return self.run.rows(dataset, method)[self.scores(dataset, method).rows]

    def is_whole(self, dataset: str, method: str) -> bool:
        """Whether the method has every kept image that any method could have."""
        if dataset not in self._possible:
            self._possible[dataset] = int((self.kept(dataset) & self.run.masks(dataset).readable.to_numpy()).sum())
        return len(self.scores(dataset, method).rows) == self._possible[dataset] > 0

    def _for_each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """On threads, if the view is large."""
        if sum(int(self.kept(dataset).sum()) for dataset in self.datasets) * len(self.methods) < _WORTH_THREADS:
            return list(map(work, items))
        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(work, items))

    def for_cells(self, work: Callable[[str, str], Result]) -> list[Result]:
        return self._for_each(lambda cell: work(*cell), self.cells)

    def for_datasets(self, work: Callable[[str], Result]) -> dict[str, Result]:
        return dict(zip(self.datasets, self._for_each(work, self.datasets), strict=True))

    def summary(self, keys: Iterable[str] | None = None) -> pd.DataFrame:
        """A row per dataset and method: dataset, method, n, n_expected, then the keys."""
        metrics, cut = [self.metric(key) for key in keys or self.run.reported_keys], self.view.cut

        def row(dataset: str, method: str) -> list[object]:
            scores, expected = self.scores(dataset, method), int(self.kept(dataset).sum())
            return [
                dataset,
                method,
                len(scores.rows),
                expected,
                *(scores.value(metric, cut) for metric in metrics),
            ]

        columns = ["dataset", "method", "n", "n_expected", *(metric.key for metric in metrics)]
        return pd.DataFrame(self.for_cells(row), columns=columns)

    def undefined(self, dataset: str, method: str, key: str) -> int:
        """How many images are left out of a mean because their mask leaves the score undefined."""
        metric = self.metric(key)
        if metric.mode != "stored":
            return 0
        return int(np.isnan(self.scores(dataset, method).per_image(metric, self.view.cut)).sum())

    def per_image(self, keys: Iterable[str] | None = None) -> pd.DataFrame:
        """A row per scored image: dataset, method, image, then the keys that have per-image values."""
        metrics = [metric for key in keys or self.run.reported_keys if (metric := self.metric(key)).has_per_image]

        def part(dataset: str, method: str) -> pd.DataFrame:
            scores, images = self.scores(dataset, method), self.run.masks(dataset).image
            names = {"dataset": dataset, "method": method, "image": images.array[self.rows(dataset, method)]}
            return pd.DataFrame(names | {metric.key: scores.per_image(metric, self.view.cut) for metric in metrics})

        if not self.cells:
            return pd.DataFrame(columns=["dataset", "method", "image", *(metric.key for metric in metrics)])
        return pd.concat(self.for_cells(part), ignore_index=True)

    def matrix(self, dataset: str, key: str) -> pd.DataFrame:
        """One metric with a row per kept, readable mask and a column per method; NaN where there is no score.

        The index is the row in `run.masks(dataset)`.
        """
        metric, methods = self.metric(key, per_image=True), self.methods_on(dataset)
        kept = self.kept(dataset) & self.run.masks(dataset).readable.to_numpy()
        values = np.full((len(kept), len(methods)), np.nan)
        for column, method in enumerate(methods):
            values[self.rows(dataset, method), column] = self.scores(dataset, method).per_image(metric, self.view.cut)
        return pd.DataFrame(values[kept], index=np.flatnonzero(kept), columns=methods)

    @property
    def curve_names(self) -> list[str]:
        return [name for name, metric in CURVES.items() if metric.key in self.run.keys]

    def curves(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """A row per dataset, method and threshold (0..255), with a column for each curve."""
        names = list(dict.fromkeys(names or ["precision", "recall", *self.curve_names]))
        if unknown := [name for name in names if name not in self.curve_names]:
            raise InputError(f"This run has no curve {unknown[0]!r}. It has {', '.join(self.curve_names)}.")

        def part(dataset: str, method: str) -> list[np.ndarray]:
            return [self.scores(dataset, method).curve(name, self.view.cut) for name in names]

        curves = np.reshape(self.for_cells(part), (len(self.cells), len(names), 256))
        table = pd.DataFrame(self.cells, columns=["dataset", "method"])
        table = table.loc[table.index.repeat(256)].reset_index(drop=True)
        columns = {name: curves[:, index].ravel() for index, name in enumerate(names)}
        return table.assign(threshold=np.tile(np.arange(256), len(self.cells)), **columns)

    def at_image(self, dataset: str, row: int) -> "Results":
        """The results on one image alone, for its own curves."""
        single = Results(self.run, View(self.view.beta2, self.view.threshold), [dataset], self.methods)
        single._kept[dataset] = np.arange(len(self.run.masks(dataset))) == row
        return single
