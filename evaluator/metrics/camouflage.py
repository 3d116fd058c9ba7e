"""How well each object pixel is camouflaged (Wang et al., 2025).

The object is repainted with the most similar patches of the background around it. The closer
the repainted colour is to the true one, the higher the degree.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evaluator.metrics.mask import Mask, per_mask

_PATCH, _STRIDE, _SURROUND = 7, 3, 20


def _patch_corners(region: np.ndarray) -> np.ndarray:
    """Top left corners of the grid's patches that lie wholly in the region."""
    square = np.ones((_PATCH, _PATCH), np.uint8)
    whole = cv2.erode(region, square, anchor=(0, 0), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return np.argwhere(whole[::_STRIDE, ::_STRIDE]) * _STRIDE


def _most_similar(lab: np.ndarray, wanted: np.ndarray, offered: np.ndarray, spatial: float) -> np.ndarray:
    """For each wanted patch, the corner of the offered one that is nearest in colour and position."""
    corners = np.concatenate([wanted, offered])
    centre, spread = corners.mean(axis=0), corners.std(axis=0)
    spread[spread == 0] = 1
    patches = sliding_window_view(lab, (_PATCH, _PATCH), axis=(0, 1))

    def features(at: np.ndarray) -> np.ndarray:
        # Positions are rounded to float32, as in the published code, so that near-ties fall alike.
        position = (spatial * ((at - centre) / spread)).astype(np.float32)
        return np.hstack([patches[at[:, 0], at[:, 1]].reshape(len(at), -1), position], dtype=np.float64)

    candidates = features(offered)
    half_norms = (candidates**2).sum(axis=1) / 2
    batch = max(1, 2_000_000 // len(offered))
    nearest = [
        (half_norms - features(wanted[start : start + batch]) @ candidates.T).argmin(axis=1)
        for start in range(0, len(wanted), batch)
    ]
    return offered[np.concatenate(nearest)]


@per_mask
def camouflage_degree(mask: Mask, gamma: float = 8, spatial: float = 20) -> np.ndarray:
    """A degree in 0..1 for each object pixel, in reading order."""
    from skimage.color import deltaE_ciede2000, rgb2lab

    photo = mask.photo
    if photo is None:
        raise ValueError("The camouflage context measure needs the photo.")
    surround = cv2.dilate(mask.bytes, np.ones((_SURROUND, _SURROUND), np.uint8)) - mask.bytes
    wanted, offered = _patch_corners(mask.bytes), _patch_corners(surround)
    if not len(wanted) or not len(offered):
        return np.zeros(mask.area)
    sources = _most_similar(cv2.cvtColor(photo, cv2.COLOR_RGB2LAB), wanted, offered, spatial)
    paint, coats = np.zeros(photo.shape, np.uint16), np.zeros(mask.pixels.shape, np.uint8)
    for down, across in np.ndindex(_PATCH, _PATCH):
        at = wanted[:, 0] + down, wanted[:, 1] + across
        paint[at] += photo[sources[:, 0] + down, sources[:, 1] + across]
        coats[at] += 1
    repainted = np.round(paint[mask.pixels] / np.maximum(coats[mask.pixels], 1)[:, None]).astype(np.uint8)
    difference = deltaE_ciede2000(rgb2lab(repainted), rgb2lab(photo[mask.pixels]))
    return np.expm1(gamma * (1 - np.clip(difference / 100, 0, 1))) / np.expm1(gamma)
