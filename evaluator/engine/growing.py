"""Scoring on top of an earlier run, whose methods are kept by their stored records."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from evaluator.errors import InputError
from evaluator.inputs.files.listing import existing_start
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.files.roots import Roots
from evaluator.inputs.layout import recipe as recipes
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.layout.patterns import Pattern, is_pattern
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.names import some_of
from evaluator.inputs.problems import Problem
from evaluator.storage import combining, tables
from evaluator.storage.combining import Part
from evaluator.storage.manifest import Manifest
from evaluator.storage.pictures import BUNDLED
from evaluator.storage.recorded import open_folder
from evaluator.storage.stored import StoredRun


def open_base(recipe: Recipe, roots: Roots) -> StoredRun | None:
    if not recipe.base:
        return None
    if not Path(recipe.base).is_dir():
        raise InputError(f"Run {Path(recipe.base).name}, which this one builds on, has been deleted.")
    return open_folder(Path(recipe.base), roots)


def _obstacle(recipe: Recipe, base: StoredRun) -> str | None:
    """Why the base's records cannot stand beside new ones."""
    if difference := combining.settings_difference(base.settings, recipe.settings, combining.may_have_floats(base)):
        return f"Run {base.id} and the new files have different settings: {difference}."
    if lacking := [key for key in recipe.metrics if base.task.metrics[key].measure not in base.measures]:
        return f"Run {base.id} was scored without {some_of(lacking)}, which its stored records cannot give."
    return None


def _stored_masks(base: StoredRun) -> Iterator[FileSet]:
    for dataset in base.datasets:
        table = base.masks_table(dataset)
        files = []
        for row, image in enumerate(base.masks(dataset).image):
            if (file := tables.file_at(table, "mask", row)) and file.location:
                location = base.folder / BUNDLED if file.location == BUNDLED else file.location
                slices = [NamedFile(one.image, FileRef(*one)) for one in file.slices]
                files += slices or [NamedFile(image, file._replace(location=str(location)))]
        if files:
            for location in {named.file.location for named in files}:
                base.roots.check(location)
            yield FileSet(f"stored|{dataset}", "mask", dataset, "", f"the masks of run {base.id}", tuple(files))


def _is_there(source: Source, recipe: Recipe, roots: Roots) -> bool:
    path = roots.check(source.path)
    if not is_pattern(path):
        return not existing_start(path)[1]
    try:
        return bool(Pattern(path, roots).match(encoding=recipe.encoding))
    except InputError:
        return False


def find_layout(recipe: Recipe, roots: Roots) -> Layout:
    """With a base, sources that hold no masks are paired with its masks."""
    base = open_base(recipe, roots)
    if base is None:
        return recipes.find_layout(recipe, roots)
    if recipe.refreshes and recipe.sources:
        recipe = replace(recipe, sources=tuple(source for source in recipe.sources if _is_there(source, recipe, roots)))
        if not recipe.sources:
            raise InputError(f"The files of run {base.id} are gone, so there is nothing to score. That run stays.")
    elif not recipe.refreshes and (obstacle := _obstacle(recipe, base)):
        raise InputError(obstacle)
    layout = recipes.find_layout(recipe, roots)
    are_given = recipe.dataset_json or any(source.role == "mask" for source in recipe.sources)
    is_as_before = recipe.refreshes and any(file_set.role == "mask" for file_set in layout.sets)
    has_its_own = layout.are_masks_named and any(file_set.role == "mask" for file_set in layout.sets)
    if are_given or has_its_own or (is_as_before and not base.manifest.kept):
        return layout
    stored = list(_stored_masks(base))
    return recipes.find_layout(recipe, roots, stored) if stored else layout


def _added(base: StoredRun, new: StoredRun) -> tuple[list[Part], list[Problem]]:
    added = combining.joining(new, [Part.of(base)])
    replaced = [(added.names[dataset], method) for dataset, method in new.cells]
    problems = [
        Problem("kept", method, f"The new maps take the place of those in run {base.id}.", dataset, method)
        for (dataset, method), cell in zip(replaced, new.cells, strict=True)
        if (dataset, method) in base.cells
        and combining.maps_of(base, (dataset, method)) != combining.maps_of(new, cell)
    ]
    return [Part.of(base, [cell for cell in base.cells if cell not in replaced]), added], problems


def _refreshed(base: StoredRun, new: StoredRun, obstacle: str | None) -> tuple[list[Part], list[Problem]]:
    """The files as they are now come first. What has gone from them is kept wherever it still fits."""
    names = {dataset: combining.with_same_masks(base, dataset, new) for dataset in base.datasets}
    rescored = {combining.maps_of(new, cell) for cell in new.cells}  # perhaps under another name
    cells, problems = [], []
    for dataset, method in base.cells:
        name = names[dataset] or combining.namesake(dataset, new) or dataset
        if (name, method) in new.cells or combining.maps_of(base, (dataset, method)) in rescored:
            continue
        has_other_masks = not names[dataset] and name in new.datasets
        if cause := obstacle or (has_other_masks and f"The masks of {name} have changed."):
            message = f"Its files are gone, and its scores stay in run {base.id} alone. {cause}"
            problems.append(Problem("kept", method, message))
            continue
        cells.append((dataset, method))
        if base.method_of((dataset, method)) not in base.manifest.kept:
            message = f"Its files are gone, so its scores are those of run {base.id}."
            problems.append(Problem("kept", method, message, name, method))
    renamed = {dataset: name or dataset for dataset, name in names.items()}
    return [Part.of(new), Part(base, cells, renamed)], problems


def merge(folder: Path, manifest: Manifest, base: StoredRun, new: StoredRun) -> Manifest:
    """Write the new run's tables and the base's into a folder, and return the manifest for them."""
    recipe = manifest.recipe
    parts, problems = _refreshed(base, new, _obstacle(recipe, base)) if recipe.refreshes else _added(base, new)
    merged = combining.assemble(folder, manifest, parts, problems)
    kept = dict.fromkeys(base.method_of(cell) for part in parts if part.run is base for cell in part.cells)
    return replace(
        merged,
        recipe=replace(merged.recipe, base="", refreshes=False, replaces=False),
        kept=tuple(kept),
        reused=new.manifest.reused + merged.pairs - new.manifest.pairs,
        outline=new.manifest.outline,
    )
