"""The public functions: evaluate, load_run and the Run that they return."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from evaluator import workspace
from evaluator.analysis import paired, published
from evaluator.engine import cluster
from evaluator.engine.progress import Monitor
from evaluator.engine.requests import PathLike, Paths, make_recipe
from evaluator.engine.scoring import Resources, Scoring
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from evaluator.inputs.problems import Problem
from evaluator.inputs.settings import Resize
from evaluator.metrics.registry import parse_keys
from evaluator.reports.export import export_file
from evaluator.reports.options import ExportOptions
from evaluator.results.attributes import read_attributes
from evaluator.results.results import Results
from evaluator.storage.manifest import to_plain
from evaluator.storage.notes import Notes
from evaluator.storage.opening import find_run
from evaluator.storage.presets import find_preset
from evaluator.storage.stored import StoredRun

Keys = str | Iterable[str] | None
Names = str | Sequence[str] | None


def _listed(names: Names) -> Sequence[str] | None:
    return [names] if isinstance(names, str) else names


class Run:
    """A scored run, from `evaluate` or `load_run`.

    Its methods take the view options as keywords: `beta2`, `threshold`, `missing`, `empty`,
    `average`, `trim` and `subset`, or a `preset` that gives them. None of them rereads an image.
    `dataset` and `method` choose one or several.
    """

    def __init__(self, stored: StoredRun) -> None:
        self._stored = stored

    def __repr__(self) -> str:
        return f"<Run {self.id}: {len(self.methods)} methods on {', '.join(self.datasets)}>"

    @property
    def id(self) -> str:
        return self._stored.id

    @property
    def methods(self) -> tuple[str, ...]:
        return self._stored.methods

    @property
    def datasets(self) -> tuple[str, ...]:
        return self._stored.datasets

    @property
    def settings(self) -> dict[str, Any]:
        return dict(to_plain(self._stored.settings))

    @property
    def problems(self) -> list[Problem]:
        return list(self._stored.problems)

    def _results(self, preset: str | None = None, dataset: Names = None, method: Names = None, **view: Any) -> Results:
        return Results(
            self._stored, self._stored.preset(preset).view.changed(**view), _listed(dataset), _listed(method)
        )

    def _keys(self, metrics: Keys, options: Mapping[str, Any]) -> tuple[str, ...]:
        preset = options.get("preset")
        return parse_keys(metrics or ()) or (find_preset(preset).columns if preset else ())

    def summary(self, *, metrics: Keys = None, **options: Any) -> pd.DataFrame:
        """A row per dataset and method: dataset, method, n, n_expected, then the metric keys."""
        return self._results(**options).summary(self._keys(metrics, options))

    def per_image(self, *, metrics: Keys = None, **options: Any) -> pd.DataFrame:
        """A row per image: dataset, method, image, then the keys. Each column averages to its summary value."""
        return self._results(**options).per_image(self._keys(metrics, options))

    def curves(self, **options: Any) -> pd.DataFrame:
        """A row per threshold, 0 up to 255: dataset, method, threshold, precision, recall, f, ..."""
        return self._results(**options).curves()

    def compare(self, a: str, b: str, metric: str = "s", **options: Any) -> pd.DataFrame:
        """A row per dataset: the paired difference A − B, its 95% interval, Wilcoxon's p and a verdict."""
        return paired.compare(self._results(**options), a, b, metric)

    def explain(self, method: str, dataset: str, metric: str, value: str | float, **options: Any) -> pd.DataFrame:
        """Every variant of a metric, nearest to a published value first. As text, the value keeps its zeros."""
        return published.explain(self._results(**options), dataset, method, metric, str(value)).variants

    def add_attributes(self, path: PathLike) -> str:
        """Store attributes from a CSV or a list of names, to slice by. Returns what was read."""
        file = workspace.absolute(path)
        try:
            data = read_bytes(FileRef(file.name, str(file)))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        found = read_attributes(self._stored, data, file.name)
        self._stored.add_attributes(found.attributes)
        return found.report

    def export(self, out: PathLike, *, metrics: Keys = None, **options: Any) -> None:
        """Write a file whose format follows its extension. It takes the options of `maskboard export`."""
        own = {field.name: options.pop(field.name) for field in fields(ExportOptions) if field.name in options}
        keys = self._keys(metrics, options) or self._stored.preset().columns
        export_file(self._results(**options), Path(out), ExportOptions(keys, **own))


def evaluate(
    *sources: Paths,
    gt: Paths = None,
    preds: Mapping[str, Paths] | Paths = None,
    images: Paths = None,
    dataset_json: PathLike | None = None,
    method_json: Paths = None,
    preset: str | None = None,
    metrics: Keys = None,
    stretch: bool | None = None,
    resize: Resize = "bilinear",
    mask_threshold: int | None = None,
    object_labels: str | int | Iterable[int] = (),
    void_value: int | None = None,
    logits: bool = False,
    nsd_tolerance: float = 2.0,
    name: str = "",
    workers: int | None = None,
    cache: bool = True,
    client: Any = None,
    scheduler: str | None = None,
) -> Run:
    """Score folders or archives of predictions against masks, and store the run.

    The layout of `sources` is detected; `gt`, `preds` and `images` spell it out instead. Bad files
    are left out and listed in `Run.problems`. If nothing can be scored, a `MaskboardError` says why.
    """
    chosen = find_preset(preset) if preset else None
    recipe = make_recipe(
        sources, gt=gt, preds=preds, images=images, dataset_json=dataset_json, method_json=method_json,
        preset=chosen, metrics=metrics or (), stretch=stretch, resize=resize,
        mask_threshold=mask_threshold, object_labels=object_labels, void_value=void_value, logits=logits,
        nsd_tolerance=nsd_tolerance,
    )  # fmt: skip
    with cluster.connect(scheduler) if scheduler else nullcontext(client) as connected:
        resources = Resources(workers, cache, connected)
        return Run(Scoring.new(recipe, Notes(name, preset=chosen)).run(resources, Monitor()))


def load_run(id_or_path: PathLike) -> Run:
    """Open a run by its id, as "latest", from its folder, or from a shared `.maskboard` file."""
    return Run(find_run(id_or_path))
