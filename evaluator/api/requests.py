"""From the inputs and settings that users give, as keywords, flags or controls, to a recipe."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from evaluator import workspace
from evaluator.inputs.layout.recipe import Recipe, Source
from evaluator.inputs.text import check_encoding
from evaluator.metrics.registry import extra_keys, parse_keys
from evaluator.options import Settings
from evaluator.storage.presets import Preset

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike] | None
Keys = str | Iterable[str] | None


def _absolute(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    return [str(workspace.absolute(path)) for path in several]


def make_recipe(
    sources: Iterable[Paths] = (),
    *,
    gt: Paths = None,
    preds: Mapping[str, Paths] | Paths = None,
    images: Paths = None,
    dataset_json: PathLike | None = None,
    method_json: Paths = None,
    encoding: str | None = None,
    preset: Preset | None = None,
    metrics: Keys = None,
    **settings: Any,
) -> Recipe:
    """The keywords are those of `evaluate`. In `preds`, the name "" asks for the method's name to be detected."""
    unsorted = [path for source in sources for path in _absolute(source)]
    method_jsons = _absolute(method_json)
    # PySODEvalToolkit takes several configs after one flag, so that all but the first arrive as sources.
    if method_jsons and all(path.lower().endswith(".json") for path in unsorted):
        method_jsons += unsorted
        unsorted = []

    by_method = preds if isinstance(preds, Mapping) else {"": preds}
    all_sources = [
        *map(Source, unsorted),
        *(Source(path, "mask") for path in _absolute(gt)),
        *(Source(path, "prediction", str(name)) for name, paths in by_method.items() for path in _absolute(paths)),
        *(Source(path, "photo") for path in _absolute(images)),
    ]
    preset = preset or Preset(columns=())
    return Recipe(
        tuple(all_sources),
        "".join(_absolute(dataset_json)),
        tuple(method_jsons),
        settings=Settings().changed(stretch=preset.stretch).changed(**settings),
        metrics=extra_keys([*preset.columns, *parse_keys(metrics or ())]),
        encoding=check_encoding(encoding) if encoding else None,
    )
