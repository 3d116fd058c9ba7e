"""Download buttons. A file is built only on the click."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from evaluator import api
from evaluator.reports.options import ExportOptions
from evaluator.reports.tables.csv import table_csv
from evaluator.results.results import Results
from evaluator.ui.kit import state

_LONGEST_STEM = 100


def file_stem(run: api.OpenRun, *words: str | None) -> str:
    """The run's name and what the file shows, in characters that every file system takes."""
    joined = " ".join(filter(None, [run.notes.name or run.id, *words]))
    return re.sub(r"\W+", "-", joined).strip("-")[-_LONGEST_STEM:]


def with_chosen_names(options: ExportOptions, results: Results) -> ExportOptions:
    """Add the names that were typed for the table, so that every figure has them too."""

    def renames(prefix: str, names: Iterable[str]) -> list[str]:
        return [f"{name}={typed}" for name in names if (typed := state.text_of(prefix + name))]

    return options.changed(
        rename_dataset=renames("name_of_", results.datasets),
        rename_column=renames("heading_of_", results.keys),
        maths=state.text_of("export_maths") == "1",
    )


def download_button(
    label: str, run: api.OpenRun, results: Results, keys: Sequence[str], options: ExportOptions, name: str, **looks: Any
) -> None:
    """The format follows the name's extension."""
    options = with_chosen_names(options, results)
    build = partial(run.export_bytes, results, keys or [results.usual_key], name.rpartition(".")[2], options)
    st.download_button(label, build, name, on_click="ignore", key=f"download-{label}-{name}", **looks)


def pdf_button(run: api.OpenRun, results: Results, options: ExportOptions, *words: str) -> None:
    """For a chart that is on the screen, at the far end of its toolbar."""
    st.space("stretch")
    download_button("PDF", run, results, [], options, f"{file_stem(run, *words)}.pdf", icon=":material/download:")


def csv_button(results: Results, table: Callable[[], pd.DataFrame], stem: str) -> None:
    """For a table as it is on the screen."""

    def build() -> bytes:
        return table_csv(table(), results)

    st.download_button("CSV", build, f"{stem}.csv", "text/csv", on_click="ignore", icon=":material/download:")
