"""Slow, obvious versions of the metrics, pixel by pixel from their definitions. They share no code with ours."""

import numpy as np
from scipy import integrate, ndimage
from scipy.spatial.distance import cdist

EPS = np.spacing(1)


def stretched(values):
    x = values / 255
    return (x - x.min()) / (x.max() - x.min()) if x.max() > x.min() else x


def e_measure(binary, mask):
    if not mask.any() or mask.all():
        total = np.sum(binary == mask)
    else:
        a, b = binary - binary.mean(), mask - mask.mean()
        total = np.sum((1 + 2 * a * b / (a * a + b * b + EPS)) ** 2 / 4)
    return total / max(mask.size - 1, 1)


def _variance(values):
    return values.var(ddof=1) if np.ptp(values) else 0.0


def s_measure(x, mask):
    if not mask.any() or mask.all():
        return x.mean() if mask.any() else 1 - x.mean()
    sides = (x[mask], 1 - x[~mask])
    objects = sum(v.size * 2 * v.mean() / (v.mean() ** 2 + 1 + np.sqrt(_variance(v)) + EPS) for v in sides)
    row, column = np.argwhere(mask).mean(axis=0).round().astype(int) + 1
    regions = 0
    for rows in (slice(row), slice(row, None)):
        for columns in (slice(column), slice(column, None)):
            p, g = x[rows, columns].ravel(), mask[rows, columns].ravel().astype(float)
            if p.size:
                a = 4 * p.mean() * g.mean() * (np.cov(p, g)[0, 1] if np.ptp(p) and np.ptp(g) else 0)
                b = (p.mean() ** 2 + g.mean() ** 2) * (_variance(p) + _variance(g))
                regions += p.size * (1 if a == b == 0 else a / (b + EPS))
    return max(0, (objects + regions) / 2 / mask.size)


def weighted_f(x, mask):
    if not mask.any():
        return 0.0
    distance, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    error = np.abs(x - mask)
    gaussian = np.exp(-(np.mgrid[-3:4, -3:4] ** 2).sum(axis=0) / 50)
    blurred = ndimage.convolve(error[tuple(nearest)], gaussian / gaussian.sum(), mode="constant")
    tp = mask.sum() - np.minimum(error, blurred)[mask].sum()
    fp = (error * (2 - 0.5 ** (distance / 5)))[~mask].sum()
    recall, precision = tp / mask.sum(), tp / (tp + fp + EPS)
    return 2 * recall * precision / (recall + precision + EPS)


def multiscale_iou(binary, mask):
    def cells(region, size):
        edge = (ndimage.sobel(region * 1, 0, mode="constant") != 0) | (
            ndimage.sobel(region * 1, 1, mode="constant") != 0
        )
        return {tuple(cell) for cell in (np.array(region.shape) - 1 - np.argwhere(edge)) // size}

    ratios = [(len(cells(binary, 2**k) & cells(mask, 2**k)) + 1) / (len(cells(mask, 2**k)) + 1) for k in range(10)]
    return integrate.trapezoid(ratios, dx=1 / 9)


def boundary_iou(binary, mask):
    steps = max(1, round(0.02 * np.hypot(*mask.shape)))
    first, second = (m & ~ndimage.binary_erosion(m, np.ones((3, 3)), steps) for m in (binary, mask))
    return (first & second).sum() / max((first | second).sum(), 1)


def border_distances(binary, mask):
    gaps = cdist(*(np.argwhere(m & ~ndimage.binary_erosion(m)) for m in (binary, mask)))
    return np.concatenate([gaps.min(axis=0), gaps.min(axis=1)])


def object_boxes(mask):
    labels, _ = ndimage.label(mask)
    areas = np.bincount(labels.ravel())[1:]
    return [box for box, area in zip(ndimage.find_objects(labels), areas, strict=True) if area >= min(50, areas.max())]


def size_invariant_mae(x, mask):
    error, outside = np.abs(x - mask), np.ones(mask.shape, bool)
    boxes = object_boxes(mask)
    for box in boxes:
        outside[box] = False
    weight = outside.sum() / (~outside).sum()
    background = weight * error[outside].mean() if weight else 0
    return (sum(error[box].mean() for box in boxes) + background) / (len(boxes) + weight)


def j_and_f(pred, mask):
    """The mean of DAVIS's two scores for one object, by dilating its contours."""

    def contour(pixels):
        padded = np.pad(pixels, ((0, 1), (0, 1)), mode="edge")
        return (pixels != padded[:-1, 1:]) | (pixels != padded[1:, :-1]) | (pixels != padded[1:, 1:])

    region = (pred & mask).sum() / (pred | mask).sum() if (pred | mask).any() else 1
    ours, theirs = contour(pred), contour(mask)
    if not (ours.any() and theirs.any()):
        return (region + (ours.any() == theirs.any())) / 2
    radius = np.ceil(0.008 * np.hypot(*mask.shape))
    precision = np.mean(ndimage.distance_transform_edt(~theirs)[ours] <= radius)
    recall = np.mean(ndimage.distance_transform_edt(~ours)[theirs] <= radius)
    return (region + (2 * precision * recall / (precision + recall) if precision + recall else 0)) / 2
