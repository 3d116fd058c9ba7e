"""Surfaces in two and three dimensions, against SciPy's morphology and on paper."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from evaluator.metrics import contours
from evaluator.metrics.mask import Mask
from evaluator.metrics.surfaces import Surfaces, border_distances, surface_overlap


def blobs(random, shape, labels=3):
    field = ndimage.gaussian_filter(random.random((labels + 1, *shape)), (0, *[1] * len(shape)))
    return field.argmax(axis=0).astype(np.uint8)


def gaps(first, second, spacing):
    borders = [side ^ ndimage.binary_erosion(side) for side in (first, second)]
    return np.concatenate([ndimage.distance_transform_edt(~b, spacing)[a] for a, b in (borders, borders[::-1])])


@given(st.integers(0, 10**6), st.sampled_from([2, 3]), st.sampled_from([(1,), (2,), (1, 3)]))
def test_distances_equal_those_of_erosion_and_a_distance_transform(seed, axes, members):
    random = np.random.default_rng(seed)
    shape, spacing = random.integers(4, 12, axes), random.uniform(0.3, 4, axes)
    mask, prediction = blobs(random, shape), blobs(random, shape)
    actual, predicted = np.isin(mask, members), np.isin(prediction, members)
    scores = border_distances(Surfaces(prediction, spacing).of(members), Surfaces(mask, spacing).of(members))
    if not actual.any():
        assert np.isnan(scores["hd95"])
    elif not predicted.any():
        assert scores["assd"] == pytest.approx(np.linalg.norm(shape * spacing))
    else:
        expected = gaps(actual, predicted, spacing)
        assert [scores["hd95"], scores["assd"]] == pytest.approx([np.percentile(expected, 95), expected.mean()])


@given(st.integers(0, 10**6), st.integers(0, 2))
def test_a_volume_of_one_slice_has_the_surface_dice_of_its_picture(seed, thin_axis):
    random = np.random.default_rng(seed)
    mask, prediction = (blobs(random, (14, 17), 1) for _ in "ab")
    surfaces = [Surfaces(np.expand_dims(side, thin_axis)).of([1]) for side in (prediction, mask)]
    expected = contours.surface_dice(prediction > 0, Mask(mask > 0), 1)
    assert surface_overlap(*surfaces, 1) == pytest.approx(expected, nan_ok=True)


def test_one_voxel_is_an_octahedron():
    voxel = np.pad(np.ones((1, 1, 1), np.uint8), 1)
    a, b, c = 1.0, 2.0, 3.0
    face = np.hypot(np.hypot(a * b, b * c), a * c) / 8
    assert Surfaces(voxel, (a, b, c)).of([1]).areas.sum() == pytest.approx(8 * face)
