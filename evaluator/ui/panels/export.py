"""The panels of the Export page. Each shows its options on the left and a preview on the right."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd
import streamlit as st

from evaluator.analysis.leaderboard import Leaderboard
from evaluator.reports.export import FIGURES, export_bytes
from evaluator.reports.html.table_preview import printed_html
from evaluator.reports.models.curves import curve_title
from evaluator.reports.models.provenance import protocol_sentence
from evaluator.reports.options import ExportOptions, Table
from evaluator.reports.tables.tabular import table_frame
from evaluator.results.results import Results
from evaluator.storage.pictures import Sample
from evaluator.storage.sharing import EXTENSION
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.context import Context
from evaluator.ui.kit.text import literal
from evaluator.ui.server import shared

_PREVIEW_ROWS = 200
_WIDTHS = {"one": "One column", "two": "Two columns"}


def _downloads(results: Results, options: ExportOptions, stem: str, labels: dict[str, str]) -> None:
    with st.container(horizontal=True):
        for index, (extension, label) in enumerate(labels.items()):

            def build(extension: str = extension) -> bytes:
                return export_bytes(results, extension, options)

            st.download_button(
                label,
                build,
                f"{stem}.{extension}",
                on_click="ignore",
                icon=":material/download:",
                type="secondary" if index else "primary",
            )


def choose_names(context: Context) -> tuple[Results, ExportOptions]:
    """The methods' order, display names and highlight, which all exports share."""
    results, stored = context.results, state.get_all("names")
    names = {method: name for method, name in zip(stored[::2], stored[1::2], strict=False) if method in results.methods}
    ours = widgets.select("Ours", "ours", ["", *results.methods], "", lambda name: name or "—", width=180)
    with st.popover("Names and order", icon=":material/edit:"):
        table = pd.DataFrame({"Method": results.methods, "Shown as": [names.get(m, m) for m in results.methods]})
        table["Position"] = range(1, len(table) + 1)
        key = f"names-{hash((results.methods, *stored))}"
        edited = st.data_editor(table, hide_index=True, disabled=["Method"], width=460, key=key)
    if not edited.equals(table):
        # A method that is given another's position goes in front of it when moving up, and behind it when moving down.
        moved = (edited.Position - table.Position).fillna(0)
        order = edited.assign(moved=moved).sort_values(["Position", "moved"])
        renamed = [
            (method, name)
            for method, name in edited[["Method", "Shown as"]].dropna().to_numpy()
            if name and name != method
        ]
        state.update(methods=order.Method.tolist(), names=[text for pair in renamed for text in pair])
        st.rerun()
    return results, ExportOptions(tuple(context.keys or ["s"]), names=names, ours=ours, roots=shared.roots())


def _columns() -> Sequence[Any]:
    return st.columns([1, 3], gap="medium")


def show_table(results: Results, options: ExportOptions) -> None:
    left, right = _columns()
    with left:
        options = replace(
            options,
            decimals=widgets.number("Decimals", "decimals", 0, 8, 3),
            leading_zero=widgets.toggle("Leading zero", "leading_zero", True),
            transpose=widgets.toggle("Methods as columns", "transpose"),
        )
        latex = export_bytes(results, "tex", options).decode()
        _downloads(results, options, "table", {"tex": "LaTeX", "md": "Markdown"})
        st.caption("The columns are the leaderboard's.")
    with right:
        board = Leaderboard(results, options.keys, options.decimals)
        clickable(printed_html(board, options), "table-preview")
        st.code(latex, "latex", height=260)


def show_data(results: Results, options: ExportOptions) -> None:
    left, right = _columns()
    with left:
        table: Any = widgets.select("Table", "table", get_args(Table), "summary", str.capitalize)
        every = widgets.toggle("Every metric", "every_metric")
        options = replace(options, table=table, keys=results.run.reported_keys if every else options.keys)
        _downloads(results, options, table, {"csv": "CSV", "json": "JSON", "md": "Markdown"})
        st.caption("All four tables in one workbook, or the curves for PySODEvalToolkit's plot script:")
        _downloads(results, options, "results", {"xlsx": "Excel", "npy": "Curves .npy"})
    with right:
        first = results if table in ("summary", "problems") else results.only(*([name] for name in results.cells[0]))
        st.dataframe(table_frame(first, table, options).head(_PREVIEW_ROWS), hide_index=True, placeholder="–")
        st.caption("The start of the table. Files hold unrounded numbers.")


def _figure(results: Results, options: ExportOptions, left: Any, right: Any) -> None:
    with left:
        width: Any = widgets.segments("Width", "width", list(_WIDTHS), "two", _WIDTHS.__getitem__)
    options = replace(options, width=width)
    with right, st.spinner("Drawing"):
        preview = base64.b64encode(export_bytes(results, "png", options, dpi=220)).decode()
        st.image(f"data:image/png;base64,{preview}", width=900 if width == "two" else 460)
    with left:
        _downloads(results, options, options.figure, {extension: extension.upper() for extension in FIGURES})


def show_curve_figure(results: Results, options: ExportOptions) -> None:
    left, right = _columns()
    with left:
        kind = widgets.select("Curve", "figure", ["pr", "roc", *results.curve_names], "pr", curve_title)
    _figure(results, replace(options, figure=kind), left, right)


def show_qualitative_figure(results: Results, options: ExportOptions) -> None:
    left, right = _columns()
    with left:
        choices = {"spread": "Best, median and worst", "starred": "Starred images"}
        rows: Any = widgets.select(
            "Images",
            "rows",
            list(choices),
            "starred" if results.run.notes.stars else "spread",
            choices.__getitem__,
        )
        if rows == "spread":
            whose = options.ours or "all methods"
            st.caption(literal(f"Three rows for each dataset, by the leaderboard's first metric for {whose}."))
        options = replace(
            options,
            figure="qualitative",
            rows=rows,
            scores=widgets.toggle("Scores", "scores"),
            errors=widgets.toggle("Error colours", "errors"),
            inset=widgets.toggle("Zoom inset", "inset"),
        )
    _figure(results, options, left, right)


def show_report(results: Results, options: ExportOptions) -> None:
    left, right = _columns()
    with left:
        st.caption("One page that opens offline: leaderboard, curves, significance, worst cases and input problems.")
        _downloads(results, options, "report", {"html": "HTML report"})
        preview = st.toggle("Preview")
    if preview:
        with right, st.spinner("Building the report"):
            st.iframe(export_bytes(results, "html", options).decode(), height=560)


def show_share(results: Results, options: ExportOptions) -> None:
    st.markdown(
        "The whole run as one file. A colleague uploads it on their Evaluate page, or opens it with `load_run`."
    )
    with_images = widgets.toggle(
        "With the images", "with_images", help="Without them, all scores work but the viewer is empty."
    )
    if with_images:  # A download cannot show an error, so the likeliest one is looked for now.
        dataset, method = next(cell for cell in results.cells if len(results.rows(*cell)))
        Sample(results.run, dataset, int(results.rows(dataset, method)[0]), options.roots).prediction(method)
    _downloads(results, replace(options, with_images=with_images), results.run.id, {EXTENSION: "Shared run"})


def show_protocol(results: Results) -> None:
    st.caption("The protocol, for your paper:")
    st.code(protocol_sentence(results), None, wrap_lines=True)
