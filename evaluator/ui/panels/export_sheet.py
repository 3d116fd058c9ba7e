"""The Export page's panel for the methods sheet: an editable table, with upload and download."""

import numpy as np
import pandas as pd
import streamlit as st

from evaluator.errors import InputError
from evaluator.inputs.files.refs import digest
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.inputs.text import LARGEST_FILE
from evaluator.reports.tables.csv import safe_csv
from evaluator.reports.tables.sheet import sheet_frame
from evaluator.ui.kit import clicks, state, widgets
from evaluator.ui.kit.context import Context
from evaluator.ui.kit.downloads import file_stem
from evaluator.ui.kit.encodings import choose_encoding
from evaluator.ui.kit.text import message

_PLACE = "№"
_REPORT, _UPLOADS = "sheet-report", "sheet-uploads"


def _store(context: Context, data: bytes, name: str, encoding: str | None) -> None:
    hidden = context.run.described().listed.keys() - context.results.listed.keys()
    try:
        report = context.run.add_sheet(data, name, encoding)
    except InputError as error:
        st.error(message(error.message))
        return
    st.session_state[_REPORT] = context.run.id, report
    st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1  # A new uploader forgets its file.
    # The ticks list the methods in an order, which must become the sheet's, and with its new rows.
    shown = [method for method in context.run.described().listed if method not in hidden]
    state.update(ours=None, methods=shown if hidden else None)
    st.rerun()


def _in_typed_order(edited: pd.DataFrame) -> pd.DataFrame:
    """A row that was given another's place takes it, whether it moves up or down."""
    places = edited[_PLACE].astype(float)
    moves = np.sign(places - np.arange(1, len(edited) + 1))
    return edited.iloc[np.lexsort([moves, places])].drop(columns=_PLACE)


def _edit(context: Context, stored: pd.DataFrame) -> None:
    """Edits wait in the session until they are saved, also while another tab is open or a save is refused."""
    key = f"sheet-{context.run.id}-{digest(stored.to_csv().encode())}"
    start, latest = st.session_state.get(f"{key}-draft", (stored, stored))
    if key not in st.session_state:  # The editor is new, and knows nothing of earlier edits.
        start = latest.reset_index(drop=True)
    height = min(80 + 33 * len(start), 640)
    edited = st.data_editor(start, hide_index=True, num_rows="dynamic", height=height, placeholder="", key=key)
    st.session_state[f"{key}-draft"] = start, edited
    with widgets.toolbar():
        is_saved = clicks.button("Save", type="primary")
        example = f"New column, such as Backbone or {context.results.datasets[0]}/s"
        column = st.text_input(
            "New column", key=f"{key}-column", placeholder=example, label_visibility="collapsed", width=360
        ).strip()
        is_added = clicks.button("Save and add the column")
        if edited.to_csv(index=False) != stored.to_csv(index=False):
            st.caption("Not saved yet")
    if is_saved or is_added:
        if column and column not in edited:
            edited = edited.assign(**{column: ""})
        table = _in_typed_order(edited)
        _store(context, table.to_csv(index=False).encode(), "The table", "utf-8")


def show_sheet(context: Context) -> None:
    run = context.run
    table = sheet_frame(run.described())
    st.caption(
        f"A row for each method, in the order of your table. To move one, change its {_PLACE} and save. `label`, "
        "`cite`, `group` and `ours` shape the table, and a column such as `SOD/maxF` holds quoted scores, also for "
        "methods without maps. Any other column is a fact to show."
    )
    run_id, report = st.session_state.get(_REPORT, (None, ""))
    if run_id == run.id:
        st.success(message(report))
    _edit(context, pd.concat([pd.Series(range(1, len(table) + 1), name=_PLACE, dtype=float), table], axis=1))
    with widgets.toolbar():
        with widgets.popover("Upload", 480, icon=":material/upload:"):
            encoding = choose_encoding("sheet_encoding")
            key = f"sheet-upload-{st.session_state.get(_UPLOADS, 0)}"
            upload = st.file_uploader(
                "It replaces the table", ["csv", "tsv", "xlsx", "txt"], key=key, max_upload_size=LARGEST_FILE >> 20
            )
            if upload:
                _store(context, upload.getvalue(), upload.name, encoding)
        name = f"{file_stem(run, 'methods')}.csv"
        st.download_button("Download", safe_csv(table), name, "text/csv", on_click="ignore", icon=":material/download:")
        if run.notes.sheet.rows:
            with st.popover("Remove"):
                if clicks.button("Remove the sheet for everyone"):
                    run.set_sheet(Sheet())
                    st.session_state.pop(_REPORT, None)
                    st.rerun()
