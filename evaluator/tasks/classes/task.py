"""Semantic segmentation: every pixel has one of several classes."""

from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.label_images import read_raw_labels, void_indices
from evaluator.metrics.labels import LabelImage
from evaluator.options import Settings
from evaluator.tasks.labels import LabelTask
from evaluator.tasks.presets import Preset
from evaluator.tasks.scored import ScoredDataset
from evaluator.tasks.task import name_of_task

from .definitions import METRICS
from .finishing import label_the_counts
from .measures import confusion

_NAME = name_of_task(__name__)
_MEASURES = {confusion.name: confusion}
_PRESETS = {"semantic": Preset(("class_iou", "class_dice", "class_recall", "pixel_accuracy"), task=_NAME)}


class Classes(LabelTask):
    name = _NAME
    label = "Classes"
    traits = frozenset({"classes"})
    measures = _MEASURES
    metrics = METRICS
    presets = _PRESETS

    def read_labels(self, stored: Stored, settings: Settings) -> LabelImage:
        return read_raw_labels(stored, settings)

    def void_codes(self, mask: LabelImage, settings: Settings) -> tuple[int, ...]:
        return void_indices(mask, settings)

    def finish(self, scored: ScoredDataset) -> None:
        label_the_counts(scored)


TASK = Classes()
