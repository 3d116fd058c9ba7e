"""Methods that are added to a run under a name which that run already has."""

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.inputs.files.refs import digest, read_bytes
from evaluator.inputs.layout.file_sets import Layout
from evaluator.inputs.layout.pairing import DatasetPlan, Plan
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.names import some_of
from evaluator.storage import combining
from evaluator.storage.stored import StoredRun


def _has_the_stored_maps(dataset: DatasetPlan, submission: str, stored: set[str]) -> bool:
    """Files that are new since then do not count against it."""
    unseen = set(stored)
    new_files = 0
    files = list(filter(None, dataset.predictions[submission]))
    for file in files:
        try:
            of_file = digest(read_bytes(file))
        except InputError:  # Scoring reports it.
            continue
        unseen.discard(of_file)
        new_files += of_file not in stored
        if new_files > len(files) - len(stored):
            return False
    return not unseen


def _is_the_stored_method(method: str, plan: Plan, base: StoredRun) -> bool:
    """Return True if it shares some cell with the run, and brings the same maps to each that it shares."""
    verdicts = []
    for dataset in plan.datasets:
        stored_name = combining.namesake(dataset.name, base)
        for name, submission in dataset.submissions.items():
            # A dataset under a new name may be any of the run's.
            cells = [cell for cell in base.cells if cell[1] == name and stored_name in (None, cell[0])]
            if submission.method == method and cells:
                stored = (set(combining.maps_of(base, cell)) for cell in cells)
                is_same = any(_has_the_stored_maps(dataset, name, digests) for digests in stored)
                verdicts += [is_same] if is_same or stored_name else []
    return bool(verdicts) and all(verdicts)


def taken_names(recipe: Recipe, layout: Layout, plan: Plan, base: StoredRun) -> list[str]:
    """Return the methods whose maps would replace, or join, other maps of that name in the base."""
    # Looking at a run's own sources again is meant to take up what has changed in them.
    own_sources = {"", *base.manifest.recipe.paths} if recipe.refreshes else set()
    added = {
        file_set.method
        for file_set in layout.sets
        if file_set.role == "prediction" and file_set.source not in own_sources
    }
    candidates = [method for method in plan.methods if method in added and method in base.methods]
    return [method for method in candidates if not _is_the_stored_method(method, plan, base)]


def check_guessed_names(recipe: Recipe, layout: Layout, plan: Plan, base: StoredRun) -> None:
    """A name that the user gave replaces the stored method. Two files called results.zip are no such wish."""
    if recipe.replaces:
        return
    naming = {source.path for source in recipe.sources if source.method or "{method" in source.path.lower()}
    guessed = {file_set.method for file_set in layout.sets if file_set.source and file_set.source not in naming}
    if taken := [method for method in taken_names(recipe, layout, plan, base) if method in guessed]:
        raise InputError(
            f"Run {base.id} already has other maps under the name {some_of(taken)}, so nothing was scored. "
            "Give the new ones a name with ",
            Use("preds", "NAME=PATH"),
            ", or let them take that row with ",
            Use("replace", True),
            ".",
        )
