"""Curves for PySODEvalToolkit's plot script."""

import io

import numpy as np

from evaluator.reports.models.contents import Contents
from evaluator.reports.models.curves import check_kind
from evaluator.reports.models.provenance import provenance_line
from evaluator.tasks.registry import CURVES

_OUR_NAMES = {"precision": "precision", "recall": "recall", "fmeasure": "f", "em": "e", "iou": "iou", "dice": "dice"}


def curves_file(contents: Contents) -> bytes:
    """The pickled dict that the script loads. `numpy.load` ignores the line after it."""
    results = contents.results
    check_kind(results, "pr")
    by_dataset: dict[str, dict[str, dict[str, list[float]]]] = {}
    for dataset, method in results.cells:
        scores = results.scores(dataset, method)
        curves = {theirs: scores.curve(CURVES[ours], results.view).tolist() for theirs, ours in _OUR_NAMES.items()}
        by_dataset.setdefault(dataset, {})[results.methods[method].name_in_data] = curves
    stream = io.BytesIO()
    np.save(stream, np.array(by_dataset, object), allow_pickle=True)
    return stream.getvalue() + f"\n{provenance_line(results)}\n".encode()
