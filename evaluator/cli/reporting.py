"""The commands that report on a stored run: compare, explain and export."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from evaluator.cli import flags
from evaluator.cli.terminal import print_table, say
from evaluator.errors import InputError


def compare(
    run: flags.RunName,
    a: Annotated[str, Argument(metavar="A", help="A method.")],
    b: Annotated[str, Argument(metavar="B", help="The method to compare it with.")],
    dataset: flags.Datasets = None,
    metric: flags.Metric = "s",
    output_format: flags.TableOrJson = "table",
    beta2: flags.Beta2 = None,
    threshold: flags.Threshold = None,
    missing: flags.Missing = None,
    empty: flags.Empty = None,
    average: flags.Average = None,
    trim: flags.Trim = None,
    subset: flags.Subset = None,
    attributes: flags.Attributes = None,
) -> None:
    """Test whether A is really better than B."""
    from evaluator.analysis import paired
    from evaluator.api import Run
    from evaluator.reports.models.comparison import comparison_table
    from evaluator.reports.tables.tabular import strict_json
    from evaluator.results.results import Results
    from evaluator.storage.opening import find_run

    stored = find_run(run)
    if attributes:
        say(Run(stored).add_attributes(attributes))
    view = stored.preset().view.changed(
        beta2=beta2,
        threshold=threshold,
        missing=missing,
        empty=empty,
        average=average,
        trim=trim,
        subset=subset or None,
    )
    results = Results(stored, view, dataset)
    comparison, is_table = paired.compare(results, a, b, metric), output_format == "table"
    if is_table:
        table = comparison_table(comparison, results.metric(metric)).drop(columns="Verdict")
        print_table(list(table.columns), table.to_numpy().tolist())
        for row in comparison.itertuples():
            say(f"{row.dataset}: {row.verdict}", to_stdout=True)
    else:
        sys.stdout.write(strict_json(comparison.to_dict("records")))
    for note in [*paired.caveats(results, metric), *(f"View: {option}." for option in view.differences())]:
        say(note, to_stdout=is_table)


def explain(
    run: flags.RunName,
    method: Annotated[str, Argument(help="The method.")],
    value: Annotated[str, Argument(help="The number as the paper prints it.")],
    metric: flags.Metric = "f_max",
    dataset: Annotated[str | None, Option(metavar="NAME", help="Needed if the run has several.")] = None,
    output_format: flags.TableOrJson = "table",
) -> None:
    """Find the variant of a metric that gives a published number."""
    from evaluator.analysis import published
    from evaluator.reports.tables.tabular import strict_json
    from evaluator.results.results import Results
    from evaluator.storage.opening import find_run

    stored = find_run(run)
    if dataset is None and len(stored.datasets) > 1:
        raise InputError(f"Choose one of {', '.join(stored.datasets)} with --dataset.")
    found = published.explain(Results(stored), dataset or stored.datasets[0], method, metric, value)
    if output_format == "json":
        sys.stdout.write(strict_json(found.variants.to_dict("records")))
    else:
        rows = [
            [v.key, v.options, f"{v.value:.4f}", f"{v.gap:+.4f}", "yes" * v.matches]
            for v in found.variants.itertuples()
        ]
        print_table(["Key", "Options", "Value", "Gap", "Matches"], rows, names=2)
    say(found.conclusion, to_stdout=output_format == "table")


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
    ours: Annotated[str, Option(metavar="METHOD", help="The method to highlight.")] = "",
    table: Annotated[
        Literal["summary", "per-image", "curves", "problems"], Option(help="For .md, .csv and .json.")
    ] = "summary",
    decimals: Annotated[int, Option(metavar="N", help="Printed decimals.")] = 3,
    leading_zero: Annotated[bool, Option(help="0.844 or .844.")] = True,
    transpose: Annotated[bool, Option("--transpose", help="Methods as columns, in LaTeX.")] = False,
    figure: Annotated[str, Option(metavar="KIND", help="pr, roc, a curve such as f or e, or qualitative.")] = "pr",
    width: Annotated[Literal["one", "two"], Option(help="Columns of the paper.")] = "two",
    rows: Annotated[
        Literal["auto", "starred", "spread"],
        Option(help="Qualitative: starred images, or best, median and worst."),
    ] = "auto",
    scores: Annotated[bool, Option("--scores", help="Qualitative: print the first metric on each map.")] = False,
    errors: Annotated[bool, Option("--errors", help="Qualitative: colour false positives and negatives.")] = False,
    inset: Annotated[bool, Option("--inset", help="Qualitative: add a shared zoom inset.")] = False,
    with_images: Annotated[bool, Option("--with-images", help="Put the images into a .maskboard file.")] = False,
    beta2: flags.Beta2 = None,
    threshold: flags.Threshold = None,
    missing: flags.Missing = None,
    empty: flags.Empty = None,
    average: flags.Average = None,
    trim: flags.Trim = None,
    subset: flags.Subset = None,
    attributes: flags.Attributes = None,
) -> None:
    """Write a table, a figure, a report or a shared run; the format follows the extension."""
    from evaluator.api import load_run

    loaded, names = load_run(run), {}
    for text in rename or []:
        known = [name for name in loaded.methods if text.startswith(f"{name}=")]
        if not known:
            raise InputError(f"--rename {text} must be METHOD=NAME, with one of {', '.join(loaded.methods)}.")
        names[max(known, key=len)] = text[max(map(len, known)) + 1 :]
    if attributes:
        say(loaded.add_attributes(attributes))
    loaded.export(
        out, preset=preset, metrics=metrics, dataset=dataset, method=method, names=names, ours=ours, table=table,
        decimals=decimals, leading_zero=leading_zero, transpose=transpose, figure=figure, width=width, rows=rows,
        scores=scores, errors=errors, inset=inset, with_images=with_images, beta2=beta2, threshold=threshold,
        missing=missing, empty=empty, average=average, trim=trim, subset=subset or None,
    )  # fmt: skip
    say(f"Wrote {out}.")
