"""A detected layout as patterns to copy and edit. They are tried before they are offered."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from evaluator.advice import Use, as_flag
from evaluator.errors import InputError
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.layout.describing import as_argument, pattern_of
from evaluator.inputs.layout.detection.affixes import EXACT, Affixes, common_affixes
from evaluator.inputs.layout.file_sets import FileSet, Layout
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.patterns import is_pattern
from evaluator.inputs.layout.recipe import Recipe, Source, make_plan
from evaluator.inputs.names import group_of

_OPTIONS = {"mask": "gt", "prediction": "preds", "photo": "images"}
_MOST_PATTERNS = 40


def _dropped_affixes(sets: Sequence[FileSet]) -> dict[str, Affixes]:
    """For each dataset, what its masks' names have that another set's lack, as 01_manual1 and 01_test."""
    dropped = {}
    for masks in (file_set for file_set in sets if file_set.role == "mask"):
        are_whole = all(pattern_of(other) for other in sets if other.dataset == masks.dataset)
        names = [image.rpartition("/")[2] for image, _ in masks.files]
        dropped[masks.dataset] = EXACT if are_whole else common_affixes(names)
    return dropped


def attempts(sets: Sequence[FileSet]) -> Iterator[tuple[Source, ...]]:
    """From the fewest patterns to one for each set. A field may match too much: {method} beside gt/ does."""
    dropped = _dropped_affixes(sets)
    several_datasets = ["dataset"] if len(dropped) > 1 else []
    several_methods = ["method"] if len({one.method for one in sets if one.role == "prediction"}) > 1 else []
    for of_masks, of_others in (
        (several_datasets, several_datasets + several_methods),
        (several_datasets, several_datasets),
        ([], several_datasets),
        ([], []),
    ):
        sources = []
        for file_set in sets:
            fields = of_masks if file_set.role == "mask" else of_others
            if stated := pattern_of(file_set, fields, dropped.get(file_set.dataset, EXACT)):
                name, path = stated
                is_mask = file_set.role == "mask"
                sources.append(Source(path, file_set.role, "" if is_mask else name, name if is_mask else ""))
        yield tuple(dict.fromkeys(sources))


def _essence(plan: Plan) -> set[tuple[object, ...]]:
    """What the scores depend on. The images' names may differ."""
    return {
        (dataset.name, submission, group_of(image), mask and mask.identity, file and file.identity)
        for dataset in plan.datasets
        for submission, files in dataset.predictions.items()
        for image, mask, file in zip(dataset.images, dataset.masks, files, strict=True)
    }


def scored_sets(layout: Layout, plan: Plan) -> list[FileSet]:
    """Masks, then predictions, then photos."""
    scored = {dataset.name for dataset in plan.datasets}
    sets = [one for one in layout.sets if one.role != "ignored" and one.dataset in scored and one.files]
    return sorted(sets, key=lambda file_set: list(_OPTIONS).index(file_set.role))


def first_that_fits(
    recipe: Recipe, candidates: Iterable[tuple[Source, ...]], fits: Callable[[Plan], bool], roots: Roots
) -> tuple[Source, ...]:
    for sources in dict.fromkeys(candidates):
        try:
            if 0 < len(sources) <= _MOST_PATTERNS:
                restated = replace(recipe, sources=sources, dataset_json="", method_jsons=(), corrections=())
                if fits(make_plan(restated, roots)):
                    return sources
        except InputError:
            continue
    return ()


def as_patterns(recipe: Recipe, layout: Layout, plan: Plan, roots: Roots = ANYWHERE) -> tuple[Source, ...]:
    """Patterns that give the same pairs as the layout; none if patterns cannot say it."""
    if recipe.sources and all(map(is_pattern, recipe.paths)) and not recipe.corrections:
        return recipe.sources
    wanted = _essence(plan)
    return first_that_fits(recipe, attempts(scored_sets(layout, plan)), lambda other: _essence(other) == wanted, roots)


def as_options(sources: Sequence[Source]) -> list[Use]:
    return [Use(_OPTIONS[source.role], as_argument(source.name, source.path)) for source in sources if source.role]


def as_flags(sources: Sequence[Source]) -> list[str]:
    return list(map(as_flag, as_options(sources)))
