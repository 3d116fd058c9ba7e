"""Video object segmentation: numbered objects that are followed through clips."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evaluator.inputs import limits
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.metrics.labels import IGNORED, LabelImage
from evaluator.metrics.records import Records
from evaluator.options import Settings, View
from evaluator.tasks.labels import LabelTask
from evaluator.tasks.presets import Preset
from evaluator.tasks.scored import ScoredDataset
from evaluator.tasks.task import name_of_task

from .definitions import METRICS
from .finishing import score_the_clips
from .measures import tracks
from .reading import read_ids

_NAME = name_of_task(__name__)
_MEASURES = {tracks.name: tracks}
_COLUMNS = ("davis_jf", "davis_j", "davis_j_recall", "davis_f", "davis_f_recall")
_PRESETS = {
    "vos": Preset(_COLUMNS, View(trim=(1, 1)), task=_NAME, match_ids=False, late_objects=True),
    "vos-unsupervised": Preset(_COLUMNS, task=_NAME, match_ids=True, late_objects=True),
    "davis2017": Preset(_COLUMNS, View(trim=(1, 1)), task=_NAME, match_ids=False, late_objects=False),
    "davis2017-unsupervised": Preset(_COLUMNS, task=_NAME, match_ids=True, late_objects=False),
}


class Objects(LabelTask):
    name = _NAME
    label = "Objects in video"
    traits = frozenset({"tracks", "void"})
    measures = _MEASURES
    metrics = METRICS
    presets = _PRESETS

    def usual_preset(self, settings: Settings, ranges: Sequence[SetRange] = ()) -> str:
        return next(name for name, preset in self.presets.items() if self.can_show(preset, settings))

    def preset_settings(self, settings: Settings) -> dict[str, Any]:
        return {"task": self.name, "match_ids": settings.match_ids, "late_objects": settings.late_objects}

    def read_labels(self, stored: Stored, settings: Settings) -> LabelImage:
        return read_ids(stored, settings)

    def ids_to_note(self, mask: LabelImage) -> tuple[int, ...]:
        return tuple(sorted(set(mask.runs.values.tolist()) - {0, IGNORED}))

    def recoding(self, set_range: SetRange, records: Callable[[str], Records], settings: Settings) -> Mapping[int, int]:
        """A matched id shows as the object that it follows, and one that follows none as no object."""
        if not settings.match_ids:
            return {}
        columns = records(tracks.name).columns
        unmatched = dict.fromkeys(range(1, limits.CLASSES.value + 1), IGNORED)
        return unmatched | dict(zip(columns["map"].tolist(), columns["object"].tolist(), strict=True))

    def finish(self, scored: ScoredDataset) -> None:
        score_the_clips(scored)
        if scored.is_sample:  # It lacks the first masks of the clips, by which the problems were judged.
            scored.problems.clear()


TASK = Objects()
