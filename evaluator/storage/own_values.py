"""Adding the values of users' own metrics to a run that has just been scored."""

from collections.abc import Mapping
from dataclasses import replace

from evaluator.metrics.records import Records
from evaluator.storage import tables
from evaluator.storage.combining import Cell, maps_of, mask_digests, settings_difference
from evaluator.storage.manifest import FILE_NAME, write_json
from evaluator.storage.stored import StoredRun
from evaluator.tasks.own_metrics import OwnMetric


def add_values(run: StoredRun, metric: OwnMetric, records: Mapping[Cell, Records]) -> StoredRun:
    """The manifest comes last, so a run never names a table that it lacks."""
    manifest, measure = run.manifest, metric.measure.name
    files = dict(manifest.files)
    for cell, index in run.cells.items():
        name = tables.cell_name(index, measure)
        files[name] = tables.write(run.folder / name, tables.records_table(records[cell]))
    others = [own for own in manifest.own_metrics if own.name != metric.name]
    measures = tuple(dict.fromkeys([*manifest.measures, measure]))
    write_json(run.folder / FILE_NAME, replace(manifest, files=files, measures=measures, own_metrics=(*others, metric)))
    return StoredRun(run.folder, run.roots)


def carry_over(base: StoredRun, new: StoredRun) -> StoredRun:
    """Give a run its base's own metrics, if it has scored the very same pairs again."""
    is_same = not settings_difference(base.settings, new.settings) and all(
        cell in base.cells
        and maps_of(base, cell) == maps_of(new, cell)
        and mask_digests(base, cell[0]) == mask_digests(new, cell[0])
        for cell in new.cells
    )
    for metric in base.own_metrics if is_same else ():
        new = add_values(new, metric, {cell: base.records(*cell, metric.measure.name) for cell in new.cells})
    return new
