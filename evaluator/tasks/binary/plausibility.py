"""Problems that only a method's maps as a whole show: they may not be what they were taken for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from evaluator.advice import Message, Use
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.names import counted
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.metrics.resemblance import Oddity, Sketch, compare_sketches
from evaluator.options import View
from evaluator.tasks.outcomes import Outcomes, SetOutcomes
from evaluator.tasks.scored import ScoredCell

from .definitions import METRICS
from .measures import sketch

_MANY_EMPTY = 0.1  # of a dataset's masks
_ODDITIES: Mapping[Oddity, tuple[ProblemKind, str]] = {
    "copy": ("copy", "These maps equal the masks in {masks} on every image that was compared."),
    "unlike": (
        "guess",
        "These maps resemble their masks in {masks} no more than the other masks there. "
        "They may be of another split, or no predictions, or those may not be the masks.",
    ),
    "trimap": ("guess", "These maps have just three values, like trimaps, yet are scored as a method."),
    "sliver": ("guess", "These maps cover a sliver of each object, like outlines or scribbles, yet are scored."),
    "photo": ("guess", "These maps are bright all over, like grey photos, yet are scored as a method."),
}


def _per_image(cell: ScoredCell, key: str) -> np.ndarray:
    return cell.scores.per_image(METRICS[key], View())


def _folder_of(files: tuple[FileRef | None, ...]) -> str:
    return next(filter(None, files)).shown.rpartition("/")[0] or "."


def _problem(kind: ProblemKind, dataset: DatasetPlan, method: str, message: str) -> Problem:
    return Problem(kind, _folder_of(dataset.predictions[method]), message, dataset.name, method)


def _sketches(maps: SetOutcomes) -> list[tuple[Sketch, Sketch]]:
    """Each of a map and of its mask."""
    records = maps.records[sketch.name]
    sketches = np.frombuffer(b"".join(records[row] for row in sorted(records)), sketch.fields)
    return [(Sketch(fields["map"], int(fields["greys"])), Sketch(fields["mask"], 2)) for fields in sketches]


def _unlike_their_masks(dataset: DatasetPlan, outcomes: Outcomes) -> Iterator[Problem]:
    """The last check of any layout, stated or detected, on the pixels exactly as they are scored."""
    for method in dataset.finished:
        likeness = compare_sketches(_sketches(outcomes.maps[method]))
        if likeness.is_inverted:
            remedy = Use("invert", dataset.submissions[method].method)
            advice = Message("The object is dark. To invert them, give ", remedy, ".")
            yield _problem("inverted", dataset, method, advice)
        elif oddity := likeness.oddity:
            kind, message = _ODDITIES[oddity]
            yield _problem(kind, dataset, method, message.format(masks=_folder_of(dataset.masks)))


def _copies(dataset: DatasetPlan, cells: Mapping[str, ScoredCell], keys: Sequence[str]) -> Iterator[Problem]:
    signatures = {method: np.full((len(dataset.images), len(keys)), np.nan) for method in cells}
    for method, cell in cells.items():
        signatures[method][cell.rows] = np.column_stack([_per_image(cell, key) for key in keys])
    for first, second in combinations(cells, 2):
        shared = np.count_nonzero(~np.isnan(signatures[first][:, 0] + signatures[second][:, 0]))
        equal = np.count_nonzero((signatures[first] == signatures[second]).all(axis=1))
        if equal and equal >= 0.9 * shared:
            for method, other in ((first, second), (second, first)):
                message = f"{method} has the same pixels as {other} on {equal:,} of {shared:,} images."
                yield _problem("copy", dataset, method, message)


def _both_ways(cell: ScoredCell, is_empty: np.ndarray) -> str:
    has_object = ~is_empty[cell.rows]
    if not has_object.any():
        return ""
    scores = {METRICS[key].label: _per_image(cell, key) for key in ("dice_bin", "wf", "s")}
    with_them = ", ".join(f"{label} {values.mean():.3f}" for label, values in scores.items())
    without = ", ".join(f"{values[has_object].mean():.3f}" for values in scores.values())
    return f" With them: {with_them}. Without them: {without}."


def _many_empty_masks(dataset: DatasetPlan, outcomes: Outcomes, cells: Mapping[str, ScoredCell]) -> Iterator[Problem]:
    """With the scores both ways, for the methods in `cells`."""
    is_empty = np.zeros(len(dataset.images), bool)
    is_empty[[row for row, facts in outcomes.facts.items() if not facts.area]] = True
    empty = np.count_nonzero(is_empty)
    opened = len(outcomes.facts)
    if empty < max(2, _MANY_EMPTY * opened):
        return
    count = f"{empty:,} of {counted(opened, 'mask')} are empty, and Dice is 0 there whatever is predicted."
    if not cells:
        yield Problem("many_empty", _folder_of(dataset.masks), count, dataset.name)
    for method, cell in cells.items():
        yield _problem("many_empty", dataset, method, count + _both_ways(cell, is_empty))


def review(dataset: DatasetPlan, outcomes: Outcomes, cells: Mapping[str, ScoredCell]) -> list[Problem]:
    cells = {name: cells[name] for name in dataset.finished if name in cells}
    return [
        *_unlike_their_masks(dataset, outcomes),
        *_copies(dataset, cells, ("mae", "s", "wf")),
        *_many_empty_masks(dataset, outcomes, cells),
    ]


def review_volumes(dataset: DatasetPlan, cells: Mapping[str, ScoredCell]) -> list[Problem]:
    cells = {name: cells[name] for name in dataset.finished if name in cells}
    return list(_copies(dataset, cells, ("mae", "dice_bin", "precision_bin")))
