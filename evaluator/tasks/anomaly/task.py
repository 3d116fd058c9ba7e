"""Anomaly scores of any range against masks of defects, among images that have none."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import npy_bytes
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.ranges import FileRange, SetRange, decide_range
from evaluator.inputs.pixels.rasters import Form, as_raster
from evaluator.inputs.pixels.sizes import resized
from evaluator.metrics.mask import Mask
from evaluator.metrics.metric import Metric
from evaluator.options import Settings
from evaluator.tasks.anomaly.definitions import METRICS
from evaluator.tasks.anomaly.measures import AnomalyCase, AnomalyMask, ranking
from evaluator.tasks.binary.reading import read_mask
from evaluator.tasks.outcomes import FileResult
from evaluator.tasks.presets import Preset
from evaluator.tasks.scored import ScoredDataset
from evaluator.tasks.task import Task, name_of_task

_NAME = name_of_task(__name__)
_FEWEST_TO_JUDGE = 3  # maps, for whether each was stretched


def read_scores(stored: Stored) -> np.ndarray:
    """Return a map's values as floats that hold them exactly."""
    values = stored.pixels
    if values.ndim > 2 or stored.palette is not None or stored.scores is not None:
        raster = as_raster(stored)
        if raster.form not in ("grey", "wide", "float", "binary"):
            raise InputError("It is in colour, like a heat map, so its greys are not its scores. Save the map itself.")
        values = raster.pixels
    scores = values.astype(np.promote_types(values.dtype, np.float32), copy=False)
    if not np.isfinite(scores).all():
        raise InputError("The map holds NaN or infinity.")
    return scores


class DefectMask:
    def __init__(self, stored: Stored, region: np.ndarray | None, set_range: SetRange, settings: Settings) -> None:
        self._settings = settings
        reading = read_mask(as_raster(stored), set_range, settings, region)
        pixels = reading.pixels
        self.facts = Mask(pixels).facts()
        self.result = FileResult(shape=pixels.shape)
        is_other = pixels if reading.ignored is None else pixels | reading.ignored
        places = np.flatnonzero(pixels)
        defects: np.ndarray = (
            cv2.connectedComponents(pixels.view(np.uint8))[1].ravel()[places] if len(places) else places
        )
        self._mask = AnomalyMask(~is_other if is_other.any() else None, places, 1 / np.bincount(defects)[defects])

    def attach_photo(self, photo: np.ndarray) -> None:
        """No measure of anomalies reads the photo."""

    def case(self, stored: Stored, set_range: SetRange) -> tuple[AnomalyCase, FileResult]:
        scores = read_scores(stored)
        case = AnomalyCase(resized(scores, self.result.shape, self._settings), self._mask)
        is_stretched = scores.min() == 0 and float(scores.max()) in (1, 255, 65535)
        return case, FileResult(shape=scores.shape, notes=("full_range",) if is_stretched else ())


class Anomaly(Task):
    name = _NAME
    label = "Anomaly scores"
    traits = frozenset({"foreground", "scores"})
    measures = {ranking.name: ranking}  # noqa: RUF012
    metrics = METRICS
    presets = {  # noqa: RUF012
        "anomaly": Preset(("aupro", "auc_pooled", "ap_pooled", "dice_pooled_max", "image_auc"), task=_NAME)
    }
    pixel_weight = 0.5

    def check_settings(self, settings: Settings) -> None:
        if settings.stretch_floats:
            raise InputError("Anomaly scores are compared between images, so they take no ", Use("stretch"), ".")

    def protocol(self, settings: Settings, has_floats: bool) -> str:
        resizing = "not resized" if settings.resize == "none" else f"resized to their masks ({settings.resize})"
        return f"scores were {resizing} and not normalised"

    def decide_range(
        self, files: Iterable[FileRange], masks: SetRange | None, form: Form | None, known: SetRange | None
    ) -> SetRange:
        return decide_range(files, None, form, known) if masks is None else SetRange()

    def read_mask(
        self, stored: Stored, region: np.ndarray | None, set_range: SetRange, settings: Settings
    ) -> DefectMask:
        return DefectMask(stored, region, set_range, settings)

    def finish(self, scored: ScoredDataset) -> None:
        for submission, maps in scored.outcomes.maps.items():
            if len(maps.notes) == len(maps.digests) >= _FEWEST_TO_JUDGE:
                message = "Every map spans the whole range, as if each was stretched by itself. Save the raw scores."
                scored.report("suspect", maps.rows[0], submission, message)

    def merit(self, records: Mapping[str, bytes], metric: Metric, settings: Settings) -> float:
        """By how far a defect's highest score stands above the normal pixels', which one image alone can tell."""
        knots = np.frombuffer(records[ranking.name], ranking.fields)
        of_defects, of_normal = (knots["score"][knots["is_defect"] == kind] for kind in (True, False))
        return float(of_defects[0] - of_normal[0]) if len(of_defects) and len(of_normal) else np.inf

    def map_to_keep(
        self, stored: Stored, mask_shape: tuple[int, ...], set_range: SetRange, settings: Settings
    ) -> bytes:
        return npy_bytes(read_scores(stored))


TASK = Anomaly()
