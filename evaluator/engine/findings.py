"""The problems of a dataset's files: unreadable and resized ones, and whatever its task finds."""

from collections.abc import Iterator
from operator import attrgetter

from evaluator.inputs.problems import Problem
from evaluator.tasks.outcomes import MASKS, SetOutcomes
from evaluator.tasks.registry import task_of
from evaluator.tasks.scored import Finding, ScoredDataset


def _of_size(row: int, shape: tuple[int, ...], mask_shape: tuple[int, ...], is_fixed_size: bool) -> Iterator[Finding]:
    height, width = shape
    mask_height, mask_width = mask_shape
    sizes = f"{width} × {height}, the mask {mask_width} × {mask_height}"
    yield Finding(row, "resized", f"It is {sizes}.")
    if is_fixed_size:
        return
    # Rounding either side to whole pixels is no change of shape.
    slack = 0.02 * width * mask_height + max(mask_height, mask_width, height, width)
    if shape == mask_shape[::-1]:
        yield Finding(row, "aspect", f"Its sides are swapped: {sizes}.")
    elif abs(width * mask_height - height * mask_width) > slack:
        yield Finding(row, "aspect", f"Its aspect ratio differs: {sizes}.")


def _have_fixed_size(maps: SetOutcomes, masks: SetOutcomes) -> bool:
    """Return True if all maps have one size, as a network's outputs do, unless they are all merely transposed."""
    are_transposed = all(shape == masks.shapes[row][::-1] for row, shape in maps.shapes.items())
    return len(set(maps.shapes.values())) == 1 and not are_transposed


def _of_resized_maps(maps: SetOutcomes, masks: SetOutcomes) -> Iterator[Finding]:
    resized = {row: shape for row, shape in maps.shapes.items() if shape != masks.shapes[row]}
    is_fixed_size = bool(resized) and _have_fixed_size(maps, masks)
    for row, shape in resized.items():
        yield from _of_size(row, shape, masks.shapes[row], is_fixed_size)


def file_problems(scored: ScoredDataset, needs_photos: bool = False) -> Iterator[Problem]:
    task, plan, outcomes = task_of(scored.settings), scored.plan, scored.outcomes
    for submission in (MASKS, *plan.predictions):
        files = outcomes.of_set(submission)
        for row, kind, message in task.findings_of_set(files):
            yield Problem(kind, scored.shown(submission, row), message, plan.name, submission)
        findings = [
            *task.findings_of_files(outcomes, submission, needs_photos),
            *(Finding(row, "unreadable", error) for row, error in files.errors.items()),
            *_of_resized_maps(files, outcomes.masks),
        ]
        # Units finish in any order, and a run's problems must not show it.
        for row, kind, message in sorted(findings, key=attrgetter("row")):
            yield Problem(kind, scored.shown(submission, row), message, plan.name, submission, plan.images[row])
