"""A seeded bootstrap of means, over images or over whole groups."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached

from evaluator.results.results import Results

RESAMPLES = 2000
FEWEST_UNITS = 10  # Below it, an interval says little and gets a caution instead of a verdict.
_SEED = 0
_BLOCK = 100  # resamples that are drawn at once
_LARGEST_KEPT = 8000  # The draws for more units are not kept in memory.
_MOST_KEPT = 50_000  # units in all, at 2 KB each; a dataset's slices are many and small


def _draw(units: int) -> Iterator[np.ndarray]:
    """How often each resample takes each unit, in blocks of resamples."""
    generator = np.random.default_rng(_SEED)
    for _ in range(RESAMPLES // _BLOCK):
        draws = generator.integers(units, size=(_BLOCK, units), dtype=np.int32)
        yield np.array([np.bincount(resample, minlength=units) for resample in draws], np.uint8)


@cached(LRUCache(_MOST_KEPT, getsizeof=lambda blocks: blocks[0].shape[1]), condition=threading.Condition())
def _kept_draws(units: int) -> list[np.ndarray]:
    return list(_draw(units))


def draw_seeds(seeds: int, stream: int) -> np.ndarray:
    """How often each resample takes each of a method's seeds. Every method has a stream of its own."""
    return np.random.default_rng([_SEED, stream]).multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES)


@lru_cache
def _expanded_tail(units: int) -> float:
    """The share of resamples beyond either end of a 95% interval."""
    from scipy.special import ndtr, stdtrit

    return float(ndtr(stdtrit(units - 1, 0.025) * np.sqrt(units / (units - 1))))


@dataclass(frozen=True)
class Units:
    """What is resampled: images, or groups. `sums` has a row per unit and a column per series."""

    sums: np.ndarray
    weights: np.ndarray
    kind: Literal["images", "groups"]

    @classmethod
    def of(cls, values: np.ndarray, groups: np.ndarray | None = None, by_group: bool = False) -> "Units":
        """`values` has a row per image and no NaN. With `by_group`, each group weighs the same."""
        if groups is None:
            return cls(values, np.ones(len(values)), "images")
        _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        sums = np.zeros((len(sizes), values.shape[1]))
        np.add.at(sums, codes, values)
        return cls(sums / sizes[:, None], np.ones(len(sizes)), "groups") if by_group else cls(sums, sizes, "groups")

    @classmethod
    def in_view(
        cls, results: Results, dataset: str, rows: np.ndarray, values: np.ndarray, is_pooled: bool = False
    ) -> "Units":
        """Frames of a clip are alike, so a dataset with groups is always resampled by group.

        Pooled counts are summed over the images, however the view weighs the groups.
        """
        codes = results.images.unit_codes(dataset)
        return cls.of(
            values, None if codes is None else codes[rows], results.images.weighs_units_alike and not is_pooled
        )

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def means(self) -> np.ndarray:
        return self.sums.sum(axis=0) / self.weights.sum()

    @property
    def unit_means(self) -> np.ndarray:
        return self.sums / self.weights[:, None]

    def margin(self) -> np.ndarray:
        """Half the width of Student's 95% interval of each mean. For whole curves, resampling would take seconds."""
        from scipy.special import stdtrit

        count = len(self)
        if count < 2:
            return np.full(self.sums.shape[1], np.nan)
        residuals = self.sums - self.weights[:, None] * self.means
        variance = np.square(residuals).sum(axis=0) * count / (count - 1) / self.weights.sum() ** 2
        return stdtrit(count - 1, 0.975) * np.sqrt(variance)

    def draws(self) -> Iterable[np.ndarray]:
        """How often each resample (row) takes each unit, in blocks of resamples."""
        return _kept_draws(len(self)) if len(self) <= _LARGEST_KEPT else _draw(len(self))

    def resample(self) -> np.ndarray:
        """The mean of each series in each resample."""
        blocks = self.draws()
        table = np.column_stack([self.sums, self.weights])
        totals = np.concatenate([block.astype(np.float64) @ table for block in blocks])
        return totals[:, :-1] / totals[:, -1:]

    def interval(self, resampled: np.ndarray) -> np.ndarray:
        """The 95% interval of each column: low ends, then high ends.

        Plain percentiles are too narrow on few units, so they are widened as Student's t would
        (Hesterberg's expanded percentile interval).
        """
        count = len(self)
        if count < 2:
            return np.full((2, *resampled.shape[1:]), np.nan)
        ordered = np.sort(resampled.T)
        at = round(_expanded_tail(count) * (len(resampled) - 1))
        return np.array([ordered[..., at], ordered[..., -1 - at]])
