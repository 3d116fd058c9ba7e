"""What the tasks share whose masks and maps are images of labels."""

from abc import abstractmethod
from collections.abc import Callable, Mapping

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import npy_bytes, with_scores_resized
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.pixels.sizes import check_size
from evaluator.metrics.labels import COLOUR, IGNORED, LabelCase, LabelImage
from evaluator.metrics.mask import ObjectShape
from evaluator.metrics.metric import Metric
from evaluator.metrics.records import Records
from evaluator.metrics.runs import Runs
from evaluator.options import Settings
from evaluator.tasks.outcomes import FileResult
from evaluator.tasks.task import Task
from evaluator.tasks.volumes import facts_of


def foreground_of(mask: LabelImage, voids: tuple[int, ...]) -> Runs:
    """Return the runs of all but index 0, black and the void."""
    codes = mask.runs.values
    is_foreground = (codes > 0) & (codes != COLOUR)  # The latter is black.
    return mask.runs.with_values(is_foreground & ~np.isin(codes, voids))


def _at_its_masks_size(stored: Stored, mask_shape: tuple[int, ...], settings: Settings) -> Stored:
    """Resize scores of classes. Labels stay as they are."""
    if stored.scores is None or stored.pixels.shape == mask_shape:
        return stored
    shape = stored.scores.shape
    if shape[:2] == mask_shape or shape[0] == shape[1] > shape[2]:
        raise InputError(f"Its scores have the shape {shape}, with the classes last. Save them as (C, H, W).")
    check_size(stored.pixels.shape, mask_shape, settings)
    return with_scores_resized(stored, mask_shape)


class LabelTask(Task):
    @abstractmethod
    def read_labels(self, stored: Stored, settings: Settings) -> LabelImage: ...

    def void_codes(self, mask: LabelImage, settings: Settings) -> tuple[int, ...]:
        """Return the codes of void pixels, if `read_labels` has left them in the mask."""
        return ()

    def ids_to_note(self, mask: LabelImage) -> tuple[int, ...]:
        """Return the labels of a mask that `finish` needs to know."""
        return ()

    def recoding(self, set_range: SetRange, records: Callable[[str], Records], settings: Settings) -> Mapping[int, int]:
        """Return the label of each raw label in a stored map that does not mean itself. `records` are that pair's."""
        return dict(set_range.recoded)

    def read_predicted_labels(self, stored: Stored, mask_shape: tuple[int, ...], settings: Settings) -> LabelImage:
        """Return the labels at the mask's size."""
        image = self.read_labels(_at_its_masks_size(stored, mask_shape, settings), settings)
        if image.codes.shape == mask_shape:
            return image
        check_size(image.codes.shape, mask_shape, settings)
        return LabelImage(cv2.resize(image.codes, mask_shape[::-1], interpolation=cv2.INTER_NEAREST), image.palette)

    def read_mask(
        self, stored: Stored, region: np.ndarray | None, set_range: SetRange, settings: Settings
    ) -> "LabelMask":
        return LabelMask(self, stored, region, settings)

    def protocol(self, settings: Settings, has_floats: bool) -> str:
        resizing = "" if settings.resize == "none" or settings.volumes else ", resized by the nearest"
        return f"labels were scored as {self.name}{resizing}"

    def merit(self, records: Mapping[str, bytes], metric: Metric, settings: Settings) -> float:
        """Labels have no scores before `finish`, so the share of the foreground that has the mask's label stands in."""
        measure = self.measures[self.standard_measures[0]]
        counts = np.frombuffer(records[measure.name], measure.first_fields)
        is_counted = ~np.isin(counts["mask"], [IGNORED, *filter(None, settings.ignored)])
        telling = counts[is_counted & ((counts["mask"] > 0) | (counts["map"] > 0))]
        if not len(telling):
            return np.inf
        is_found = (telling["mask"] > 0) & (telling["map"] > 0)  # Ids that are yet to be matched may differ.
        agrees = is_found if settings.match_ids else telling["mask"] == telling["map"]
        return float(np.average(agrees, weights=telling["pixels"] + 1e-9))

    def map_to_keep(
        self, stored: Stored, mask_shape: tuple[int, ...], set_range: SetRange, settings: Settings
    ) -> bytes:
        return npy_bytes(_at_its_masks_size(stored, mask_shape, settings).voxels)


class LabelMask:
    def __init__(self, task: LabelTask, stored: Stored, region: np.ndarray | None, settings: Settings) -> None:
        self._task = task
        self._settings = settings
        labels = task.read_labels(stored, settings)
        self._labels = labels if region is None else labels.within(region)
        foreground = ObjectShape(foreground_of(self._labels, task.void_codes(self._labels, settings)))
        self.facts = facts_of(foreground, stored, settings)
        self.result = FileResult(shape=labels.codes.shape, merged=task.ids_to_note(self._labels))

    def attach_photo(self, photo: np.ndarray) -> None:
        """No measure of labels reads the photo."""

    def case(self, stored: Stored, set_range: SetRange) -> tuple[LabelCase, FileResult]:
        labels = self._task.read_predicted_labels(stored, self.result.shape, self._settings)
        case = LabelCase(labels, self._labels, self._settings, self.facts.spacing, self.facts.depth)
        return case, FileResult(shape=stored.pixels.shape[:2])
