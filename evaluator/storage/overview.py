"""A cell's overview on disk: what the usual tables and curves need, at a twentieth of its records' size.

It only saves time. One that is missing, damaged or of another origin is passed over for the records.
"""

import inspect
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from evaluator.errors import MaskboardError
from evaluator.inputs.files.refs import digest
from evaluator.metrics import formulas, histograms, registry, scores
from evaluator.metrics.scores import Cut, Overview, Records, Scores
from evaluator.storage import tables
from evaluator.storage.presets import BUILT_IN

_KEYS = sorted({key for preset in BUILT_IN.values() for key in preset.columns if key in registry.STANDARD_KEYS})
_CURVES = ("f", "e", "dice", "iou", "precision", "recall", "fpr")
# The code between records and scores. With its digest, no correction can leave an old number behind.
_ARITHMETIC = digest("".join(map(inspect.getsource, (formulas, histograms, registry, scores))).encode())


def _path(folder: Path, cell: int) -> Path:
    return folder / tables.cell_name(cell, "overview")


def _origin(folder: Path, cell: int) -> str:
    """Which records it was made from, and by which code."""
    records = folder / tables.cell_name(cell, "standard")
    with tables.reading(records):
        return ascii((folder.name, cell, records.stat().st_size, _ARITHMETIC))


def write_overview(folder: Path, cell: int, standard: Records) -> None:
    whole = Scores(lambda _: standard, np.arange(len(standard.starts) - 1))
    series = {key: whole.per_image(registry.METRICS[key], Cut()) for key in _KEYS}
    series |= {name: whole.curve(name, Cut()) for name in _CURVES}
    table = pa.table({name: [values.astype("<f8").tobytes()] for name, values in series.items()})
    tables.write(_path(folder, cell), table.append_column("origin", [[_origin(folder, cell)]]))


def read_overview(folder: Path, cell: int, pairs: int) -> Overview | None:
    path = _path(folder, cell)
    with suppress(MaskboardError), tables.reading(path):
        (row,) = tables.read(path).to_pylist()
        if row["origin"] == _origin(folder, cell):
            per_image = {key: np.frombuffer(row[key], "<f8").reshape(pairs) for key in _KEYS}
            return Overview(pairs, per_image, {name: np.frombuffer(row[name], "<f8").reshape(256) for name in _CURVES})
    return None
