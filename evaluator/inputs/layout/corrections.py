"""What users change in a layout: a set's role, its dataset or its method."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from evaluator.errors import InputError
from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.problems import Problem


@dataclass(frozen=True)
class Correction:
    key: str  # of a file set
    role: Role
    dataset: str
    method: str


def _key_in_format_1(file_set: FileSet) -> str:
    role, dataset = file_set.role, file_set.dataset
    return f"{role}|{dataset}|{file_set.method}" if dataset else f"{role}|{file_set.key}"


def wanted_for(layout: Layout, corrections: Iterable[Correction]) -> dict[str, Correction]:
    """For each set, what it is to be. A set without a correction follows its dataset's masks to their new name."""
    by_key = {correction.key: correction for correction in corrections}
    stated = {
        one.key: replace(correction, key=one.key)
        for one in layout.sets
        if (correction := by_key.get(one.key) or by_key.get(_key_in_format_1(one)))
    }
    masks = [one for one in layout.sets if one.key in stated and one.role == stated[one.key].role == "mask"]
    new_names = {one.dataset: stated[one.key].dataset for one in masks}
    return {
        one.key: stated.get(one.key)
        or Correction(one.key, one.role, new_names.get(one.dataset, one.dataset), one.method)
        for one in layout.sets
    }


def _corrected(file_set: FileSet, wanted: Correction, joined: Mapping[str, set[str]]) -> FileSet:
    if wanted.role != "ignored" and not wanted.dataset:
        raise InputError(f"{file_set.where} needs a dataset name.")
    if wanted.role == "prediction" and not wanted.method:
        raise InputError(f"{file_set.where} needs a method name.")
    files, strays = file_set.files, file_set.strays
    if wanted.role == "mask":  # Files that fitted no mask are images like the others once they are the masks.
        files, strays = files + strays, ()
    if len(joined.get(wanted.dataset, ())) > 1:  # Datasets that are given one name become its groups.
        files = tuple(NamedFile(f"{file_set.dataset}/{image}", file) for image, file in files)
    why = file_set.why_ignored or Problem("left_out", file_set.where, "Left out by choice.")
    renamed = replace(file_set, role=wanted.role, dataset=wanted.dataset, method=wanted.method)
    return replace(renamed, files=files, strays=strays, why_ignored=why)


def apply_corrections(layout: Layout, corrections: Iterable[Correction]) -> Layout:
    """A correction of a rival, even one that changes nothing, settles its rivalry."""
    corrections = list(corrections)
    wanted = wanted_for(layout, corrections)
    joined: dict[str, set[str]] = {}
    for file_set in layout.sets:
        if wanted[file_set.key].role == "mask":
            joined.setdefault(wanted[file_set.key].dataset, set()).add(file_set.dataset)
    sets = tuple(_corrected(file_set, wanted[file_set.key], joined) for file_set in layout.sets)

    corrected_keys = {correction.key for correction in corrections}
    known_keys = {key for file_set in layout.sets for key in (file_set.key, _key_in_format_1(file_set))}
    message = "A correction of the layout no longer fits any files, and was not applied."
    lost = [Problem("guess", key.rpartition("|")[2] or key, message) for key in sorted(corrected_keys - known_keys)]
    recast = {file_set.where for file_set in layout.sets if wanted[file_set.key].role != file_set.role}
    problems = [problem for problem in layout.problems if problem.kind != "guess" or problem.path not in recast]
    rivalries = tuple(rivalry for rivalry in layout.rivalries if rivalry.rival not in corrected_keys)
    return Layout(sets, (*problems, *lost), rivalries)
