"""Making one case of each group's slices."""

import re
from collections.abc import Sequence
from dataclasses import replace

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, SliceRef
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.layout.words import SEPARATORS
from evaluator.inputs.names import group_of, natural_key

_NAMED_SLICE = re.compile(r"[-_. ]*(?<![a-z])(?:slice|z)[-_. ]?\d+", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"[-_. ]*\d+(?=\D*$)")


def _volume_of(image: str, has_groups: bool) -> str:
    """Without groups, case01_slice003 and case01_003 are slices of case01."""
    if has_groups:
        return group_of(image)
    number = _NAMED_SLICE if _NAMED_SLICE.search(image) else _LAST_NUMBER
    return number.sub("", image, count=1).strip(SEPARATORS)


def _stacked(files: Sequence[FileRef | None], images: Sequence[str], rows: Sequence[int]) -> FileRef | None:
    """A volume that lacks a slice is missing. Pairing has named that slice."""
    slices = [SliceRef(images[row], file.location, file.member) for row in rows if (file := files[row])]
    first = files[rows[0]]
    if first is None or len(slices) < len(rows):
        return None
    return first._replace(shown=f"{first.shown} and {len(rows) - 1:,} more", slices=tuple(slices))


def _stacked_dataset(dataset: DatasetPlan) -> DatasetPlan:
    has_groups = any(map(group_of, dataset.images))
    rows_of: dict[str, list[int]] = {}
    for row, image in enumerate(dataset.images):
        rows_of.setdefault(_volume_of(image, has_groups) or dataset.name, []).append(row)
    if len(rows_of) == len(dataset.images):
        raise InputError(
            f"The names in {dataset.name}, such as {dataset.images[0]}, do not tell which slices make a volume. "
            "Put {group} into a pattern for ",
            Use("gt"),
            ".",
        )
    names = tuple(sorted(rows_of, key=natural_key))

    def stacks(files: Sequence[FileRef | None]) -> tuple[FileRef | None, ...]:
        return tuple(_stacked(files, dataset.images, rows_of[name]) for name in names) if files else ()

    return replace(
        dataset,
        images=names,
        masks=stacks(dataset.masks),
        photos=stacks(dataset.photos),
        regions=stacks(dataset.regions),
        predictions={name: stacks(files) for name, files in dataset.predictions.items()},
    )


def stacked(plan: Plan) -> Plan:
    problems = tuple(problem for problem in plan.problems if problem.kind != "clips")
    return replace(plan, datasets=tuple(map(_stacked_dataset, plan.datasets)), problems=problems)
