"""A run's classes as readers see them, and the metrics of single classes."""

import colorsys
import re

from evaluator.errors import InputError
from evaluator.inputs.names import fold, some_of
from evaluator.metrics.labels import COLOUR, IGNORED, label_text, usual_colour
from evaluator.metrics.metric import Metric
from evaluator.results.source import RecordSource
from evaluator.tasks.classes.by_case import CASE_SCORES, case_metric_of_class
from evaluator.tasks.classes.definitions import OF_A_CLASS, cell_metric, class_metric
from evaluator.tasks.instances.definitions import instance_metric_of_class
from evaluator.tasks.registry import task_of

_OF_ONE_CLASS = re.compile(rf"class_({'|'.join([*OF_A_CLASS, *CASE_SCORES])}):(\d{{1,9}})", re.ASCII)
_OF_ONE_CELL = re.compile(r"confusion:(\d{1,9}):(-1|\d{1,9})", re.ASCII)


def _bright_colour(label: int) -> int:
    """The usual colours are too dark on a scan or a photo. Steps of the golden angle keep neighbours apart."""
    return int.from_bytes(bytes(round(255 * part) for part in colorsys.hsv_to_rgb((label - 1) * 0.382 % 1, 0.75, 1)))


class Classes:
    """Without a table, a class is named by its value or its colour."""

    def __init__(self, source: RecordSource) -> None:
        self._source = source
        self._task = task_of(source.settings)
        self._table = {row.label: row for row in source.settings.classes if row.label != IGNORED}

    def name(self, label: int) -> str:
        if not self._task.has("names"):
            return "background" if label == 0 else f"object {label}" if self._task.has("tracks") else "object"
        unlisted = {IGNORED: "none", 0: "background" if self._table else "0"}
        return self._table[label].name if label in self._table else unlisted.get(label, label_text(label))

    def colour(self, dataset: str, label: int) -> int:
        """As 0xRRGGBB: the table's, else that in the masks, else the usual one."""
        stated = self._table[label].colour if label in self._table else None
        by_number = (
            _bright_colour if label > 0 and (self._task.has("volumes") or self._task.has("instances")) else usual_colour
        )
        own = label - COLOUR if label >= COLOUR else by_number(max(label, 0))
        return self._source.label_colours(dataset).get(label, own) if stated is None else stated

    def parts(self, label: int) -> list[int]:
        """Return the labels that a class is drawn in. Where classes overlap, those within it are among them."""
        if label not in self._table:
            return [label]
        values = set(self._table[label].in_files(is_mask=True))
        return [row.label for row in self._table.values() if values.issuperset(row.in_files(is_mask=True))]

    def find(self, text: str) -> int:
        """By its name, its number or its colour."""
        by_name = {"background": 0} | {fold(row.name): row.label for row in self._table.values()}
        text = text.strip()
        if fold(text) in by_name:
            return by_name[fold(text)]
        if re.fullmatch(r"#[0-9a-fA-F]{6}", text):
            by_colour = {row.colour: row.label for row in self._table.values()}
            colour = int(text[1:], 16)
            return by_colour.get(colour, colour and COLOUR | colour)
        if re.fullmatch(r"\d{1,9}", text, re.ASCII) and (not self._table or int(text) in {0, *self._table}):
            return int(text)
        known = some_of([row.name for row in self._table.values()], 8) or "numbers or colours, such as 0 or #800000"
        raise InputError(f"This run has no class {text!r}. It has {known}.")

    def resolved(self, texts: tuple[str, ...]) -> tuple[str, ...]:
        """In the form label=name, which both the arithmetic and the captions can read."""
        labels: list[int] = []
        for text in texts:
            if done := re.match(r"(\d{1,9})=", text, re.ASCII):
                labels.append(int(done[1]))
            elif any(fold(row.name) == fold(text) for row in self._table.values()):
                labels.append(self.find(text))
            else:
                labels += map(self.find, text.split(","))
        return tuple(f"{label}={self.name(label)}" for label in sorted(set(labels)))

    def metric(self, key: str) -> Metric | None:
        """For a key such as class_iou:3 or confusion:3:5."""
        of_all, _, label = key.rpartition(":")
        if self._task.has("instances") and of_all in self._task.metrics and re.fullmatch(r"\d{1,9}", label, re.ASCII):
            return instance_metric_of_class(of_all, int(label), self.name(int(label)))
        if not self._task.has("classes"):
            return None
        if one := _OF_ONE_CLASS.fullmatch(key):
            make = case_metric_of_class if one[1] in CASE_SCORES else class_metric
            return make(one[1], int(one[2]), self.name(int(one[2])))
        if cell := _OF_ONE_CELL.fullmatch(key):
            actual, predicted = int(cell[1]), int(cell[2])
            return cell_metric(actual, predicted, f"pixels of {self.name(actual)} as {self.name(predicted)}")
        return None
