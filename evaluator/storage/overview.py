"""A cell's overview on disk: what the usual tables and curves need, at a twentieth of its records' size.

It only saves time. One that is missing, damaged or of another origin is passed over for the records.
"""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from evaluator.errors import MaskboardError
from evaluator.inputs.files.refs import digest
from evaluator.metrics import formulas, histograms, metric, scores
from evaluator.metrics.records import Overview, Records
from evaluator.options import View
from evaluator.storage import tables
from evaluator.tasks.binary import definitions
from evaluator.tasks.binary.task import TASK
from evaluator.tasks.registry import CURVES

MEASURES = TASK.standard_measures  # Only runs that have these get overviews.
_COLUMNS = {key for preset in TASK.presets.values() for key in preset.columns}
_KEYS = sorted(key for key in _COLUMNS if key in TASK.standard_keys and not TASK.metrics[key].is_pooled)
_CURVES = ("f", "e", "dice", "iou", "precision", "recall", "fpr")
# The code between records and scores. With its digest, no correction can leave an old number behind.
_ARITHMETIC = digest("".join(map(inspect.getsource, (formulas, histograms, metric, definitions, scores))).encode())


def _origin(record_tables: Sequence[Path]) -> str:
    """Which records it was made from, and by which code."""
    with tables.reading(record_tables[0]):
        files = [(path.parent.name, path.name, path.stat().st_size) for path in record_tables]
    return ascii((files, View(), _ARITHMETIC))


def write_overview(path: Path, record_tables: Sequence[Path], records: Mapping[str, Records]) -> None:
    """`records` are those of the standard measures, which are stored in `record_tables`."""
    pairs = len(records[MEASURES[0]])
    whole = scores.Scores(records.__getitem__, np.arange(pairs))
    series = {key: whole.per_image(TASK.metrics[key], View()) for key in _KEYS}
    series |= {name: whole.curve(CURVES[name], View()) for name in _CURVES}
    table = pa.table({name: [values.astype("<f8").tobytes()] for name, values in series.items()})
    tables.write(path, table.append_column("origin", [[_origin(record_tables)]]))


def write_cell_overview(folder: Path, cell: int, records: Mapping[str, Records]) -> None:
    """For a new cell. The records of labels are as small as an overview would be, so they get none."""
    if records.keys() >= set(MEASURES):
        record_tables = [folder / tables.cell_name(cell, measure) for measure in MEASURES]
        write_overview(folder / tables.cell_name(cell, "overview"), record_tables, records)


def read_overview(path: Path, record_tables: Sequence[Path], pairs: int) -> Overview | None:
    with suppress(MaskboardError), tables.reading(path):
        (row,) = tables.read(path).to_pylist()
        if row["origin"] == _origin(record_tables):
            per_image = {key: np.frombuffer(row[key], "<f8").reshape(pairs) for key in _KEYS}
            curves = {name: np.frombuffer(row[name], "<f8").reshape(256) for name in _CURVES}
            return Overview(pairs, MEASURES, per_image, curves)
    return None
