"""Folders such as seed_0 and epoch_10, which are read as separate methods: the patterns that would join them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from evaluator.advice import Message, joined
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.layout.file_sets import FileSet, Layout
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.recipe import Recipe, Source
from evaluator.inputs.layout.restating import as_options, attempts, first_that_fits, scored_sets
from evaluator.inputs.problems import Problem

_WORDS = {"seed": "seed|run|trial|fold", "step": "epoch|ep|step|iteration|iter|checkpoint|ckpt"}
_NUMBERED = {
    field: re.compile(rf"(?<![a-z])((?:{words})[-_= ]?)\d+(?![\da-z])", re.IGNORECASE)
    for field, words in _WORDS.items()
}
_SEPARATORS = "/_-. "


def _recipe_name(method: str) -> str:
    """Ours, of Ours/seed_0/epoch_10."""
    for numbered in _NUMBERED.values():
        method = re.sub(f"[{re.escape(_SEPARATORS)}]*{numbered.pattern}", "", method, flags=re.IGNORECASE)
    return method.strip(_SEPARATORS)


def _with_fields(source: Source, sets: Sequence[FileSet]) -> Source:
    """The folders around the given sources stay as they are, whatever they are called."""
    if source.role != "prediction":
        return source
    around = (Path(file_set.source).parent.as_posix() for file_set in sets)
    fixed = max((folder for folder in around if source.path.startswith(folder)), key=len, default="")
    path = source.path.removeprefix(fixed)
    for field, numbered in _NUMBERED.items():
        path = numbered.sub(rf"\1{{{field}}}", path)
    return replace(source, path=fixed + path)


def _candidates(sets: Sequence[FileSet]) -> Iterator[tuple[Source, ...]]:
    for sources in attempts([replace(one, method=_recipe_name(one.method)) for one in sets]):
        yield tuple(dict.fromkeys(_with_fields(source, sets) for source in sources))


def _pairs(plan: Plan) -> set[tuple[object, ...]]:
    return {
        (dataset.name, mask.identity, file.identity)
        for dataset in plan.datasets
        for files in dataset.predictions.values()
        for mask, file in zip(dataset.masks, files, strict=True)
        if mask and file
    }


def joining_patterns(recipe: Recipe, layout: Layout, plan: Plan, roots: Roots = ANYWHERE) -> tuple[Source, ...]:
    """Patterns that score the same pairs as fewer methods, with seeds and steps; none if there is nothing to join."""
    if len(set(map(_recipe_name, plan.methods))) == len(plan.methods):
        return ()
    wanted = _pairs(plan)

    def fits(joined: Plan) -> bool:
        return len(joined.methods) < len(plan.methods) and _pairs(joined) == wanted

    return first_that_fits(recipe, _candidates(scored_sets(layout, plan)), fits, roots)


def with_joining_note(recipe: Recipe, layout: Layout, plan: Plan, roots: Roots = ANYWHERE) -> Plan:
    if not (patterns := joining_patterns(recipe, layout, plan, roots)):
        return plan
    example = next(method for method in plan.methods if _recipe_name(method) != method)
    note = Problem("training", example, Message("To join them, score with ", joined(" ", as_options(patterns))))
    return replace(plan, problems=(*plan.problems, note))
