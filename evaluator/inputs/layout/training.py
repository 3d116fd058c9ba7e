"""Folders such as seed_0 and epoch_10, which are read as separate methods: the patterns that would join them."""

import re
from dataclasses import replace
from pathlib import Path

from evaluator.advice import Message, joined
from evaluator.errors import InputError
from evaluator.inputs.files.roots import ANYWHERE, Roots
from evaluator.inputs.layout.file_sets import FileSet, Layout
from evaluator.inputs.layout.pairing import Plan
from evaluator.inputs.layout.recipe import Recipe, make_plan
from evaluator.inputs.layout.sources import Source, as_options
from evaluator.inputs.problems import Problem

_WORDS = {"seed": "seed|run|trial|fold", "step": "epoch|ep|step|iteration|iter|checkpoints?|ckpt"}
_NUMBERED = {
    field: re.compile(rf"(?<![a-z])((?:{words})[-_=/ ]?)\d+(?![\da-z])", re.IGNORECASE)
    for field, words in _WORDS.items()
}
_SEPARATORS = "/_-. "


def _recipe_name(method: str) -> str:
    """Return Ours for Ours/seed_0/epoch_10."""
    for numbered in _NUMBERED.values():
        method = re.sub(f"[{re.escape(_SEPARATORS)}]*{numbered.pattern}", "", method, flags=re.IGNORECASE)
    return "" if method.isdigit() else method.strip(_SEPARATORS)


def _with_fields(file_set: FileSet) -> FileSet:
    """The folders around the given sources stay as they are, whatever they are called."""
    if file_set.role != "prediction":
        return file_set
    around = Path(file_set.source).parent.as_posix()
    fixed = around if file_set.pattern.startswith(around) else ""
    path = file_set.pattern.removeprefix(fixed)
    for field, numbered in _NUMBERED.items():
        path = numbered.sub(rf"\1{{{field}}}", path)
    return replace(file_set, method=_recipe_name(file_set.method), pattern=fixed + path, origin=None)


def _pairs(plan: Plan) -> set[tuple[object, ...]]:
    return {
        (dataset.name, mask.identity, file.identity)
        for dataset in plan.datasets
        for files in dataset.predictions.values()
        for mask, file in zip(dataset.masks, files, strict=True)
        if mask and file
    }


def joining_patterns(recipe: Recipe, layout: Layout, plan: Plan, roots: Roots = ANYWHERE) -> tuple[Source, ...]:
    """Return patterns that score the same pairs as fewer methods, with seeds and steps; none if nothing would join."""
    if len(set(map(_recipe_name, plan.methods))) == len(plan.methods):
        return ()
    patterns = Layout(tuple(map(_with_fields, layout.sets))).patterns
    try:
        tried = make_plan(Recipe(patterns, encoding=recipe.encoding, region=recipe.region), roots)
    except InputError:
        return ()
    return patterns if len(tried.methods) < len(plan.methods) and _pairs(tried) == _pairs(plan) else ()


def with_joining_note(recipe: Recipe, layout: Layout, plan: Plan, roots: Roots = ANYWHERE) -> Plan:
    if not (patterns := joining_patterns(recipe, layout, plan, roots)):
        return plan
    example = next(method for method in plan.methods if _recipe_name(method) != method)
    note = Problem("training", example, Message("To join them, score with ", joined(" ", as_options(patterns))))
    return replace(plan, problems=(*plan.problems, note))
