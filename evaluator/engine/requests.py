"""From the options that users give, as flags or keywords, to a recipe."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from evaluator import workspace
from evaluator.inputs.layout.recipe import Recipe, Source
from evaluator.inputs.settings import Settings, parse_numbers
from evaluator.metrics.registry import STANDARD_KEYS, parse_keys
from evaluator.storage.presets import Preset

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike] | None


def _absolute(paths: Paths) -> list[str]:
    many = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    return [str(workspace.absolute(path)) for path in many]


def extra_keys(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(key for key in parse_keys(keys) if key not in STANDARD_KEYS)


def make_recipe(
    sources: Iterable[Paths] = (),
    *,
    gt: Paths = None,
    preds: Mapping[str, Paths] | Paths = None,
    images: Paths = None,
    dataset_json: PathLike | None = None,
    method_json: Paths = None,
    preset: Preset | None = None,
    metrics: str | Iterable[str] = (),
    stretch: bool | None = None,
    object_labels: str | int | Iterable[int] = (),
    **settings: Any,
) -> Recipe:
    """In `preds`, the name "" asks for the method's name to be detected."""
    named = preds if isinstance(preds, Mapping) else {"": preds}
    found = [Source(path) for source in sources for path in _absolute(source)]
    found += [Source(path, "mask") for path in _absolute(gt)]
    found += [Source(path, "prediction", str(name)) for name, paths in named.items() for path in _absolute(paths)]
    found += [Source(path, "photo") for path in _absolute(images)]
    if stretch is None:
        stretch = not preset or preset.stretch is not False
    labels = (
        str(object_labels)
        if isinstance(object_labels, str) or not isinstance(object_labels, Iterable)
        else ",".join(map(str, object_labels))
    )
    return Recipe(
        tuple(found),
        "".join(_absolute(dataset_json)),
        tuple(_absolute(method_json)),
        settings=Settings(bool(stretch), object_labels=parse_numbers(labels, "Object labels"), **settings),
        metrics=extra_keys([*(preset.columns if preset else ()), *parse_keys(metrics)]),
    )
