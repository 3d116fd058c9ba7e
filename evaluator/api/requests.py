"""From the inputs and settings that users give, as keywords, flags or controls, to a recipe."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs.files.listing import existing_start
from evaluator.inputs.layout.patterns import is_pattern
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.sheets.classes import read_classes
from evaluator.inputs.text import check_encoding, read_small_file
from evaluator.options import AUTO, LabelClass, View
from evaluator.tasks.classes.known_tables import KNOWN_TABLES
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import check_settings, extra_keys, fitting_tasks, parse_keys, task_of

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike] | None
Keys = str | Iterable[str] | None


def _absolute(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    return [str(workspace.absolute(path)) for path in several]


def _reach(path: str) -> int:
    """How many of a path's names, as typed, exist; all of them count as infinitely many."""
    _, lacking = existing_start(workspace.absolute(path))
    return len(Path(path).parts) - len(lacking) if lacking else sys.maxsize


def _name_and_path(given: PathLike) -> tuple[str, str]:
    """Of NAME=PATH, where both may contain "=": the split that leaves the most of an existing path is meant."""
    text = os.fspath(given)
    signs = [at for at, character in enumerate(text) if character == "="] if isinstance(given, str) else []
    named = [(text[:at], text[at + 1 :]) for at in signs]
    splits = [*named, ("", text)] if _reach(text) <= 0 else [("", text), *named]
    name, path = max(splits, key=lambda split: _reach(split[1]) if split[1] else 0)
    if not path:
        raise InputError(f"{text} names no path.")
    return name, str(workspace.absolute(path))


def _named_paths(given: Mapping[str, Paths] | Paths) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [(str(name), path) for name, paths in given.items() for path in _absolute(paths)]
    return list(map(_name_and_path, [given] if isinstance(given, str | os.PathLike) else given or []))


def without_restated(sources: list[Source], has_base: bool) -> list[Source]:
    """Patterns of both masks and predictions take the place of the folders and archives that they lie in.

    So the answer to a question about the layout can be added to the call that raised it.
    """
    patterns = [source for source in sources if source.role and is_pattern(source.path)]
    roles = {source.role for source in patterns}
    if "prediction" not in roles or not ("mask" in roles or has_base):
        return sources

    def is_restated(source: Source) -> bool:
        inside = (pattern for pattern in patterns if Path(pattern.path).is_relative_to(source.path))
        return source not in patterns and any(
            source.role in (None, pattern.role) and pattern.name.startswith(source.name) for pattern in inside
        )

    return [source for source in sources if not is_restated(source)]


def read_class_table(file: PathLike, encoding: str | None) -> tuple[LabelClass, ...]:
    path = workspace.absolute(file)
    return read_classes(read_small_file(path), path.name, encoding)


def make_recipe(
    sources: Iterable[Paths] = (),
    *,
    gt: Mapping[str, Paths] | Paths = None,
    preds: Mapping[str, Paths] | Paths = None,
    images: Paths = None,
    region: PathLike | None = None,
    dataset_json: PathLike | None = None,
    method_json: Paths = None,
    encoding: str | None = None,
    preset: Preset | None = None,
    metrics: Keys = None,
    view: View | None = None,
    base: Recipe | None = None,
    replaces: bool = False,
    **settings: Any,
) -> Recipe:
    """The keywords are those of `evaluate`. As a name in `gt` or `preds`, "" asks for it to be detected.

    `base` is the recipe without sources that a run gives for adding to it.
    """
    unsorted = [path for source in sources for path in _absolute(source)]
    method_jsons = _absolute(method_json)
    # PySODEvalToolkit takes several configs after one flag, so that all but the first arrive as sources.
    if method_jsons and all(path.lower().endswith(".json") for path in unsorted):
        method_jsons += unsorted
        unsorted = []

    all_sources = [
        *map(Source, unsorted),
        *(Source(path, "mask", dataset=name) for name, path in _named_paths(gt)),
        *(Source(path, "prediction", name) for name, path in _named_paths(preds)),
        *(Source(path, "photo", name) for name, path in _named_paths(images)),
    ]
    all_sources = without_restated(all_sources, base is not None)
    preset = preset or Preset(columns=())
    base = base or Recipe()
    encoding = check_encoding(encoding) if encoding else None
    class_file = base.class_file
    table = settings.get("classes")
    if isinstance(table, str) and table.lower() in KNOWN_TABLES:
        settings["classes"] = KNOWN_TABLES[table.lower()]
    elif isinstance(table, str | os.PathLike):
        class_file = str(workspace.absolute(table))
        settings["classes"] = read_class_table(table, encoding)
    given = {name: value for name, value in settings.items() if value is not None and (name, value) != ("task", AUTO)}
    if given.get("stretch"):
        given["stretch_floats"] = True
    chosen = base.settings.changed(**{"as_is": False, "invert": ()} | preset.settings | given)
    view = view or preset.view
    keys = [*base.metrics, *preset.columns, *parse_keys(metrics or ())]
    is_stated = bool(base.base) or "task" in preset.settings | given
    possible = () if is_stated else fitting_tasks([chosen, view], keys)
    chosen = chosen.changed(task=possible[0] if possible else None)
    check_settings(chosen)
    task = task_of(chosen)
    return Recipe(
        tuple(all_sources),
        "".join(_absolute(dataset_json)),
        tuple(method_jsons),
        settings=chosen,
        metrics=extra_keys(keys, task),
        encoding=encoding,
        joins_clips=view.average == "groups" or chosen.stack or task.has("tracks") or base.joins_clips,
        region="".join(_absolute(region)) or base.region,
        base=base.base,
        replaces=replaces,
        possible_tasks=possible,
        may_ask=True,
        class_file=class_file,
    )
