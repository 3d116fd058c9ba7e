"""One self-contained HTML page that opens offline."""

from html import escape

import pandas as pd
from plotly.io import templates
from plotly.offline import get_plotlyjs

from evaluator.analysis.failures import image_table
from evaluator.analysis.leaderboard import Leaderboard, print_number
from evaluator.analysis.paired import caveats, compare_with_each
from evaluator.errors import InputError
from evaluator.metrics.registry import Metric
from evaluator.reports.html.board import BOARD_CSS, BoardStyle, board_html
from evaluator.reports.models.comparison import comparison_table
from evaluator.reports.models.curves import curve_chart, curve_title
from evaluator.reports.models.overlays import data_url, picture, shrunk
from evaluator.reports.models.provenance import protocol_sentence, provenance
from evaluator.reports.options import ExportOptions
from evaluator.reports.plotly.curves import curves_figure
from evaluator.reports.tables.tabular import strict_json
from evaluator.results.results import Results
from evaluator.storage.pictures import Sample

_WORST_CASES = 4
_POLICY = "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'"
_CSS = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2430; max-width: 1180px; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; } pre { white-space: pre-wrap; font-size: 0.8rem; }
.text td:last-child { white-space: normal !important; } .text td:first-child, .text td:last-child { text-align: left; }
.case { display: flex; gap: 6px; flex-wrap: wrap; }
figure { margin: 0; width: 150px; font-size: 0.8rem; overflow-wrap: anywhere; }
figure img { width: 100%; display: block; }
"""


def _table(frame: pd.DataFrame) -> str:
    return f'<div class="board text">{frame.to_html(index=False, border=0, escape=True, justify="center")}</div>'


def _curves(results: Results, options: ExportOptions) -> str:
    parts = []
    for kind in ("pr", "f"):
        figure = curves_figure(curve_chart(results, kind, options.name)).update_layout(
            template=templates["plotly_white"]
        )
        chart = figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False})
        parts.append(f"<h3>{curve_title(kind)}</h3>{chart}")
    return "".join(parts)


def _significance(board: Leaderboard, metric: Metric, options: ExportOptions) -> str:
    results = board.results
    leader = options.ours or min(board.methods, key=lambda method: board.mean_ranks.get(method, float("inf")))
    others = [method for method in board.methods if method != leader]
    comparison = compare_with_each(results, leader, others, metric.key, options.name)
    if comparison.empty:
        return "<p>It takes two methods on one dataset to compare.</p>"
    about = f"{options.name(leader)} (A) against each other method in {metric.label}, by paired bootstrap and Wilcoxon."
    notes = " ".join([about, *caveats(results, metric.key)])
    return f"<p>{escape(notes)}</p>{_table(comparison_table(comparison, metric))}"


def _tile(sample: Sample, kind: str, caption: str, method: str = "") -> str:
    try:
        source = data_url(shrunk(picture(sample, kind, method), 300), kind == "photo")
    except InputError as error:
        return f"<figure><figcaption>{escape(caption)}: {escape(str(error))}</figcaption></figure>"
    return f'<figure><img src="{source}" alt=""><figcaption>{escape(caption)}</figcaption></figure>'


def _worst_cases(results: Results, metric: Metric, options: ExportOptions) -> str:
    whose = f"for {options.name(options.ours)}" if options.ours else "on average over the methods"
    parts = [f"<p>{escape(f'The images with the worst {metric.label}, {whose}.')}</p>"]
    for dataset in results.datasets:
        for row, scores in (
            image_table(results, dataset, metric.key, "worst", options.ours).head(_WORST_CASES).iterrows()
        ):
            sample = Sample(results.run, dataset, row, options.roots)
            tiles = [_tile(sample, "photo", "Photo")] if sample.has_photo else []
            tiles.append(_tile(sample, "mask", "Mask"))
            tiles += [
                _tile(sample, "map", f"{options.name(method)} {print_number(value, metric.decimals)}", method)
                for method, value in scores.dropna().items()
            ]
            parts.append(f'<h4>{escape(f"{dataset} / {sample.image}")}</h4><div class="case">{"".join(tiles)}</div>')
    return "".join(parts)


def _problems(results: Results) -> str:
    parts = [
        f"<h4>{escape(group.headline)}</h4><ul>{''.join(f'<li>{escape(line)}</li>' for line in group.examples)}</ul>"
        f"<p>{escape(group.about.remedy)}</p>"
        for group in results.run.problem_groups
    ]
    return "".join(parts) or "<p>None.</p>"


def html_report(results: Results, options: ExportOptions) -> str:
    board, title = Leaderboard(results, options.keys, options.decimals), escape(results.run.name)
    metric = next((metric for metric in board.metrics if metric.has_per_image), results.metric("s"))
    sections = {
        "Leaderboard": board_html(board, BoardStyle(intervals=True, names=options.names)),
        "Curves": _curves(results, options),
        "Significance": _significance(board, metric, options),
        "Worst cases": _worst_cases(results, metric, options),
        "Input problems": _problems(results),
        "What made this report": f"<pre>{escape(strict_json(provenance(results)))}</pre>",
    }
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<style>{BOARD_CSS}{_CSS}</style><script>{get_plotlyjs()}</script></head><body><h1>{title}</h1>"
        f"<p>{escape(protocol_sentence(results))}</p><p>{escape(results.run.notes.text)}</p>"
        + "".join(f"<h2>{heading}</h2>{content}" for heading, content in sections.items())
        + "</body></html>\n"
    )
