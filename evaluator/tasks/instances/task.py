"""Instance segmentation: from annotation files, or from pictures and volumes in which each object has an id."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.formats.stored import Header, Stored
from evaluator.inputs.pixels.label_images import read_raw_labels, void_indices
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.metrics.instances import InstanceCase, Instances
from evaluator.metrics.labels import COLOUR, LabelImage
from evaluator.metrics.mask import MaskFacts
from evaluator.metrics.metric import Metric
from evaluator.metrics.records import Records
from evaluator.metrics.scores import Scores
from evaluator.options import Settings, View
from evaluator.tasks.instances.definitions import METRICS
from evaluator.tasks.instances.matches import match_instances
from evaluator.tasks.instances.measures import overlaps
from evaluator.tasks.labels import LabelTask
from evaluator.tasks.outcomes import FileResult
from evaluator.tasks.presets import Preset
from evaluator.tasks.scored import ScoredDataset
from evaluator.tasks.task import name_of_task

_NAME = name_of_task(__name__)
_PRESETS = {
    "coco": Preset(
        ("mask_ap", "mask_ap50", "mask_ap75", "mask_ap_small", "mask_ap_medium", "mask_ap_large", "mask_ar"), task=_NAME
    ),
    "cells": Preset(("obj_f1", "obj_precision", "obj_recall", "obj_accuracy", "pq"), task=_NAME),
}


def _facts(instances: Instances, stored: Stored, settings: Settings) -> MaskFacts:
    """Its objects are its instances. They may overlap, so their area is at most the image's."""
    pixels, tops, bottoms, lefts, rights = instances.extents[~instances.are_crowds].T
    height, width = instances.shape
    area = min(int(pixels.sum()), height * width)
    if stored.grid:
        depth, height, width = stored.grid.shape
        return MaskFacts(height, width, area, len(pixels), 0, False, depth, stored.grid.spacing or settings.spacing)
    touches = bool(((tops == 0) | (lefts == 0) | (bottoms == height) | (rights == width)).any())
    return MaskFacts(height, width, area, len(pixels), 0, touches)


class InstanceMask:
    def __init__(self, task: "InstanceTask", stored: Stored, settings: Settings) -> None:
        self._task = task
        self._settings = settings
        self._instances = task.read_instances(stored, stored.pixels.shape[:2], settings)
        self.facts = _facts(self._instances, stored, settings)
        self.result = FileResult(shape=self._instances.shape)

    def attach_photo(self, photo: np.ndarray) -> None:
        """No measure of instances reads the photo."""

    def case(self, stored: Stored, set_range: SetRange) -> tuple[InstanceCase, FileResult]:
        instances = self._task.read_instances(stored, self.result.shape, self._settings)
        notes = () if np.isnan(instances.confidences).all() else ("confident",)
        return InstanceCase(instances, self._instances), FileResult(shape=stored.pixels.shape[:2], notes=notes)


class InstanceTask(LabelTask):
    name = _NAME
    label = "Instances"
    traits = frozenset({"instances", "matches", "names", "depth"})
    measures = {overlaps.name: overlaps}  # noqa: RUF012
    metrics = METRICS
    presets = _PRESETS
    pixel_weight = 0.1

    def usual_preset(self, settings: Settings, ranges: Sequence[SetRange] = ()) -> str:
        return "coco" if ranges and all(own.has_confidences for own in ranges) else "cells"

    def protocol(self, settings: Settings, has_floats: bool) -> str:
        return "instances were matched by the IoU of their masks"

    def decode(self, header: Header) -> Stored:
        if header.instances is None:
            return super().decode(header)
        return Stored(np.broadcast_to(np.uint8(0), (header.height, header.width)), instances=header.instances())

    def read_labels(self, stored: Stored, settings: Settings) -> LabelImage:
        is_plain = stored.palette is None and stored.pixels.ndim == 2 and not stored.is_lossy
        if is_plain and stored.pixels.dtype.kind in "iu":  # There may be far more ids than classes.
            is_narrow = stored.pixels.dtype in (np.uint8, np.uint16)
            return LabelImage(stored.pixels if is_narrow else stored.pixels.astype(np.int32))
        return read_raw_labels(stored, settings)

    def read_instances(self, stored: Stored, shape: tuple[int, ...], settings: Settings) -> Instances:
        if stored.instances is not None:
            if stored.instances.shape != shape:
                raise InputError(f"Its image is {stored.instances.shape[::-1]}, and the mask's {shape[::-1]}.")
            return stored.instances
        image = self.read_predicted_labels(stored, shape, settings)
        background = (0, COLOUR, *void_indices(image, settings))
        return Instances.of_picture(image.codes, lambda ids: (ids > 0) & ~np.isin(ids, background))

    def read_mask(self, stored: Stored, region: np.ndarray | None, set_range: SetRange, settings: Settings) -> Any:
        if region is not None:
            raise InputError("Instances are scored whole, so they take no ", Use("region"), ".")
        return InstanceMask(self, stored, settings)

    def recoding(self, set_range: SetRange, records: Callable[[str], Records], settings: Settings) -> Mapping[int, int]:
        """A matched id shows as its object's, and any other as one that the mask lacks."""
        matching = match_instances(records(overlaps.name), View())
        ids, rows = matching.overlaps["id"], np.flatnonzero(matching.is_predicted)
        unused = ids.max() + 1 + np.arange(len(rows))
        shown = np.where(matching.partners[rows] >= 0, ids[matching.partners[rows]], unused)
        return dict(zip(ids[rows].tolist(), shown.tolist(), strict=True))

    def finish(self, scored: ScoredDataset) -> None:
        for name, maps in scored.outcomes.maps.items():
            # A method that predicts nothing has no confidence to show, and still an AP of 0.
            is_of_shapes = any(file and file.part for file in scored.plan.predictions[name])
            has_none = is_of_shapes and not any(
                np.frombuffer(record, overlaps.fields)["map"].any() for record in maps.records[overlaps.name].values()
            )
            scored.ranges[name] = SetRange(has_confidences=bool(maps.notes) or has_none)

    def merit(self, records: Mapping[str, bytes], metric: Metric, settings: Settings) -> float:
        of_the_pair = Records.stack([records[overlaps.name]], overlaps.fields)
        return -Scores(lambda _: of_the_pair, np.zeros(1, np.int64)).value(METRICS["obj_errors"], View())


class InstanceVolumes(InstanceTask):
    traits = InstanceTask.traits | {"volumes"}
    pixel_weight = 0.5


TASK = InstanceTask()
TASK.in_volumes = InstanceVolumes()
