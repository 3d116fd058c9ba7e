"""The commands that make runs: evaluate, check, resume and combine."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from evaluator import api
from evaluator.cli import flags
from evaluator.cli.terminal import ProgressBar, print_board, print_outline, print_problems, print_table, say
from evaluator.errors import InputError
from evaluator.inputs.problems import ProblemGroup, group_problems
from evaluator.options import Settings, View
from evaluator.reports.options import ExportOptions

if TYPE_CHECKING:
    from evaluator.inputs.layout.file_sets import Layout
    from evaluator.inputs.layout.pairing import Plan
    from evaluator.inputs.layout.recipe import Recipe
    from evaluator.results.results import Results

_EXTENSIONS = {"json": "json", "csv": "csv", "markdown": "md", "latex": "tex"}


@contextmanager
def _scoring() -> Iterator[ProgressBar]:
    bar = ProgressBar()
    try:
        with bar:
            yield bar
    except KeyboardInterrupt:
        say(f"Stopped. `maskboard resume {bar.run_id or 'latest'}` goes on from here.")
        raise typer.Exit(130) from None


def _report(run: "api.OpenRun", results: "Results") -> None:
    print_outline(run.outline)
    print_problems(results.viewed.problem_groups)
    origin = "the cache or earlier runs" if run.stored.manifest.kept else "the cache"
    say(f"Run {run.id}: {run.pairs:,} pairs, {run.reused_pairs:,} of them from {origin}.")


def _print_summary(results: "Results", keys: tuple[str, ...]) -> None:
    from evaluator.analysis.leaderboard import build_leaderboard
    from evaluator.analysis.paper import with_usual_average

    print_board(with_usual_average(build_leaderboard(results, keys), results))


def _exit_if_strict(strict: bool, groups: Iterable[ProblemGroup]) -> None:
    if strict and any(group.fails_strict for group in groups):
        raise typer.Exit(1)


@flags.of_options(Settings, View)
def evaluate(
    sources: flags.Sources = None,
    gt: flags.Gt = None,
    pred: flags.Pred = None,
    images: flags.Images = None,
    region: flags.Region = None,
    dataset_json: flags.DatasetJson = None,
    method_json: flags.MethodJson = None,
    encoding: flags.Encoding = None,
    preset: flags.Preset = None,
    metrics: flags.Metrics = "",
    output_format: Annotated[
        Literal["table", "json", "csv", "markdown", "latex"] | None,
        typer.Option("--format", help="[default: table, or by the extension of --out]"),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results to a file.")] = None,
    name: Annotated[str, typer.Option(help="The run's name.")] = "",
    attributes: flags.Attributes = None,
    sheet: flags.Sheet = None,
    add_to: Annotated[
        str | None, typer.Option(metavar="RUN", help="Add methods to this run, or with no files --metrics.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="With --add-to: a method whose detected name is taken replaces that one.")
    ] = False,
    workers: flags.Workers = None,
    cache: Annotated[bool, typer.Option(help="Reuse and keep the records of scored pairs.")] = True,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Score on a Dask cluster.")] = None,
    strict: flags.Strict = False,
    **options: Any,
) -> None:
    """Score predictions against masks, store the run and print its summary."""
    # The format is checked before the slow part.
    extension = api.extension_of(out) if out and not output_format else _EXTENSIONS.get(output_format or "")
    with _scoring() as bar:
        scored = api.evaluate(
            sources,
            gt=gt,
            preds=pred,
            images=images,
            region=region,
            dataset_json=dataset_json,
            method_json=method_json,
            attributes=attributes,
            sheet=sheet,
            add_to=add_to,
            replace=replace,
            encoding=encoding,
            preset=preset,
            metrics=metrics,
            name=name,
            workers=workers,
            cache=cache,
            scheduler=scheduler,
            progress=bar.show,
            **options,
        )
    run = api.open_run(scored.id)
    results = run.results(**View.among(options))
    _report(run, results)
    if not results.has_images:
        raise InputError(f"No image is left in this view: {'; '.join(results.view.differences())}.")
    asked_for = [*run.columns(None, preset), *run.columns(metrics, None)]
    keys = tuple(dict.fromkeys(asked_for)) or run.opening_preset().columns
    if out:
        for warning in run.export_file(results, keys, out, ExportOptions(), extension or "md"):
            say(f"warning: {warning}")
    elif extension:
        sys.stdout.write(run.export_bytes(results, keys, extension, ExportOptions()).decode("utf-8-sig"))
    else:
        _print_summary(results, keys)
    _exit_if_strict(strict, results.viewed.problem_groups)


def _print_layout(recipe: "Recipe", layout: "Layout") -> "Plan":
    from evaluator.inputs.layout.recipe import plan_of
    from evaluator.inputs.layout.sources import as_flags
    from evaluator.inputs.layout.training import with_joining_note

    rows = [
        [files.role, files.dataset, files.submission.name, files.where, f"{len(files.files):,}"]
        for files in layout.sets
    ]
    print_table(["Role", "Dataset", "Method", "Files", "Count"], rows, names=4)
    plan = with_joining_note(recipe, layout, plan_of(recipe, layout))
    if patterns := as_flags(layout.patterns):
        say("\nAs patterns, to copy and edit:\n  " + " \\\n  ".join(patterns), to_stdout=True)
    else:
        say("\nThese folders are not named regularly enough for patterns.", to_stdout=True)
    return plan


@flags.of_options(Settings)
def check(
    sources: flags.Sources = None,
    gt: flags.Gt = None,
    pred: flags.Pred = None,
    images: flags.Images = None,
    region: flags.Region = None,
    dataset_json: flags.DatasetJson = None,
    method_json: flags.MethodJson = None,
    encoding: flags.Encoding = None,
    preset: flags.Preset = None,
    average: Annotated[Literal["images", "groups"] | None, typer.Option(help="With groups, clips are joined.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Name every file, not three of each cause.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write all problems to a CSV file.")] = None,
    strict: flags.Strict = False,
    **settings: Any,
) -> None:
    """Show the layout and its problems, without scoring."""
    from evaluator.storage.presets import find_preset
    from evaluator.storage.tidying import leaving_no_copies

    chosen = find_preset(preset) if preset else None
    recipe = api.make_recipe(
        [sources],
        gt=gt,
        preds=pred,
        images=images,
        region=region,
        dataset_json=dataset_json,
        method_json=method_json,
        encoding=encoding,
        preset=chosen,
        view=(chosen.view if chosen else View()).changed(average=average),
        **settings,
    )
    with leaving_no_copies():
        layout = api.find_layout(recipe)
        plan = _print_layout(recipe, layout)
        if layout.question:
            raise layout.question.as_error()
        if out:
            api.check_not_planned(out, recipe, plan)
        as_read, why, _ = api.recognise(plan, recipe)
        if why:
            say(f"\nTask: {as_read.task}, since {why}.", to_stdout=True)
        with ProgressBar() as bar:
            checked = api.check(plan, as_read, progress=bar.show)
    groups = group_problems(checked.problems)
    say(f"\n{plan.headline}." if groups else f"\n{plan.headline}. No problems.", to_stdout=True)
    print_problems(groups, to_stdout=True, in_full=everything)  # Here they are the result.
    if out:
        api.write_problems(checked.problems, out)
    elif not everything and any(len(group.problems) > len(group.examples) for group in groups):
        say("--all names every file, and --out writes them to a CSV file.", to_stdout=True)
    if not checked.can_score:
        raise InputError("Nothing can be scored.")
    _exit_if_strict(strict, groups)


def resume(
    run: Annotated[str, typer.Argument(help='The id of a stopped run, or "latest".')], workers: flags.Workers = None
) -> None:
    """Finish a run that was cancelled or interrupted."""
    with _scoring() as bar:
        finished = api.resume(run, workers, bar.show)
    _report(finished, finished.results())
    _print_summary(finished.results(), finished.opening_preset().columns)


def combine(
    runs: Annotated[list[str], typer.Argument(metavar="RUN RUN...", help="Ids, folders or shared files.")],
    name: Annotated[str, typer.Option(help="The new run's name.")] = "",
) -> None:
    """Store runs with the same masks and settings as one, from their records alone."""
    combined = api.open_run(api.combine(*runs, name=name).id)
    _report(combined, combined.results())
    _print_summary(combined.results(), combined.opening_preset().columns)
