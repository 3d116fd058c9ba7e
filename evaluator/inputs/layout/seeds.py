"""What a method's seeds are to each other: folds of one dataset, or repeats that should all cover the same."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from evaluator.inputs.layout.file_sets import FileSet
from evaluator.inputs.names import fold
from evaluator.inputs.problems import Problem
from evaluator.inputs.submissions import Submission


def _are_folds(sets: Sequence[FileSet]) -> bool:
    by_seed: dict[str | None, set[str]] = {}
    for file_set in sets:
        by_seed.setdefault(file_set.seed, set()).update(fold(image) for image, _ in file_set.files)
    covered = [images for images in by_seed.values() if images]
    return len(covered) > 1 and sum(map(len, covered)) == len(set().union(*covered))


def _is_one_step_each(folds: Sequence[FileSet]) -> bool:
    """As when each fold kept its own best epoch."""
    checkpoints = {(file_set.seed, file_set.step) for file_set in folds}
    return len(checkpoints) == len({seed for seed, _ in checkpoints}) and len({step for _, step in checkpoints}) > 1


def joining_folds(sets: Sequence[FileSet], problems: list[Problem]) -> list[FileSet]:
    """Of one dataset's predictions. Seeds that share no image are folds, and become one submission."""
    by_method: dict[str, list[FileSet]] = {}
    for file_set in sets:
        by_method.setdefault(file_set.method, []).append(file_set)
    joined = []
    for method, own in by_method.items():
        if len(own) > 1 and _are_folds(own):
            message = f"The seeds of {method} share no image, so they are joined as folds."
            problems.append(Problem("reading", own[0].where, message, own[0].dataset))
            if _is_one_step_each(own):
                own = [replace(file_set, step=None) for file_set in own]
            own = [replace(file_set, seed=None) for file_set in own]
        joined += own
    return joined


def seeds_without_a_dataset(by_dataset: Mapping[str, Collection[Submission]]) -> Iterator[Problem]:
    """Where a method has some of its seeds on a dataset, but not all."""
    seeds: dict[str, dict[str, set[str]]] = {}
    for dataset, submissions in by_dataset.items():
        for method, seed, _ in submissions:
            if seed is not None:
                seeds.setdefault(method, {}).setdefault(dataset, set()).add(seed)
    for method, of_method in seeds.items():
        every_seed = set().union(*of_method.values())
        for dataset, present in of_method.items():
            for seed in sorted(every_seed - present):
                message = f"Seed {seed} has no predictions for {dataset}, so the score there is that of the others."
                yield Problem("missing", method, message, dataset, method)
