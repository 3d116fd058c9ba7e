"""Semantic segmentation: every pixel has one of several classes."""

from collections.abc import Sequence
from dataclasses import replace

from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.label_images import read_raw_labels, void_indices
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.metrics.labels import LabelImage
from evaluator.options import Settings
from evaluator.tasks.classes.by_case import case_metrics
from evaluator.tasks.classes.distances import class_distances
from evaluator.tasks.labels import LabelTask
from evaluator.tasks.presets import Preset
from evaluator.tasks.scored import ScoredDataset
from evaluator.tasks.task import name_of_task
from evaluator.tasks.volumes import refuse_masks_without_spacing

from .definitions import METRICS
from .finishing import label_the_counts
from .measures import confusion

_NAME = name_of_task(__name__)
_MEASURES = {confusion.name: confusion, class_distances.name: class_distances}
_PRESETS = {
    "semantic": Preset(("class_iou", "class_dice", "class_recall", "pixel_accuracy"), task=_NAME),
    "volume": Preset(("class_dice_case", "class_hd95", "class_nsd"), task=_NAME),
}


class Classes(LabelTask):
    name = _NAME
    label = "Classes"
    traits = frozenset({"classes", "names", "surfaces", "depth"})
    measures = _MEASURES
    metrics = METRICS | case_metrics(are_volumes=False)
    presets = _PRESETS

    def read_labels(self, stored: Stored, settings: Settings) -> LabelImage:
        return read_raw_labels(stored, settings)

    def void_codes(self, mask: LabelImage, settings: Settings) -> tuple[int, ...]:
        return void_indices(mask, settings)

    def finish(self, scored: ScoredDataset) -> None:
        label_the_counts(scored)


class ClassVolumes(Classes):
    traits = Classes.traits | {"volumes"}
    measures = _MEASURES | {class_distances.name: replace(class_distances, is_standard=True)}
    metrics = case_metrics(are_volumes=True) | METRICS
    pixel_weight = 0.2

    def usual_preset(self, settings: Settings, ranges: Sequence[SetRange] = ()) -> str:
        return "volume"

    def finish(self, scored: ScoredDataset) -> None:
        refuse_masks_without_spacing(scored)
        super().finish(scored)


TASK = Classes()
TASK.in_volumes = ClassVolumes()
