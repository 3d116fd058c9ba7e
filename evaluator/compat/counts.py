"""Confusion counts in the shapes that handlers take."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluator.metrics.prediction import Box, Prediction

Counts = dict[str, Any]


def confusion(tp: Any, fp: Any, inside: int, outside: int) -> Counts:
    return {"tp": tp, "fp": fp, "tn": outside - fp, "fn": inside - tp}


@dataclass(frozen=True)
class ModeCounts:
    dynamic: Counts  # arrays, from threshold 255 down to 0
    adaptive: Counts
    binary: Counts


def count_modes(prediction: Prediction, mask: np.ndarray, box: Box | None = None) -> ModeCounts:
    tally = prediction.tally(mask, box)
    fp, tp = tally.levels[:, ::-1].cumsum(axis=1, dtype=np.int64)
    inside, outside = int(tp[-1]), int(fp[-1])
    if prediction.is_float:
        window = np.s_[box[0] : box[1], box[2] : box[3]] if box else np.s_[:, :]
        passed = prediction.values[window] > 0.5
        binary_tp = int(np.count_nonzero(passed & mask[window]))
        binary_fp = int(np.count_nonzero(passed)) - binary_tp
    else:
        table = prediction.table
        at = 255 - int(table[table.searchsorted(0.5, "right")] * 255)
        binary_tp, binary_fp = int(tp[at]), int(fp[at])
    return ModeCounts(
        confusion(tp, fp, inside, outside),
        confusion(tally.adaptive_tp, tally.adaptive_fp, inside, outside),
        confusion(binary_tp, binary_fp, inside, outside),
    )
