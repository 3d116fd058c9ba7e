"""The commands that report on a stored run: compare, explain and export."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from evaluator import api
from evaluator.advice import worded
from evaluator.cli import flags
from evaluator.cli.terminal import print_table, say
from evaluator.errors import InputError
from evaluator.inputs.names import split_renames
from evaluator.options import View
from evaluator.reports.options import ExportOptions


def _open(name: str, attributes: Path | None, encoding: str | None) -> "api.OpenRun":
    run = api.open_run(name)
    if attributes:
        say(api.Run(run).add_attributes(attributes, encoding=encoding))
    return run


@flags.of_options(View)
def compare(
    run: flags.RunName,
    a: Annotated[str, Argument(metavar="A", help="A method.")],
    b: Annotated[str, Argument(metavar="B", help="The method to compare it with.")],
    dataset: flags.Datasets = None,
    metric: Annotated[str, Option(metavar="KEY", help="The metric. [default: the run's first column]")] = "",
    output_format: flags.TableOrJson = "table",
    preset: flags.Preset = None,
    attributes: flags.Attributes = None,
    encoding: flags.Encoding = None,
    **view: Any,
) -> None:
    """Test whether A is really better than B."""
    from evaluator.analysis import paired
    from evaluator.reports.models.comparison import comparison_table
    from evaluator.reports.tables.json import strict_json
    from evaluator.results.caveats import guesses_of

    opened = _open(run, attributes, encoding)
    results = opened.results(preset, dataset, **view)
    metric = metric or opened.first_key(preset)
    comparison = paired.compare(results, a, b, metric)
    if output_format == "table":
        table = comparison_table(comparison, results.metric(metric)).drop(columns="Verdict")
        print_table(list(table.columns), table.to_numpy().tolist())
        for row in comparison.itertuples():
            say(f"{row.dataset}: {row.verdict}", to_stdout=True)
    else:
        sys.stdout.write(strict_json(comparison.to_dict("records")))
    notes = [
        *paired.caveats(results.only(methods=[a, b]), metric),
        *(f"View: {option}." for option in results.view.differences()),
    ]
    notes += [f"guess: {worded(guess.text)}" for guess in guesses_of(results.only(methods=[a, b]))]
    for note in notes:
        say(note, to_stdout=output_format == "table")


@flags.of_options(View)
def explain(
    run: flags.RunName,
    method: Annotated[str, Argument(help="The method.")],
    value: Annotated[str, Argument(help="The number as the paper prints it.")],
    metric: flags.Metric = "f_max",
    dataset: Annotated[str | None, Option(metavar="NAME", help="Needed if the run has several.")] = None,
    output_format: flags.TableOrJson = "table",
    preset: flags.Preset = None,
    **view: Any,
) -> None:
    """Find the variant of a metric that gives a published number."""
    from evaluator.analysis import published
    from evaluator.reports.tables.json import strict_json

    results = api.open_run(run).results(preset, dataset, **view)
    if len(results.datasets) > 1:
        raise InputError(f"Choose one of {', '.join(results.datasets)} with --dataset.")
    explanation = published.explain(results, results.datasets[0], method, metric, value)
    if output_format == "json":
        sys.stdout.write(strict_json(explanation.variants.to_dict("records")))
    else:
        rows = [
            [row.key, row.options, f"{row.value:.4f}", f"{row.gap:+.4f}", "yes" if row.matches else ""]
            for row in explanation.variants.itertuples()
        ]
        print_table(["Key", "Options", "Value", "Gap", "Matches"], rows, names=2)
    say(explanation.conclusion, to_stdout=output_format == "table")


@flags.of_options(ExportOptions, View)
def export(
    run: flags.RunName,
    out: Annotated[
        Path,
        Option(metavar="FILE", help=".tex, .md, .csv, .json, .xlsx, .pdf, .svg, .png, .html, .npy or .maskboard"),
    ],
    preset: flags.Preset = None,
    metrics: flags.Metrics = "",
    dataset: flags.Datasets = None,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only these methods, in this order; repeatable.")
    ] = None,
    rename: Annotated[list[str] | None, Option(metavar="METHOD=NAME", help="A display name; repeatable.")] = None,
    ours: Annotated[str | None, Option(metavar="METHOD", help="The method to highlight.")] = None,
    sheet: flags.Sheet = None,
    attributes: flags.Attributes = None,
    encoding: flags.Encoding = None,
    **options: Any,
) -> None:
    """Write a table, a figure, a report or a shared run; the format follows the extension."""
    opened = _open(run, attributes, encoding)
    loaded = api.Run(opened)
    if sheet:
        say(loaded.add_sheet(sheet, encoding=encoding))
    names = split_renames(rename, list(opened.described().listed))
    warnings = loaded.export(
        out, metrics=metrics, preset=preset, dataset=dataset, method=method, names=names, ours=ours, **options
    )
    for warning in warnings:
        say(f"warning: {warning}", "yellow")
    say(f"Wrote {out}.")
