"""An image's record: some of its pixels in order of their scores, with how many lie above each.

Between two of these knots, the other pixels are taken to be spread evenly. The knots are chosen by rank, so the
record is as fine for a narrow range of scores as for a wide one, and it depends on no other image.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from evaluator.metrics.measure import Measure

# The normal pixels come first and then those of defects, each from the highest score down.
KNOTS = np.dtype(
    [
        ("is_defect", "?"),
        ("score", "<f8"),
        ("pixels", "<u4"),  # of its kind, up to and with this one
        ("defects", "<f4"),  # the shares of their defects that those pixels make up, summed
    ]
)
_EVEN_CUTS = 512


@dataclass(frozen=True)
class AnomalyMask:
    is_normal: np.ndarray | None  # None if every pixel is
    defect_pixels: np.ndarray  # their places in the flat image
    shares: np.ndarray  # for each of those, one over the area of its defect


@dataclass(frozen=True)
class AnomalyCase:
    scores: np.ndarray  # floats, at the mask's size
    mask: AnomalyMask


@lru_cache(maxsize=8)
def _normal_ranks(pixels: int) -> np.ndarray:
    """Precision depends on the few highest normal pixels, so the knots thin out from there."""
    all_of_the_top = np.arange(min(pixels, 2048))
    thinning = 1 / np.linspace(1 / 2048, 1 / 32768, 2048)
    growing = np.geomspace(32768, max(pixels, 32768), 384)
    ranks = np.concatenate([all_of_the_top, thinning, growing, np.linspace(0, pixels, 512)]).astype(np.int64)
    return np.unique(ranks.clip(max=pixels - 1))


def _defect_ranks(found: np.ndarray) -> np.ndarray:
    """A miscounted pixel weighs more among few, so small defects keep all of theirs."""
    pixels = len(found)
    stride = max(min(round((pixels / 8000) ** 2), pixels // 1024), 1)
    from_an_end = np.geomspace(1, pixels, 256).astype(np.int64) - 1
    of_small_defects = np.searchsorted(found, np.linspace(0, found[-1], 512))
    ranks = np.concatenate([np.arange(0, pixels, stride), from_an_end, pixels - 1 - from_an_end, of_small_defects])
    return ranks.clip(max=pixels - 1)


def _knots(ascending: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """`ranks` count from the top. They are joined by both ends of each tie, and both sides of any wide gap."""
    pixels = len(ascending)
    cuts = np.linspace(float(ascending[0]), float(ascending[-1]), _EVEN_CUTS).astype(ascending.dtype)
    above_cuts = np.searchsorted(ascending, cuts).clip(max=pixels - 1)
    places = np.concatenate([pixels - 1 - ranks, above_cuts, (above_cuts - 1).clip(0), [0, pixels - 1]])
    scores = np.unique(ascending[places])
    lowest, highest = np.searchsorted(ascending, scores), np.searchsorted(ascending, scores, "right") - 1
    places = np.union1d(lowest, highest)[::-1]
    knots = np.zeros(len(places), KNOTS)
    knots["score"] = ascending[places]
    knots["pixels"] = pixels - places
    return knots


def _normal_knots(case: AnomalyCase) -> np.ndarray:
    is_normal = case.mask.is_normal
    ascending = np.sort(case.scores if is_normal is None else case.scores[is_normal], axis=None)
    return _knots(ascending, _normal_ranks(len(ascending))) if len(ascending) else np.zeros(0, KNOTS)


def _defect_knots(case: AnomalyCase) -> np.ndarray:
    scores = case.scores.ravel()[case.mask.defect_pixels]
    if not len(scores):
        return np.zeros(0, KNOTS)
    order = np.argsort(scores)
    found = np.cumsum(case.mask.shares[order[::-1]])
    knots = _knots(scores[order], _defect_ranks(found))
    knots["is_defect"] = True
    knots["defects"] = found[knots["pixels"] - 1]
    return knots


def _ranked_pixels(case: AnomalyCase) -> np.ndarray:
    return np.concatenate([_normal_knots(case), _defect_knots(case)])


def _is_finite(columns: Mapping[str, np.ndarray]) -> bool:
    return bool(np.isfinite(columns["score"]).all())


ranking = Measure("ranking", _ranked_pixels, KNOTS, is_standard=True, per_object=True, is_sound=_is_finite)
