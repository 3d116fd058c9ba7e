"""Turning what was seen in the files into problems."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from evaluator.engine.units import FileResult, UnitResult
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.pairing import DatasetPlan
from evaluator.inputs.pixels.ranges import HIGHEST_LABEL
from evaluator.inputs.pixels.reading import NOTES
from evaluator.inputs.problems import Problem, ProblemKind
from evaluator.metrics.registry import METRICS
from evaluator.metrics.scores import Scores
from evaluator.options import Settings, View

Outcomes = Sequence[UnitResult | None]  # for each image of a dataset


class ScoredCell(NamedTuple):
    rows: np.ndarray  # of the dataset's images
    scores: Scores

    def per_image(self, key: str) -> np.ndarray:
        return self.scores.per_image(METRICS[key], View())


def _folder_of(file: FileRef) -> str:
    return file.shown.rpartition("/")[0] or "."


def ambiguous_masks(dataset: DatasetPlan, outcomes: Outcomes, settings: Settings) -> Problem | None:
    """Masks that hold labels as well as 255, which may be the object or void."""
    seen = [(file, result.mask.notes) for file, result in zip(dataset.masks, outcomes, strict=True) if file and result]
    labelled = next((file for file, notes in seen if "label_regions" in notes), None)
    if labelled is None or settings.explains_masks or any("mid_greys" in notes for _, notes in seen):
        return None
    message = (
        f"The masks hold labels up to {HIGHEST_LABEL} as well as 255, so it is not clear what the object is. "
        "Say so with --object-labels (such as 1,2 or 255) and, if 255 marks pixels to ignore, --void-value 255."
    )
    return Problem("ambiguous", labelled.shown, message, dataset.name)


def _size_problems(shape: tuple[int, ...], mask_shape: tuple[int, ...]) -> list[tuple[ProblemKind, str]]:
    if shape == mask_shape:
        return []
    (height, width), (mask_height, mask_width) = shape, mask_shape
    sizes = f"{width} × {height}, the mask {mask_width} × {mask_height}"
    found: list[tuple[ProblemKind, str]] = [("resized", f"It is {sizes}.")]
    # Rounding either side to whole pixels is no change of shape.
    slack = 0.02 * width * mask_height + max(mask_height, mask_width, height, width)
    if shape == mask_shape[::-1]:
        found.append(("aspect", f"Its sides are swapped: {sizes}."))
    elif abs(width * mask_height - height * mask_width) > slack:
        found.append(("aspect", f"Its aspect ratio differs: {sizes}."))
    return found


def file_problems(dataset: DatasetPlan, outcomes: Outcomes, needs_photos: bool = False) -> list[Problem]:
    problems: list[Problem] = []
    reported: set[tuple[str, str]] = set()

    def add(kind: ProblemKind, path: str, message: str, method: str = "") -> None:
        problems.append(Problem(kind, path, message, dataset.name, method))

    def add_reading(file: FileRef, result: FileResult, method: str = "") -> None:
        if result.error:
            add("unreadable", file.shown, result.error, method)
        for note in result.notes:
            if note in NOTES and (method, note) not in reported:  # once for a set, naming its first file
                reported.add((method, note))
                add(NOTES[note][0], file.shown, NOTES[note][1], method)

    for row, (mask, result) in enumerate(zip(dataset.masks, outcomes, strict=True)):
        if not (mask and result):
            continue
        add_reading(mask, result.mask)
        if "graded" in result.mask.notes:
            add("graded", mask.shown, "It has values between 0 and 255; those above 128 are object.")
        if result.facts and not result.facts.area:
            add("empty", mask.shown, "It has no object pixel.")
        if result.facts and needs_photos and not result.photo_digest:
            add("no_photo", mask.shown, "Its photo is missing or unreadable.")
        for method, scored in result.maps.items():
            if file := dataset.predictions[method][row]:
                add_reading(file, scored, method)
                for kind, message in [] if scored.error else _size_problems(scored.shape, result.mask.shape):
                    add(kind, file.shown, message, method)
    return problems


def score_problems(dataset: DatasetPlan, cells: Mapping[str, ScoredCell]) -> list[Problem]:
    """What only the scores show."""
    problems = []
    signatures = {}

    def add(kind: ProblemKind, method: str, message: str) -> None:
        file = next(filter(None, dataset.predictions[method]))
        problems.append(Problem(kind, _folder_of(file), message, dataset.name, method))

    for method, cell in cells.items():
        auc = cell.per_image("auc")
        auc = auc[~np.isnan(auc)]
        if auc.size and auc.mean() < 0.3:
            add("inverted", method, f"The object is darker than the background (mean AUC {auc.mean():.2f}).")
        signatures[method] = np.full((len(dataset.images), 3), np.nan)
        signatures[method][cell.rows] = np.column_stack([cell.per_image(key) for key in ("mae", "s", "wf")])
    for first, second in combinations(cells, 2):
        shared = np.count_nonzero(~np.isnan(signatures[first][:, 0] + signatures[second][:, 0]))
        equal = np.count_nonzero((signatures[first] == signatures[second]).all(axis=1))
        if equal and equal >= 0.9 * shared:
            for own, other in ((first, second), (second, first)):
                add("copy", own, f"{own} has the same pixels as {other} on {equal:,} of {shared:,} images.")
    return problems
