"""What users change in a layout: a set's role, its dataset or its method."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from evaluator.errors import InputError
from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.names import some_of
from evaluator.inputs.problems import Problem


@dataclass(frozen=True)
class Correction:
    key: str  # of a file set
    role: Role
    dataset: str
    method: str


def keys_of(file_set: FileSet) -> tuple[str, str]:
    """Its key, and the one by which runs of format 1 know it."""
    role, dataset = file_set.role, file_set.dataset
    return file_set.key, f"{role}|{dataset}|{file_set.method}" if dataset else f"{role}|{file_set.key}"


def wanted_for(layout: Layout, corrections: Iterable[Correction]) -> dict[str, Correction]:
    """For each set, what it is to be. A set without a correction follows its dataset's masks to their new name."""
    by_key = {correction.key: correction for correction in corrections}
    stated = {
        one.key: replace(by_key[key], key=one.key) for one in layout.sets for key in keys_of(one)[::-1] if key in by_key
    }
    masks = [one for one in layout.sets if one.key in stated and one.role == stated[one.key].role == "mask"]
    new_names = {one.dataset: stated[one.key].dataset for one in masks}
    return {
        one.key: stated.get(one.key)
        or Correction(one.key, one.role, new_names.get(one.dataset, one.dataset), one.method)
        for one in layout.sets
    }


def renamed(layout: Layout, rows: Sequence[Correction], row: Correction, field: str, name: str) -> list[Correction]:
    """The corrections that give one row's whole "dataset" or "method" another name.

    Those that had different names before they were given one are renamed apart, so that they can be parted again.
    Files that have none yet, are left out, or move to the masks of another dataset change alone.
    """
    old_name = getattr(row, field)
    datasets = {other.dataset for other in rows if other.role == "mask"}
    is_moved = field == "dataset" and row.role != "mask" and (name in datasets or old_name not in datasets)
    if is_moved or not (old_name and name) or row.role == "ignored":
        alike = [row]
    else:
        found_as = {file_set.key: getattr(file_set, field) for file_set in layout.sets}
        namesakes = (other for other in rows if getattr(other, field) == old_name)
        alike = [other for other in namesakes if found_as[other.key] == found_as[row.key]]
    return [replace(other, dataset=name) if field == "dataset" else replace(other, method=name) for other in alike]


def _corrected(file_set: FileSet, wanted: Correction, joined: Mapping[str, set[str]]) -> FileSet:
    if wanted.role != "ignored" and not wanted.dataset:
        raise InputError(f"{file_set.where} needs a dataset name.")
    if wanted.role == "prediction" and not wanted.method:
        raise InputError(f"{file_set.where} needs a method name.")
    if len(joined.get(wanted.dataset, ())) > 1:  # Datasets that are given one name become its groups.
        files = tuple(NamedFile(f"{file_set.dataset}/{image}", file) for image, file in file_set.files)
        file_set = replace(file_set, files=files, pattern="")
    if (wanted.role, wanted.dataset, wanted.method) == (file_set.role, file_set.dataset, file_set.method):
        return file_set
    why = file_set.why_ignored or Problem("left_out", file_set.where, "Left out by choice.")
    return replace(
        file_set, role=wanted.role, dataset=wanted.dataset, method=wanted.method, why_ignored=why, origin=None
    )


def apply_corrections(layout: Layout, corrections: Iterable[Correction]) -> Layout:
    """Giving a set another role answers the layout's question."""
    corrections = list(corrections)
    known_keys = {key for file_set in layout.sets for key in keys_of(file_set)}
    if lost := [correction.key.rpartition("|")[2] for correction in corrections if correction.key not in known_keys]:
        raise InputError(f"The layout was corrected for {some_of(lost)}, which is no longer there. Evaluate it anew.")
    wanted = wanted_for(layout, corrections)
    joined: dict[str, set[str]] = {}
    for file_set in layout.sets:
        if wanted[file_set.key].role == "mask":
            joined.setdefault(wanted[file_set.key].dataset, set()).add(file_set.dataset)
    sets = tuple(_corrected(file_set, wanted[file_set.key], joined) for file_set in layout.sets)
    is_answered = any(wanted[file_set.key].role != file_set.role for file_set in layout.sets)
    return replace(layout, sets=sets, question=None if is_answered else layout.question)
