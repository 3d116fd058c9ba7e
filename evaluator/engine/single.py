"""Scoring one pair of arrays for any task, in memory and as their files would be scored."""

from collections.abc import Sequence

import numpy as np

from evaluator.engine.units import MapToScore, Unit, score_unit
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.pixels.ranges import RunningRange, SetRange
from evaluator.inputs.submissions import Submission
from evaluator.metrics.records import Records
from evaluator.metrics.scores import Scores
from evaluator.options import Settings, View
from evaluator.tasks.outcomes import MASKS, Outcomes
from evaluator.tasks.registry import task_of
from evaluator.tasks.scored import ScoredDataset

_MAP = "prediction"


def score_files(
    prediction: bytes, mask: bytes, settings: Settings, keys: Sequence[str], view: View
) -> dict[str, float]:
    task = task_of(settings)
    files = {FileRef("The mask", "mask"): mask, FileRef("The prediction", "map"): prediction}
    mask_file, map_file = files
    mask_range = map_range = SetRange()
    if task.has("foreground"):
        mask_range = RunningRange().with_files([mask], True, settings.volumes).decide()
    if task.has("thresholds"):
        map_range = RunningRange().with_files([prediction], False, settings.volumes).decide(mask_range)
    measures = task.measures_for(keys)
    to_score = MapToScore(_MAP, map_file, map_range, tuple(measure.name for measure in measures))
    outcomes = Outcomes()
    outcomes.add(0, score_unit(Unit(mask_file, mask_range, None, (to_score,), settings), files.__getitem__))
    plan = DatasetPlan("", ("0",), (mask_file,), (None,), {_MAP: (map_file,)}, {_MAP: Submission(_MAP)})
    scored = ScoredDataset(plan, outcomes, {MASKS: mask_range, _MAP: map_range}, settings)
    if outcomes.maps[_MAP].digests:
        task.finish(scored)
    for file, errors in ((mask_file, outcomes.masks.errors), (map_file, outcomes.maps[_MAP].errors)):
        if errors:
            raise InputError(f"{file.shown}: ", errors[0])
    if scored.is_refused:
        raise InputError(scored.problems[-1].message)
    records = {one.name: Records.stack([outcomes.maps[_MAP].records[one.name][0]], one.fields) for one in measures}
    scores = Scores(records.__getitem__, np.zeros(1, np.int64))
    return {key: scores.value(task.metrics[key], view) for key in keys}
