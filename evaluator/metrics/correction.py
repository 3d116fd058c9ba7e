"""Human correction effort (Qin et al., ECCV 2022): the mouse clicks that would mend a map.

A wrong region that borders on what it should become costs one click. Where its outline has to
be redrawn, it costs the corners of a polygon along that stretch of the outline.
"""

import cv2
import numpy as np

from evaluator.metrics.jit import kernel, plain
from evaluator.metrics.mask import Mask, per_mask

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@per_mask
def _skeleton(mask: Mask) -> np.ndarray:
    from skimage.morphology import skeletonize

    skeleton = np.zeros_like(mask.bytes)
    if mask.area:
        skeleton[mask.window()] = skeletonize(mask.pixels[mask.window()])
    return skeleton


def _beyond_tolerance(wrong: np.ndarray, core: np.ndarray, allowed: np.ndarray, relax: int) -> np.ndarray:
    """The wrong pixels that `core` reaches within `relax` steps through `allowed`."""
    reached = wrong & core
    for _ in range(relax):
        reached = cv2.dilate(reached, _CROSS) & allowed
    return reached & wrong


@kernel
def _claim(outline: np.ndarray, pending: np.ndarray) -> np.ndarray:
    """Which (x, y) points are on `pending`. Each pixel is taken once, though outlines revisit it."""
    taken = np.zeros(len(outline), np.bool_)
    for i in range(len(outline)):
        taken[i] = pending[outline[i, 1], outline[i, 0]] != 0
        pending[outline[i, 1], outline[i, 0]] = 0
    return taken


def _clicks(wrong: np.ndarray, redraw_along: np.ndarray, epsilon: float) -> int:
    pending = cv2.dilate(redraw_along, _CROSS)
    count, regions = cv2.connectedComponents(wrong)
    redrawn = np.zeros(count, np.bool_)
    corners = 0
    for contour in cv2.findContours(wrong, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE)[0]:
        outline = plain(contour.reshape(-1, 2))
        taken = np.flatnonzero(_claim(outline, pending))
        if not taken.size:
            continue
        redrawn[regions[outline[0, 1], outline[0, 0]]] = True
        stretches = np.split(outline[taken], np.flatnonzero(np.diff(taken) > 1) + 1)
        if len(stretches) > 1 and np.abs(stretches[0][0] - stretches[-1][-1]).max() == 1:
            # The outline started in mid-stretch. Published numbers join the first piece on backwards.
            stretches = [*stretches[1:-1], np.concatenate([stretches[-1], stretches[0][::-1]])]
        corners += sum(len(cv2.approxPolyDP(stretch, epsilon, False)) for stretch in stretches)
    return corners + count - 1 - int(redrawn.sum())


def correction_effort(binary: np.ndarray, mask: Mask, relax: int = 5, epsilon: float = 2.0) -> int:
    predicted, actual = binary.view(np.uint8), mask.bytes
    not_predicted, not_actual, right = predicted ^ 1, actual ^ 1, predicted & actual
    core = cv2.erode(predicted | actual, _CROSS, iterations=relax)
    extra = _beyond_tolerance(predicted & not_actual, core, not_actual, relax)
    missed = _beyond_tolerance(actual & not_predicted, core, not_predicted, relax)
    missed |= _skeleton(mask) & not_predicted  # A missed thin structure is never tolerated.
    return _clicks(extra, right | missed, epsilon) + _clicks(missed, (right | extra | missed) ^ 1, epsilon)
