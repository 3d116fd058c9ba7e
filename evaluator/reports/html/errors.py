"""The kinds of error and the objects as HTML tables, each for one dataset."""

import math
from collections.abc import Collection, Mapping

import pandas as pd
from markupsafe import Markup

from evaluator.analysis import errors, objects
from evaluator.metrics.error_kinds import KEYS, KINDS
from evaluator.reports.html.rendering import render
from evaluator.reports.models.palette import COLOURS_OF_KINDS, HIT, as_hex
from evaluator.results.methods import Method
from evaluator.tasks.binary.definitions import METRICS

_COLOURS = dict(zip(KEYS, map(as_hex, COLOURS_OF_KINDS), strict=True))


def kinds_html(methods: Mapping[str, Method], shares: pd.DataFrame, compared: Collection[str]) -> Markup:
    """Of `analysis.errors.error_shares`, the best first. The axis starts at a tenth below the worst."""
    return render(
        "kinds",
        rows=shares.sort_values("iou", ascending=False, kind="stable").to_dict("records"),
        start=math.floor(10 * shares.iou.min() - 1e-9) / 10 if shares.iou.min() > 0 else 0.0,
        methods=methods,
        compared=compared,
        kinds=dict(zip(KEYS, KINDS, strict=True)),
        colours=_COLOURS,
        hit=as_hex(HIT),
    )


def gaps_html(gaps: pd.DataFrame, a: Method, b: Method) -> Markup:
    """Of `analysis.errors.error_gaps`."""
    reach = gaps[["gap", "low", "high"]].abs().max().max() or 1
    sentence = errors.largest_part(gaps, a.label, b.label)
    return render("gaps", rows=list(gaps.itertuples()), a=a, b=b, reach=reach, sentence=sentence, colours=_COLOURS)


def objects_html(methods: Mapping[str, Method], counts: pd.DataFrame, current: tuple[str, str]) -> Markup:
    """Of `analysis.objects.object_counts`. `current` is the method and the fate whose regions are on show."""
    sizes = {size: most for size in objects.SIZES if (most := counts[f"objects {size}"].max())}
    metrics = [METRICS[key] for key in objects.KEYS]
    rows = counts.to_dict("records")
    return render("objects", rows=rows, methods=methods, sizes=sizes, metrics=metrics, current=current)
