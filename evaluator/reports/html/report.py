"""One self-contained HTML page that opens offline."""

from collections.abc import Iterator
from typing import NamedTuple

import plotly.graph_objects as go
from markupsafe import Markup
from plotly.io import templates
from plotly.offline import get_plotlyjs

from evaluator.analysis.classes import class_keys
from evaluator.analysis.digits import print_number
from evaluator.analysis.failures import image_table
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.analysis.paired import caveats, compare_with_each, tests_in_words
from evaluator.analysis.paper import with_usual_average
from evaluator.analysis.planes import Focus, focus_on, sample_to_draw
from evaluator.errors import InputError
from evaluator.inputs.names import without_absolute_paths
from evaluator.inputs.problems import group_problems, joined_by_kind
from evaluator.metrics.metric import Metric
from evaluator.reports.html.board import board_html
from evaluator.reports.html.comparison import verdicts_html
from evaluator.reports.html.rendering import render
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.curves import curve_chart, curve_title
from evaluator.reports.models.lines import line_charts
from evaluator.reports.models.overlays import PictureKind, data_url, picture, shrunk
from evaluator.reports.models.provenance import protocol_sentence, provenance
from evaluator.reports.plotly.curves import curves_figure
from evaluator.reports.plotly.lines import lines_figure
from evaluator.reports.tables.json import strict_json
from evaluator.results.caveats import selected_problems, selection_of
from evaluator.results.pictured import pictured_label
from evaluator.results.results import Results
from evaluator.results.source import Sample

_WORST_CASES, _TILE_SIDE = 4, 300


class _Tile(NamedTuple):
    caption: str
    address: str | None


class _WorstCase(NamedTuple):
    heading: str
    scores: list[str]
    tiles: list[_Tile]


def _charts(results: Results) -> Iterator[tuple[str, go.Figure]]:
    for kind in ("pr", "f") if results.curve_names else ():
        yield curve_title(kind), curves_figure(curve_chart(results, kind))
    for chart in (make(results) for make in line_charts(results).values()):
        yield f"{chart.y_label} against {chart.x_label.lower()}", lines_figure(chart)


def _as_html(figure: go.Figure) -> Markup:
    figure.update_layout(template=templates["plotly_white"])
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False}))


def _tile(results: Results, sample: Sample, kind: PictureKind, caption: str, method: str | None = None) -> _Tile:
    try:
        return _Tile(caption, data_url(shrunk(picture(results, sample, kind, method), _TILE_SIDE), kind == "photo"))
    except InputError as error:
        return _Tile(f"{caption}: {without_absolute_paths(error.message)}", None)


def _tiles(results: Results, dataset: str, row: int, focus: Focus, captions: dict[str, str]) -> list[_Tile]:
    """`captions` are by method."""
    try:
        sample = sample_to_draw(results, dataset, row, focus)
    except InputError as error:
        return [_Tile(without_absolute_paths(error.message), None)]
    tiles = [_tile(results, sample, "photo", "Photo")] if sample.has_photo else []
    tiles.append(_tile(results, sample, "mask", "Mask"))
    for method, caption in captions.items():
        tiles.append(_tile(results, sample, "map", caption, results.pictured(sample.dataset, method).name))
    return tiles


def _worst_cases(results: Results, metric: Metric, with_images: bool) -> Iterator[_WorstCase]:
    results = results.one_seed()
    ours = results.ours.name if results.ours else None
    for dataset in results.datasets:
        worst = image_table(results, dataset, metric.key, "worst", ours).head(_WORST_CASES)
        for row, scores in worst.iterrows():
            image = results.source.masks(dataset).image[row]
            captions = {
                method: f"{pictured_label(results, dataset, method)} {print_number(value, metric.decimals)}"
                for method, value in scores.dropna().items()
            }
            focus = focus_on(results, dataset, row, sorted(captions, key=lambda method: method != ours), metric)
            tiles = _tiles(results, dataset, row, focus, captions) if with_images else []
            yield _WorstCase(f"{dataset} / {image}", list(captions.values()), tiles)


def html_report(contents: Contents) -> str:
    results, metric = contents.results, contents.first_per_image_metric
    notes = results.source.notes
    board = contents.leaderboard(with_spread=True)
    measured = [method for method in board.by_mean_rank() if any(name == method.name for _, name in results.cells)]
    leader = results.ours or measured[0]
    others = [name for name in results.methods if name != leader.name]
    comparison = compare_with_each(results, leader.name, others, metric.key)
    return render(
        "report",
        title=selection_of(results).title(notes.name) or results.source.id,
        note=selection_of(results).note(notes.text),
        protocol=protocol_sentence(results, contents.keys),
        plotly_script=Markup(get_plotlyjs()),
        leaderboard=board_html(with_usual_average(board, results), shows_spread=True),
        charts={title: _as_html(figure) for title, figure in _charts(results)},
        by_class=board_html(build_leaderboard(results, class_keys(results))) if results.task.has("classes") else None,
        metric=metric,
        leader=leader,
        ours=results.ours,
        verdicts=None if comparison.empty else verdicts_html(results.methods, comparison, metric),
        tests=tests_in_words(results, leader.name, [metric]),
        caveats=caveats(results, metric.key),
        with_images=contents.options.with_images,
        worst_cases=_worst_cases(results, metric, contents.options.with_images),
        problem_groups=joined_by_kind(group_problems(selected_problems(results))),
        provenance=strict_json(provenance(results)),
    )
