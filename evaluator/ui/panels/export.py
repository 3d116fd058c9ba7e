"""The panels of the Export page. Each shows its options on the left and a preview on the right."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.advice import joined
from evaluator.api.opened import SHARED_RUN
from evaluator.errors import InputError
from evaluator.reports.export import FIGURES, figure_export, table_warnings
from evaluator.reports.html.board import paper_table_html
from evaluator.reports.html.report import html_report
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.curves import curve_title
from evaluator.reports.models.lines import LINE_TITLES, line_charts
from evaluator.reports.models.page_fit import fit_table
from evaluator.reports.models.provenance import protocol_sentence
from evaluator.reports.options import BOARD_TABLES, ExportOptions
from evaluator.reports.tables.latex import latex_file
from evaluator.ui.kit import widgets
from evaluator.ui.kit.axes import as_export_options, chosen_axes
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import Context, metric_label
from evaluator.ui.kit.controls import control
from evaluator.ui.kit.downloads import download_button, file_stem, with_chosen_names
from evaluator.ui.kit.text import literal, message

_MOST_WARNINGS = 6
_PREVIEW_ROWS = 200
_PREVIEW_DPI = 220
_PREVIEW_WIDTHS = {"one": 460, "two": 900}


def _choose(context: Context, *names: str, **fixed: Any) -> Contents:
    """Draw the controls of these export options."""
    chosen = {name: control(ExportOptions.declared()[name]) for name in names}
    options = with_chosen_names(ExportOptions().changed(**chosen, **fixed), context.results)
    return Contents(context.results, tuple(context.keys or [context.results.usual_key]), options)


def _choose_facet(context: Context, facets: Iterable[str]) -> str:
    slices = context.results.images.slices
    return widgets.select("By", "export_by", list(facets), show=lambda facet: slices.facets[facet].label)


def _choose_kind_of_table(context: Context, offered: Sequence[str], name: str) -> dict[str, Any]:
    table = widgets.select("Table", name, list(offered), show=str.capitalize)
    if table != "slices":
        return {"table": table}
    slices = context.results.images.slices
    return {"table": table, "by": _choose_facet(context, filter(slices.present, slices.facets))}


def _downloads(context: Context, contents: Contents, stem: str, labels: dict[str, str]) -> None:
    """`labels` has a button's text for each extension."""
    with st.container(horizontal=True, gap="xsmall"):
        for index, (extension, label) in enumerate(labels.items()):
            name = f"{file_stem(context.run, stem)}.{extension}"
            looks = {"icon": ":material/download:", "type": "secondary" if index else "primary"}
            download_button(label, context.run, contents.results, contents.keys, contents.options, name, **looks)


def _columns() -> Sequence[DeltaGenerator]:
    return st.columns([1, 3], gap="medium")


def _choose_table(context: Context) -> Contents:
    """Only what this run has use for is offered."""
    results = context.results
    switches = {
        "leading_zero": True,
        "percent": True,
        "transpose": True,
        "colours": len(results.listed) > 2,
        "rank_in_groups": any(method.group for method in results.listed.values()),
        "with_average": len(results.datasets) > 1,
        "gains": len(results.listed) > 1 and any(method.is_ours for method in results.listed.values()),
    }
    kind = _choose_kind_of_table(
        context, [name for name in _choose(context).tables if name in BOARD_TABLES], "paper_table"
    )
    if kind["table"] == "tests":
        return _with_names(context, _choose(context, "decimals", "leading_zero", "percent", **kind))
    contents = _choose(context, "decimals", *(name for name, is_of_use in switches.items() if is_of_use), **kind)
    spreads = {
        "none": "No spread",
        "sd": "± SD over images",
        "quartiles": "Median and quartiles",
        "interval": "95% interval",
    }
    chosen: dict[str, Any] = {
        "spread": widgets.select(
            "Spread", "spread", list(spreads), show=spreads.__getitem__, label_visibility="collapsed"
        )
    }
    if len(results.methods) > 1:
        chosen["against"] = widgets.choose_method("Test against", "against", results)
        chosen["difference_from"] = widgets.choose_method("Difference from", "baseline", results)
    return _with_names(context, replace(contents, options=contents.options.changed(**chosen)))


def _with_names(context: Context, contents: Contents) -> Contents:
    results = context.results
    with st.popover("Caption, names and width", width="stretch"), st.container(width=440):
        names = "caption", "label", "width", "order", "maths"
        chosen = {name: control(ExportOptions.declared()[name]) for name in names}
        if results.sheet.facts:
            facts = ["none", *results.sheet.facts]
            chosen["facts"] = widgets.several("Facts", "facts_shown", facts, placeholder="All")
        for dataset in results.datasets:
            widgets.text(literal(f"Name of {dataset}"), f"name_of_{dataset}", placeholder=dataset)
        for metric in map(results.metric, context.keys):
            widgets.text(literal(f"Heading of {metric.label}"), f"heading_of_{metric.key}", placeholder=metric.label)
    return replace(contents, options=contents.options.changed(**chosen)).as_board()


def _warn(warnings: Sequence[str]) -> None:
    if warnings:
        st.warning(message(joined("\n", warnings[:_MOST_WARNINGS])))


def show_table(context: Context) -> None:
    left, right = st.columns([1, 4], gap="medium")
    buttons = left.container()
    with left.container(gap="xsmall"):
        contents = _choose_table(context)
        of_several = (
            " Labels, citations, groups and facts are under Methods." if len(context.results.listed) > 1 else ""
        )
        st.caption(f"The columns are the leaderboard's.{of_several}")
    with right:
        source = latex_file(contents)
        _warn(table_warnings(contents))
        table = contents.paper_table
        clickable(
            paper_table_html(table, fit_table(table, contents.options), contents.options.transpose), "table-preview"
        )
        st.code(source, "latex", height=260)
    with buttons:
        _downloads(context, contents, "table", {"tex": "LaTeX", "md": "Markdown", "csv": "CSV", "xlsx": "Excel"})


def show_data(context: Context) -> None:
    left, right = _columns()
    with left:
        contents = _choose(context, **_choose_kind_of_table(context, _choose(context).tables, "table"))
        table = contents.options.table
        if widgets.toggle("Every metric", "every_metric"):
            contents = replace(contents, keys=context.results.reported_keys)
        _downloads(context, contents, table, {"csv": "CSV", "json": "JSON", "md": "Markdown"})
        curves = {"npy": "Curves .npy"} if context.results.curve_names else {}
        st.caption(
            "All tables in one workbook" + (", or the curves for PySODEvalToolkit's plot script:" if curves else ":")
        )
        _downloads(context, contents, "results", {"xlsx": "Excel"} | curves)
    if table in ("per-image", "curves"):  # Their first cell fills the preview.
        dataset, method = context.results.cells[0]
        contents = replace(contents, results=context.results.only([dataset], [method]))
    with right:
        st.dataframe(contents.frame(table).head(_PREVIEW_ROWS), hide_index=True, placeholder="–")
        st.caption("The start of the table. Files hold unrounded numbers.")


def _show_figure(context: Context, contents: Contents, left: DeltaGenerator, right: DeltaGenerator) -> None:
    with right, st.spinner("Drawing"):
        picture, warnings = figure_export(contents, "png", _PREVIEW_DPI)
        _warn(warnings)
        preview = base64.b64encode(picture).decode()
        st.image(f"data:image/png;base64,{preview}", width=_PREVIEW_WIDTHS[contents.options.width])
    with left:
        _downloads(context, contents, contents.options.figure, {extension: extension.upper() for extension in FIGURES})


def show_curve_figure(context: Context) -> None:
    left, right = _columns()
    with left:
        if charts := line_charts(context.results):
            kind = widgets.select("Curve", "figure", list(charts), show=LINE_TITLES.__getitem__)
            _show_figure(context, _choose(context, "width", "scores", "ncols", figure=kind), left, right)
            return
        kind = widgets.select("Curve", "figure", ["pr", "roc", *context.results.curve_names], "pr", curve_title)
        contents = _choose(context, "width", "scores", "xlim", "ylim", "nrows", "ncols", figure=kind)
    on_curves = as_export_options(chosen_axes(kind), is_by_threshold=kind not in ("pr", "roc"))
    typed = {name: getattr(contents.options, name) for name in ("xlim", "ylim") if getattr(contents.options, name)}
    if "xlim" in typed and kind not in ("pr", "roc"):
        typed["xlim"] = [255 * end for end in typed["xlim"]]
    contents = replace(contents, options=contents.options.changed(**on_curves | typed))
    _show_figure(context, contents, left, right)


def show_score_figure(context: Context) -> None:
    left, right = _columns()
    with left:
        results = context.results
        slices = results.images.slices
        numeric = [
            facet
            for facet in ("size", *context.run.notes.attributes)
            if any(np.isfinite(slices.numbers(dataset, facet)).any() for dataset in results.datasets)
        ]
        kinds = {"box": "Box plots"}
        kinds |= {"trend": "Against size or an attribute"} if numeric else {}
        kinds |= {"fact": "Against a fact of the methods"} if results.sheet.numeric_facts else {}
        kind: dict[str, Any] = {"figure": widgets.select("Figure", "score_figure", list(kinds), show=kinds.__getitem__)}
        if kind["figure"] == "trend":
            kind["by"] = _choose_facet(context, numeric)
        if kind["figure"] == "fact":
            kind["facts"] = [widgets.select("Fact", "figure_fact", results.sheet.numeric_facts)]
        keys = widgets.several(
            "Metrics",
            "figure_metrics",
            context.keys or [context.results.usual_key],
            (context.keys or [context.results.usual_key])[:1],
            metric_label,
        )
        contents = _choose(context, "width", "ncols", **kind)
    _show_figure(context, replace(contents, keys=tuple(keys)), left, right)


def _choose_order_of_stars(context: Context) -> list[str]:
    results = context.results
    in_view = {
        (name, image)
        for name in results.datasets
        for image in results.source.masks(name).image[results.images.scorable(name)]
    }
    stars = [f"{dataset}/{image}" for dataset, image in context.run.notes.stars if (dataset, image) in in_view]
    return widgets.several("Rows, in this order", "figure_rows", stars, placeholder="All, by name")


def show_qualitative_figure(context: Context) -> None:
    left, right = _columns()
    with left:
        choices = {"spread": "Best, median and worst", "starred": "Starred images"}
        default = "starred" if context.run.notes.stars else "spread"
        rows = widgets.select("Images", "rows", list(choices), default, choices.__getitem__)
        if rows == "spread":
            whose = context.results.ours.label if context.results.ours else "all methods"
            st.caption(literal(f"Three rows for each dataset, by the leaderboard's first metric for {whose}."))
        order = _choose_order_of_stars(context) if rows == "starred" else []
        names = widgets.text("Names of the rows", "row_names", placeholder="Small; Thin; Cluttered")
        planes = ["plane"] if context.results.task.has("volumes") else []
        contents = _choose(
            context,
            "scores",
            "errors",
            "contours",
            *planes,
            "inset",
            "width",
            figure="qualitative",
            rows=rows,
            image=order,
            row_name=names.split(";") if names else [],
        )
    _show_figure(context, contents, left, right)


def show_report(context: Context) -> None:
    left, right = _columns()
    with left:
        st.caption("One page that opens offline: leaderboard, curves, significance, worst cases and input problems.")
        contents = _choose(context, "with_images")
        _downloads(context, contents, "report", {"html": "HTML report"})
        wants_preview = st.toggle("Preview")
    if wants_preview:
        with right, st.spinner("Building the report"):
            st.iframe(str(html_report(contents)), height=560)


def show_share(context: Context) -> None:
    results = context.results
    st.markdown(
        "The ticked methods and datasets, within any slice, as one file. "
        "A colleague uploads it on their Evaluate page, or opens it with `load_run`."
    )
    contents = _choose(context, "with_images")
    if contents.options.with_images:  # A download cannot show an error, so any is looked for now.
        try:
            with st.spinner("Checking the files"):
                context.run.check_images(results)
        except InputError as error:
            st.error(message(f"{error}\nShare without the images, untick that method, or refresh the run."))
            return
    _downloads(context, contents, "", {SHARED_RUN: "Shared run"})


def show_protocol(context: Context) -> None:
    st.caption("The protocol, for your paper:")
    st.code(protocol_sentence(context.results, context.keys), None, wrap_lines=True)
