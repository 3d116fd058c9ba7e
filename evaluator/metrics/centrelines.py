"""clDice, for vessels and other thin structures."""

import numpy as np

from evaluator.metrics.formulas import f_score, ratio
from evaluator.metrics.mask import Mask, per_mask


def _skeleton(binary: np.ndarray) -> np.ndarray:
    from skimage.morphology import skeletonize

    return skeletonize(binary)


@per_mask
def _skeleton_of_mask(mask: Mask) -> np.ndarray:
    return _skeleton(mask.pixels)


def _share_within(skeleton: np.ndarray, binary: np.ndarray) -> float:
    return ratio(int(np.count_nonzero(skeleton & binary)), int(np.count_nonzero(skeleton)))


def centreline_dice(binary: np.ndarray, mask: Mask) -> float:
    if not mask.area:
        return np.nan
    precision = _share_within(_skeleton(binary), mask.pixels)
    sensitivity = _share_within(_skeleton_of_mask(mask), binary)
    return f_score(precision, sensitivity, 1.0)
