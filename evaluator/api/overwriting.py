"""Refusing to write an output over one of the run's own inputs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from evaluator import own_files, workspace
from evaluator.errors import InputError
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.text import read_small_file
from evaluator.results.sheet_reading import read_sheet
from evaluator.storage.stored import StoredRun


def _refusal(out: Path) -> InputError:
    return InputError(f"{out} is one of the run's inputs, so it is not overwritten. Choose another name.")


def _check_among(out: Path, inputs: Iterable[str]) -> None:
    """Files are compared, and not their paths, since a link or another letter case may lead to the same file."""
    if not os.path.isfile(out):  # noqa: PTH113  (never raises)
        return
    target = out.stat()
    for path in set(inputs):
        with suppress(OSError):
            if os.path.samestat(target, Path(path).stat()):
                raise _refusal(out)


def _holds_the_sheet(out: Path, run: StoredRun) -> bool:
    """A sheet that was uploaded has no known path, so it is told by what it says."""
    sheet = run.notes.sheet
    with suppress(InputError):
        return bool(sheet.rows) and read_sheet(run.methods, run.datasets, read_small_file(out), out.name).sheet == sheet
    return False


def check_not_an_input(out: Path, run: StoredRun, opened_from: Iterable[str] = ()) -> None:
    if own_files.holder_of(workspace.absolute(os.path.realpath(out))) or out.resolve().parent == run.folder.resolve():
        raise InputError(f"{out} lies among Maskboard's stored files. Write it somewhere else.")

    def inputs() -> Iterator[str]:
        yield from (*opened_from, *run.manifest.all_paths, run.manifest.recipe.class_file, *run.notes.table_files)
        yield from run.file_locations()

    _check_among(out, inputs())
    if _holds_the_sheet(out, run):
        raise _refusal(out)


def check_not_planned(out: Path, recipe: Recipe, plan: Plan) -> None:
    sets = (
        files
        for dataset in plan.datasets
        for files in (dataset.masks, dataset.photos, dataset.regions, *dataset.predictions.values())
    )
    locations = [file.location for files in sets for file in files if file]
    _check_among(out, [*recipe.paths, recipe.region, recipe.class_file, *locations])
