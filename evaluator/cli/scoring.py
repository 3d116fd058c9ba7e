"""The commands that read images: evaluate, check and resume."""

import gc
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evaluator import workspace
from evaluator.cli import flags
from evaluator.cli.terminal import print_board, print_problems, print_table, progress_bar, say
from evaluator.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from evaluator.engine.scoring import Resources, Scoring
    from evaluator.inputs.problems import ProblemGroup
    from evaluator.storage.stored import StoredRun

_EXTENSIONS = {"json": "json", "csv": "csv", "markdown": "md", "latex": "tex"}


def _named_paths(preds: list[str] | None) -> dict[str, list[str]]:
    """NAME=PATH, where both may contain "=": the first split that leaves an existing path is meant."""
    named: dict[str, list[str]] = {}
    for text in preds or []:
        splits = [
            ("", text),
            *((text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == "="),
        ]
        existing = (split for split in splits if split[1] and workspace.absolute(split[1]).exists())
        name, path = next(existing, splits[min(1, len(splits) - 1)])
        if not path:
            raise InputError(f"--pred {text} names no path.")
        named.setdefault(name, []).append(path)
    return named


def _score(scoring: "Scoring", resources: "Resources") -> "StoredRun":
    gc.freeze()  # The collector would keep going over the libraries' objects, with every worker waiting.
    try:
        with progress_bar() as monitor:
            run = scoring.run(resources, monitor)
    except KeyboardInterrupt:
        say(f"Stopped. `maskboard resume {scoring.id}` goes on from here.")
        raise typer.Exit(130) from None
    print_problems(run.problem_groups)
    say(f"Run {run.id}: {run.manifest.pairs:,} pairs, {run.manifest.reused:,} of them from the cache.")
    return run


def _exit_if_strict(strict: bool, groups: "Iterable[ProblemGroup]") -> None:
    if strict and any(group.about.severity == "error" for group in groups):
        raise typer.Exit(1)


def evaluate(
    sources: flags.Sources = None,
    gt: flags.Gt = None,
    pred: flags.Pred = None,
    images: flags.Images = None,
    dataset_json: flags.DatasetJson = None,
    method_json: flags.MethodJson = None,
    preset: flags.Preset = None,
    metrics: flags.Metrics = "",
    output_format: Annotated[
        Literal["table", "json", "csv", "markdown", "latex"] | None,
        typer.Option("--format", help="[default: table, or by the extension of --out]"),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results to a file.")] = None,
    name: Annotated[str, typer.Option(help="The run's name.")] = "",
    stretch: flags.Stretch = None,
    resize: flags.Resize = "bilinear",
    mask_threshold: flags.MaskThreshold = None,
    object_labels: flags.ObjectLabels = "",
    void_value: flags.VoidValue = None,
    logits: flags.Logits = False,
    nsd_tolerance: flags.NsdTolerance = 2.0,
    beta2: flags.Beta2 = None,
    threshold: flags.Threshold = None,
    missing: flags.Missing = None,
    empty: flags.Empty = None,
    average: flags.Average = None,
    trim: flags.Trim = None,
    subset: flags.Subset = None,
    attributes: flags.Attributes = None,
    workers: flags.Workers = None,
    cache: Annotated[bool, typer.Option(help="Reuse and keep the records of scored pairs.")] = True,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Score on a Dask cluster.")] = None,
    strict: flags.Strict = False,
) -> None:
    """Score predictions against masks, store the run and print its summary."""
    from evaluator.analysis.leaderboard import Leaderboard
    from evaluator.api import Run
    from evaluator.engine import cluster
    from evaluator.engine.requests import make_recipe
    from evaluator.engine.scoring import Resources, Scoring
    from evaluator.metrics.registry import parse_keys
    from evaluator.reports.export import export_bytes, export_file, extension_of
    from evaluator.reports.options import ExportOptions
    from evaluator.results.results import Results
    from evaluator.storage.notes import Notes
    from evaluator.storage.presets import find_preset
    from evaluator.storage.view import View

    # Options are checked before the slow part.
    chosen, keys = find_preset(preset) if preset else None, parse_keys(metrics)
    view = (chosen.view if chosen else View()).changed(
        beta2=beta2,
        threshold=threshold,
        missing=missing,
        empty=empty,
        average=average,
        trim=trim,
        subset=subset or None,
    )
    extension = _EXTENSIONS.get(output_format or "", "") or (extension_of(out) if out and not output_format else "")
    if dataset_json and method_json and all(path.suffix == ".json" for path in sources or []):
        method_json, sources = (
            [*method_json, *(sources or [])],
            [],
        )  # The toolkit takes several after one flag.
    recipe = make_recipe(
        [sources], gt=gt, preds=_named_paths(pred), images=images, dataset_json=dataset_json, method_json=method_json,
        preset=chosen, metrics=keys, stretch=stretch, resize=resize, mask_threshold=mask_threshold,
        object_labels=object_labels, void_value=void_value, logits=logits, nsd_tolerance=nsd_tolerance,
    )  # fmt: skip
    with cluster.connect(scheduler) if scheduler else nullcontext() as client:
        run = _score(Scoring.new(recipe, Notes(name, preset=chosen)), Resources(workers, cache, client))
    if attributes:
        say(Run(run).add_attributes(attributes))
    results = Results(run, view)
    options = ExportOptions(tuple(dict.fromkeys([*(chosen.columns if chosen else ()), *keys])) or run.preset().columns)
    if not any(len(results.rows(*cell)) for cell in results.cells):
        raise InputError(f"No image is left in this view: {'; '.join(view.differences())}.")
    if out:
        export_file(results, out, options, extension or "md")
    elif extension:
        sys.stdout.write(export_bytes(results, extension, options).decode("utf-8-sig"))
    else:
        print_board(Leaderboard(results, options.keys))
    _exit_if_strict(strict, run.problem_groups)


def check(
    sources: flags.Sources = None,
    gt: flags.Gt = None,
    pred: flags.Pred = None,
    images: flags.Images = None,
    dataset_json: flags.DatasetJson = None,
    method_json: flags.MethodJson = None,
    resize: flags.Resize = "bilinear",
    mask_threshold: flags.MaskThreshold = None,
    object_labels: flags.ObjectLabels = "",
    void_value: flags.VoidValue = None,
    logits: flags.Logits = False,
    strict: flags.Strict = False,
) -> None:
    """Show the detected layout and its problems, without scoring."""
    from evaluator.engine.checking import check_files
    from evaluator.engine.requests import make_recipe
    from evaluator.inputs.layout.pairing import pair_files
    from evaluator.inputs.layout.recipe import find_layout
    from evaluator.inputs.problems import group_problems

    recipe = make_recipe(
        [sources], gt=gt, preds=_named_paths(pred), images=images, dataset_json=dataset_json, method_json=method_json,
        resize=resize, mask_threshold=mask_threshold, object_labels=object_labels, void_value=void_value, logits=logits,
    )  # fmt: skip
    layout = find_layout(recipe)
    rows = [[found.role, found.dataset, found.method, found.where, f"{found.count:,}"] for found in layout.sets]
    print_table(["Role", "Dataset", "Method", "Files", "Count"], rows, names=4)
    plan = pair_files(layout)
    with progress_bar() as monitor:
        checked = check_files(plan, recipe.settings, monitor=monitor)
    groups = group_problems(checked.problems)
    say(f"\n{plan.headline}.{'' if groups else ' No problems.'}", to_stdout=True)
    print_problems(groups, to_stdout=True)  # Here they are the result.
    if not checked.can_score:
        raise InputError("Nothing can be scored.")
    _exit_if_strict(strict, groups)


def resume(run: Annotated[str, typer.Argument(help="The id of a stopped run.")], workers: flags.Workers = None) -> None:
    """Finish a run that was cancelled or interrupted."""
    from evaluator.analysis.leaderboard import Leaderboard
    from evaluator.engine.scoring import Resources, Scoring
    from evaluator.results.results import Results

    finished = _score(Scoring.resume(run), Resources(workers))
    preset = finished.preset()
    print_board(Leaderboard(Results(finished, preset.view), preset.columns))
