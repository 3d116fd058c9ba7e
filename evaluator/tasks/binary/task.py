"""Soft or two-valued maps against a mask of one foreground."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import npy_bytes
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.ranges import FileRange, SetRange, decide_range
from evaluator.inputs.pixels.rasters import Form, as_raster
from evaluator.inputs.problems import Problem
from evaluator.metrics import error_kinds
from evaluator.metrics.mask import Mask
from evaluator.metrics.measure import Case, Measure
from evaluator.metrics.metric import Metric
from evaluator.metrics.records import Records
from evaluator.metrics.scores import Scores
from evaluator.options import Settings, View
from evaluator.tasks.binary.volumes import VOLUME_MEASURES, VOLUME_METRICS
from evaluator.tasks.outcomes import FileResult, Outcomes, SetOutcomes
from evaluator.tasks.presets import Preset
from evaluator.tasks.scored import Finding, ScoredCell, ScoredDataset
from evaluator.tasks.task import Task, name_of_task
from evaluator.tasks.volumes import facts_of, refuse_masks_without_spacing

from . import findings, plausibility
from .definitions import METRICS
from .measures import MEASURES, sketch
from .reading import as_prediction, is_stretched, read_mask, read_prediction

_FAINTEST_SPAN = 3  # A map that spans no more values than this is rounding noise, or labels.
_BY_CLIP = View(average="groups", trim=(1, 1))
_PRESETS = {
    "sod": Preset(("s", "f_max", "e_mean", "wf", "mae")),
    "cod": Preset(("s", "wf", "f_mean", "e_mean", "e_max", "mae")),
    "polyp": Preset(("dice_mean", "iou_mean", "wf", "s", "e_max", "mae")),
    "dis": Preset(("f_max", "wf", "mae", "s", "e_mean", "hce")),
    "cosod": Preset(("e_max", "s", "f_max", "mae", "e_mean", "f_mean")),
    "video": Preset(("f_max", "s", "mae"), _BY_CLIP),
    "davis": Preset(("davis_jf", "davis_j", "davis_f"), _BY_CLIP),
    "medical": Preset(("dice_bin", "iou_bin", "hd95", "assd", "nsd"), View(empty="perfect"), stretch=False),
    "irstd": Preset(("iou_pooled", "iou_bin", "pd", "fa")),
    "vessel": Preset(("recall_pooled", "specificity_pooled", "accuracy_pooled", "dice_pooled", "auc_pooled", "cldice")),
    "errors": Preset(("iou_pooled", *error_kinds.KEYS)),
}


class BinaryMask:
    def __init__(self, stored: Stored, region: np.ndarray | None, set_range: SetRange, settings: Settings) -> None:
        self._settings = settings
        self._reading = read_mask(as_raster(stored), set_range, settings, region)
        self._mask = Mask(self._reading.pixels, ignored=self._reading.ignored_pixels)
        self.facts = facts_of(self._mask, stored, settings)
        self.result = FileResult(shape=self._mask.pixels.shape, notes=self._reading.notes, merged=self._reading.merged)

    def attach_photo(self, photo: np.ndarray) -> None:
        self._mask.photo = photo

    def case(self, stored: Stored, set_range: SetRange) -> tuple[Case, FileResult]:
        raster = as_raster(stored)
        read = read_prediction(raster, set_range, self._settings)
        stretch = is_stretched(raster, set_range, self._settings)
        prediction = as_prediction(read.values, self._reading, stretch, self._settings)
        was_faint = prediction.high - prediction.low <= _FAINTEST_SPAN and "faint" not in read.notes
        notes = (*read.notes, "stretched") if was_faint else read.notes
        case = Case(prediction, self._mask, self._settings, self.facts.spacing, self.facts.depth)
        return case, FileResult(shape=read.values.shape, notes=notes, merged=read.merged)


class Binary(Task):
    name = name_of_task(__name__)
    label = "One foreground"
    traits = frozenset({"foreground", "thresholds", "void", "surfaces", "depth", "matches"})
    measures = MEASURES
    metrics = METRICS
    presets = _PRESETS
    spot_measure: Measure | None = sketch

    def check_settings(self, settings: Settings) -> None:
        if min(settings.ignored, default=0) < 0:
            remedy = "With one foreground, mark with 255."
            raise InputError("A negative ignored value needs ", Use("task", "classes"), f". {remedy}")

    def preset_settings(self, settings: Settings) -> dict[str, Any]:
        """The usual settings stay open, as in the built-in presets."""
        return {} if settings.stretch else {"stretch": False}

    def protocol(self, settings: Settings, has_floats: bool) -> str:
        resizing = "not resized" if settings.resize == "none" else f"resized to their masks ({settings.resize})"
        spares_floats = has_floats and not settings.stretch_floats
        stretching = "min-max normalised unless they were floats" if spares_floats else "min-max normalised"
        return f"maps were {resizing} and {stretching if settings.stretch else 'not normalised'}"

    def decide_range(
        self, files: Iterable[FileRange], masks: SetRange | None, form: Form | None, known: SetRange | None
    ) -> SetRange:
        return decide_range(files, masks, form, known)

    def read_mask(
        self, stored: Stored, region: np.ndarray | None, set_range: SetRange, settings: Settings
    ) -> BinaryMask:
        return BinaryMask(stored, region, set_range, settings)

    def finish(self, scored: ScoredDataset) -> None:
        if problem := findings.ambiguous_masks(scored):
            scored.problems.append(problem)
            scored.is_refused = True

    def findings_of_set(self, files: SetOutcomes) -> Iterator[Finding]:
        return findings.of_the_set(files)

    def findings_of_files(self, outcomes: Outcomes, submission: str, needs_photos: bool) -> Iterator[Finding]:
        return findings.of_single_files(outcomes, submission, needs_photos)

    def review(self, scored: ScoredDataset, cells: Mapping[str, ScoredCell]) -> list[Problem]:
        return plausibility.review(scored.plan, scored.outcomes, cells)

    def merit(self, records: Mapping[str, bytes], metric: Metric, settings: Settings) -> float:
        def of_the_pair(measure: str) -> Records:
            return Records.stack([records[measure]], self.measures[measure].fields)

        value = Scores(of_the_pair, np.zeros(1, np.int64)).value(metric, View())
        return np.inf if np.isnan(value) else metric.sign * value

    def map_to_keep(
        self, stored: Stored, mask_shape: tuple[int, ...], set_range: SetRange, settings: Settings
    ) -> bytes:
        values = read_prediction(as_raster(stored), set_range, settings).values
        return cv2.imencode(".png", values)[1].tobytes()


class BinaryVolumes(Binary):
    traits = Binary.traits | {"volumes"}
    measures = VOLUME_MEASURES
    metrics = VOLUME_METRICS
    spot_measure = None
    pixel_weight = 0.5

    def usual_preset(self, settings: Settings, ranges: Sequence[SetRange] = ()) -> str:
        return "medical"

    def protocol(self, settings: Settings, has_floats: bool) -> str:
        return f"volumes were scored whole, and {'min-max' if settings.stretch else 'not'} normalised"

    def finish(self, scored: ScoredDataset) -> None:
        refuse_masks_without_spacing(scored)
        super().finish(scored)

    def review(self, scored: ScoredDataset, cells: Mapping[str, ScoredCell]) -> list[Problem]:
        return plausibility.review_volumes(scored.plan, cells)

    def map_to_keep(
        self, stored: Stored, mask_shape: tuple[int, ...], set_range: SetRange, settings: Settings
    ) -> bytes:
        return npy_bytes(replace(stored, pixels=read_prediction(as_raster(stored), set_range, settings).values).voxels)


TASK = Binary()
TASK.in_volumes = BinaryVolumes()
