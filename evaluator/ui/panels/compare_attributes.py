"""The Compare page's controls for users' own attributes: adding, renaming and removing them."""

from typing import NamedTuple

import streamlit as st

from evaluator import api
from evaluator.errors import InputError
from evaluator.inputs.text import LARGEST_FILE
from evaluator.ui.kit import choices, state, widgets
from evaluator.ui.kit.encodings import choose_encoding
from evaluator.ui.kit.text import literal, message, with_controls

_LAST_READ = "attributes-read"


class _Reading(NamedTuple):
    run_id: str
    file_id: str
    encoding: str | None
    new_names: set[str]
    report: str


def _read_upload(run: api.OpenRun) -> None:
    st.caption("A table with a row per image or sequence and a column per attribute, or a text file of names.")
    upload = st.file_uploader("Attributes", ["csv", "tsv", "xlsx", "txt", "lst"], max_upload_size=LARGEST_FILE >> 20)
    encoding = choose_encoding("attributes_encoding")
    if not upload:
        return
    last: _Reading | None = st.session_state.get(_LAST_READ)
    is_same_file = last is not None and (last.run_id, last.file_id) == (run.id, upload.file_id)
    if last and is_same_file and last.encoding == encoding:
        st.text(with_controls(last.report))
        return
    before = set(run.notes.attributes)
    try:
        file = run.add_attributes(upload.getvalue(), upload.name, encoding)
    except InputError as error:
        st.error(message(error.message))
        return
    if last and is_same_file:
        # Headings that the other encoding garbled must not stay.
        for name in (last.new_names & before) - set(file.attributes):
            run.remove_attribute(name)
    if chosen := state.of(choices.Compare).facets:
        state.update(facets=[*file.attributes, *chosen])
    st.session_state[_LAST_READ] = _Reading(
        run.id, upload.file_id, encoding, set(file.attributes) - before, file.report
    )
    st.rerun()


def _edit(run: api.OpenRun, name: str) -> None:
    with st.form(f"attribute-{name}", border=False), widgets.toolbar():
        new_name = st.text_input(literal(f"Name of {name}"), name)
        if st.form_submit_button("Rename"):
            run.rename_attribute(name, new_name)
            st.rerun()
        if st.form_submit_button("Remove"):
            run.remove_attribute(name)
            st.rerun()


def edit_attributes(run: api.OpenRun) -> None:
    with widgets.popover("Add your own", 520, icon=":material/upload:"):
        _read_upload(run)
        for name in run.notes.attributes:
            _edit(run, name)
