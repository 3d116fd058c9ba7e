"""The panels of the Export page. Each shows its options on the left and a preview on the right."""

import base64
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evaluator.api.opened import SHARED_RUN
from evaluator.reports.export import FIGURES, figure_bytes
from evaluator.reports.html.board import paper_table_html
from evaluator.reports.html.report import html_report
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.curves import curve_title
from evaluator.reports.models.provenance import protocol_sentence
from evaluator.reports.options import ExportOptions
from evaluator.reports.tables.latex import latex_file
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.axes import as_export_options, chosen_axes
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import Context
from evaluator.ui.kit.controls import control
from evaluator.ui.kit.downloads import download_button, file_stem
from evaluator.ui.kit.text import literal

_PREVIEW_ROWS = 200
_PREVIEW_DPI = 220
_PREVIEW_WIDTHS = {"one": 460, "two": 900}


def _choose(context: Context, *names: str, **fixed: str) -> Contents:
    """Draw the controls of these export options."""
    chosen = {name: control(ExportOptions.declared()[name]) for name in names}
    return Contents(context.results, tuple(context.keys or ["s"]), ExportOptions().changed(**chosen, **fixed))


def _downloads(context: Context, contents: Contents, stem: str, labels: dict[str, str]) -> None:
    """`labels` has a button's text for each extension."""
    with st.container(horizontal=True):
        for index, (extension, label) in enumerate(labels.items()):
            name = f"{file_stem(context.run, stem)}.{extension}"
            looks = {"icon": ":material/download:", "type": "secondary" if index else "primary"}
            download_button(label, context.run, contents.results, contents.keys, contents.options, name, **looks)


def _store_edits(table: pd.DataFrame, edited: pd.DataFrame) -> None:
    # A method that is given another's position goes in front of it when moving up, and behind it when moving down.
    moved = (edited.Position - table.Position).fillna(0)
    order = edited.assign(moved=moved).sort_values(["Position", "moved"])
    pairs = edited[["Method", "Shown as"]].dropna().to_numpy()
    renamed = [(method, label) for method, label in pairs if label and label != method]
    state.update(methods=order.Method.tolist(), names=[text for pair in renamed for text in pair])


def choose_names(context: Context) -> Context:
    """The methods' order and display names, which all exports share."""
    methods = list(context.results.methods)
    in_url = state.get_all("names")  # a method, its label, the next method, ...
    labels = {method: label for method, label in zip(in_url[::2], in_url[1::2], strict=False) if method in methods}
    with st.popover("Names and order", icon=":material/edit:"):
        table = pd.DataFrame({"Method": methods, "Shown as": [labels.get(method, method) for method in methods]})
        table["Position"] = range(1, len(table) + 1)
        key = f"names-{hash((*methods, *in_url))}"
        edited = st.data_editor(table, hide_index=True, disabled=["Method"], width=460, key=key)
    if not edited.equals(table):
        _store_edits(table, edited)
        st.rerun()
    return replace(context, results=context.results.labelled(labels))


def _columns() -> Sequence[DeltaGenerator]:
    return st.columns([1, 3], gap="medium")


def show_table(context: Context) -> None:
    left, right = _columns()
    with left:
        contents = _choose(context, "decimals", "leading_zero", "transpose")
        _downloads(context, contents, "table", {"tex": "LaTeX", "md": "Markdown"})
        st.caption("The columns are the leaderboard's.")
    with right:
        clickable(paper_table_html(contents.leaderboard(), contents.options.transpose), "table-preview")
        st.code(latex_file(contents), "latex", height=260)


def show_data(context: Context) -> None:
    left, right = _columns()
    with left:
        contents = _choose(context, "table")
        table = contents.options.table
        if widgets.toggle("Every metric", "every_metric"):
            contents = replace(contents, keys=context.results.reported_keys)
        _downloads(context, contents, table, {"csv": "CSV", "json": "JSON", "md": "Markdown"})
        st.caption("All four tables in one workbook, or the curves for PySODEvalToolkit's plot script:")
        _downloads(context, contents, "results", {"xlsx": "Excel", "npy": "Curves .npy"})
    if table in ("per-image", "curves"):  # Their first cell fills the preview.
        dataset, method = context.results.cells[0]
        contents = replace(contents, results=context.results.only([dataset], [method]))
    with right:
        st.dataframe(contents.frame(table).head(_PREVIEW_ROWS), hide_index=True, placeholder="–")
        st.caption("The start of the table. Files hold unrounded numbers.")


def _show_figure(context: Context, contents: Contents, left: DeltaGenerator, right: DeltaGenerator) -> None:
    with right, st.spinner("Drawing"):
        preview = base64.b64encode(figure_bytes(contents, "png", _PREVIEW_DPI)).decode()
        st.image(f"data:image/png;base64,{preview}", width=_PREVIEW_WIDTHS[contents.options.width])
    with left:
        _downloads(context, contents, contents.options.figure, {extension: extension.upper() for extension in FIGURES})


def show_curve_figure(context: Context) -> None:
    left, right = _columns()
    with left:
        kind = widgets.select("Curve", "figure", ["pr", "roc", *context.results.curve_names], "pr", curve_title)
        contents = _choose(context, "width", "scores", "xlim", "ylim", "nrows", "ncols", figure=kind)
    on_curves = as_export_options(chosen_axes(kind), is_by_threshold=kind not in ("pr", "roc"))
    typed = {name: getattr(contents.options, name) for name in ("xlim", "ylim") if getattr(contents.options, name)}
    contents = replace(contents, options=contents.options.changed(**on_curves | typed))
    _show_figure(context, contents, left, right)


def show_qualitative_figure(context: Context) -> None:
    left, right = _columns()
    with left:
        choices = {"spread": "Best, median and worst", "starred": "Starred images"}
        default = "starred" if context.run.notes.stars else "spread"
        rows = widgets.select("Images", "rows", list(choices), default, choices.__getitem__)
        if rows == "spread":
            whose = context.results.ours.label if context.results.ours else "all methods"
            st.caption(literal(f"Three rows for each dataset, by the leaderboard's first metric for {whose}."))
        contents = _choose(context, "scores", "errors", "inset", "width", figure="qualitative", rows=rows)
    _show_figure(context, contents, left, right)


def show_report(context: Context) -> None:
    left, right = _columns()
    contents = _choose(context)
    with left:
        st.caption("One page that opens offline: leaderboard, curves, significance, worst cases and input problems.")
        _downloads(context, contents, "report", {"html": "HTML report"})
        wants_preview = st.toggle("Preview")
    if wants_preview:
        with right, st.spinner("Building the report"):
            st.iframe(str(html_report(contents)), height=560)


def show_share(context: Context) -> None:
    results = context.results
    st.markdown(
        "The whole run as one file. A colleague uploads it on their Evaluate page, or opens it with `load_run`."
    )
    contents = _choose(context, "with_images")
    if contents.options.with_images:  # A download cannot show an error, so the likeliest one is looked for now.
        dataset, method = next(cell for cell in results.cells if len(results.rows(*cell)))
        results.source.sample(dataset, results.rows(dataset, method)[0]).prediction(method)
    _downloads(context, contents, "", {SHARED_RUN: "Shared run"})


def show_protocol(context: Context) -> None:
    st.caption("The protocol, for your paper:")
    st.code(protocol_sentence(context.results), None, wrap_lines=True)
