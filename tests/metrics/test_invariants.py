"""What must hold for every entry of the registry."""

import math
from functools import cache

import numpy as np
import pytest

from evaluator import score
from evaluator.tasks.binary.definitions import METRICS
from tests.support import make_map, make_mask, make_photo


def all_scores(values, mask):
    return score(values, mask, metrics=METRICS, image=make_photo(mask, 0))


def one_pixel():
    mask = np.zeros((9, 9), np.uint8)
    mask[4, 4] = 255
    return mask


MASKS = {
    "usual": make_mask(3),
    "empty": np.zeros((9, 9), np.uint8),
    "full": np.full((9, 9), 255, np.uint8),
    "one object pixel": one_pixel(),
    "a single pixel": np.uint8([[255]]),
    "one row": np.uint8([[0, 0, 255, 255, 0, 255, 0]]),
    "one column": np.uint8([[0], [255], [255], [0]]),
}
UNDEFINED = {
    "empty": {"auc", "ap", "mba", "hd95", "assd", "nsd", "auc_pooled", "ap_pooled", "cldice", "hd", "hd95_max"},
    "full": {"auc", "auc_pooled", "mba"},
    "a single pixel": {"auc", "auc_pooled", "mba"},
}


@pytest.mark.parametrize("name", MASKS)
def test_scores_are_in_range_and_nan_only_where_undefined(name):
    mask = MASKS[name]
    for values in (
        mask,
        255 - mask,
        mask * 0,
        mask * 0 + 255,
        mask * 0 + 90,
        make_map(mask, 1),
        make_map(mask, 1) / 255,
    ):
        scores = all_scores(values, mask)
        assert {key for key, value in scores.items() if math.isnan(value)} == UNDEFINED.get(name, set())
        for key, value in scores.items():
            low, high = METRICS[key].bounds
            assert math.isnan(value) or (math.isfinite(value) and low - 1e-9 <= value <= high + 1e-9), key


@cache
def perfect_and_damaged():
    mask = np.zeros((90, 90), np.uint8)
    mask[20:70, 20:70] = 255
    mask[20:45, 20:45] = 0  # so that the object's box holds background
    damaged = np.roll(mask, (-14, -14), (0, 1))
    return all_scores(mask, mask), all_scores(damaged, mask)


@cache
def with_every_kind_of_error():
    mask = np.zeros((200, 200), np.uint8)
    mask[20:100, 20:100] = 255
    mask[150:180, 20:50] = 255
    damaged = np.zeros_like(mask)
    damaged[20:70, 20:140] = 255  # It lacks the lower part of one object and all of the other, and spills over.
    damaged[150:180, 150:180] = 255
    return all_scores(damaged, mask)


@pytest.mark.parametrize("key", METRICS)
def test_a_perfect_map_beats_a_damaged_one(key):
    perfect, damaged = perfect_and_damaged()
    if key.endswith("recall_max"):  # At threshold 0 every map has full recall.
        assert perfect[key] == damaged[key] == 1
    elif key.startswith("err_"):
        assert perfect[key] == 0 < with_every_kind_of_error()[key]
    else:
        assert METRICS[key].sign * (perfect[key] - damaged[key]) > 0


def test_predicting_nothing_never_helps_a_distance():
    scores = score(np.zeros((30, 40), np.uint8), make_mask(1, (30, 40)), metrics="hd95,assd,nsd")
    assert (scores["hd95"], scores["assd"], scores["nsd"]) == (50, 50, 0)


def test_labels_are_distinct_and_show_their_mode():
    labels = [metric.label for metric in METRICS.values()]
    assert len(set(labels)) == len(labels)
    assert not {"F", "E", "IoU", "Dice"} & set(labels)
