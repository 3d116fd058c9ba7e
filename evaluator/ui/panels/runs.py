"""The Runs page's list of runs."""

from dataclasses import replace
from functools import partial

import streamlit as st

from evaluator import api, workspace
from evaluator.inputs.names import fold
from evaluator.storage import store, trash
from evaluator.storage.notes import update_notes
from evaluator.ui.kit import choices, clicks, frame, state, widgets
from evaluator.ui.kit.progress import show_unfinished
from evaluator.ui.kit.text import literal
from evaluator.ui.panels import evaluate_draft
from evaluator.ui.server import access, open_runs, scoring

_PAGE = 10
_DIALOG = "open-dialog"
_NEW_BOARD = "board-was-made"
_DELETED = "deleted-runs"  # those that were deleted on this visit of the page, by id


def _stop_editing() -> None:
    st.session_state.pop(_DIALOG, None)


@st.dialog("Rename and annotate", on_dismiss=_stop_editing)
def _edit(info: store.RunInfo) -> None:
    """`info` is the run as it was when the dialog opened."""
    with st.form("notes", border=False):
        name = st.text_input("Name", info.name, max_chars=200)
        text = st.text_area("Note", info.notes.text)
        if st.form_submit_button("Save", type="primary"):
            _stop_editing()
            edited = replace(info.notes, name=info.notes.name if name == info.name else name.strip(), text=text)
            update_notes(store.folder_of(info.id), lambda latest: latest.with_edit(info.notes, edited))
            st.rerun()


@st.dialog("Make a board", on_dismiss=_stop_editing)
def _make_board(info: store.RunInfo) -> None:
    st.caption("A board keeps this run's masks, settings and columns, and grows as people send it their results.")
    with st.form("board", border=False):
        name = st.text_input("Name of the board", placeholder="such as polyps-2027", max_chars=40)
        hides_masks = st.checkbox("Hide the masks from guests", True)
        if st.form_submit_button("Create", type="primary"):
            board = api.create_board(name, info.id, hides_masks)
            _stop_editing()
            state.switch_run(board.id)
            st.session_state[_NEW_BOARD] = True
            st.rerun()


def _delete(info: store.RunInfo) -> None:
    _stop_editing()
    st.session_state[_DELETED][info.id] = info, open_runs.delete_run(info.id)
    if state.of(choices.Selection).run == info.id:
        state.switch_run(None)


def _show_deleted(deleted: trash.DeletedRun) -> None:
    """It keeps the run's place, so that no other run's button moves under the pointer."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if clicks.button("Undo", key=f"undo-{deleted.id}", icon=":material/undo:"):
            trash.restore(deleted)
            st.rerun()
        with st.container(gap=None):
            st.markdown(literal(f"{deleted.name} is in the trash."))
            st.caption(f"It stays there for {trash.DAYS_KEPT} days.")


def _actions(info: store.RunInfo) -> None:
    recipe = info.manifest.recipe if info.manifest and info.state == "complete" else None
    if recipe and clicks.button("Open", key=f"open-{info.id}"):
        state.switch_run(info.id)
        frame.go("leaderboard")
    if recipe and not info.is_recording and clicks.button("Add a method", key=f"add-{info.id}"):
        frame.go("evaluate", **evaluate_draft.parameters(recipe) | {"base": info.id, "adds": not recipe.paths or None})
    about = "Score new and changed files from the same folders, as a new run. A method whose folder is gone is kept."
    if recipe and recipe.paths and clicks.button("Refresh", key=f"refresh-{info.id}", help=about):
        state.switch_run(scoring.start(open_runs.open_run(info.id).as_refresh(), info.notes))
        frame.go("leaderboard")
    if recipe and clicks.button("Make a board", key=f"board-{info.id}", help="A leaderboard that others submit to."):
        st.session_state[_DIALOG] = partial(_make_board, info)
    if info.manifest and clicks.button("Rename", key=f"edit-{info.id}"):
        st.session_state[_DIALOG] = partial(_edit, info)
    if info.state != "running":
        st.button("Delete", key=f"delete-{info.id}", on_click=_delete, args=(info,))


def _searched(runs: list[store.RunInfo]) -> list[store.RunInfo]:
    """Those that have every typed word in their name, note, id, date, methods or datasets."""
    if len(runs) < 2:
        return runs
    about = "Search names, notes, methods and datasets"
    words = fold(
        widgets.text("Search the runs", "find", placeholder=about, label_visibility="collapsed", live="300ms")
    ).split()

    def text_of(info: store.RunInfo) -> str:
        cells = [f"{cell.dataset} {cell.method}" for cell in info.manifest.cells] if info.manifest else []
        labels = [row.label for row in info.notes.sheet.rows]
        return fold(" ".join([info.name, info.notes.text, info.id, info.created, *cells, *labels]))

    found = [info for info in runs if all(word in text_of(info) for word in words)]
    if not found:
        st.info("No run has all of these words.")
    return found


def _show_run(info: store.RunInfo) -> None:
    leader = api.leader_of(info, access.roots())
    facts = [info.created, info.contents, leader and f"led by {leader}", workspace.print_size(info.size), info.id]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.markdown(f"**{literal(info.name)}**")
            st.caption(literal(" · ".join(filter(None, facts))))
        _actions(info)
    if info.notes.text:
        st.text(info.notes.text)
    if info.state != "complete":
        show_unfinished(info)


def show_runs() -> None:
    if st.session_state.pop(_NEW_BOARD, False):  # Only now does the navigation have that page.
        frame.go("submit")
    if frame.is_arrival():
        _stop_editing()
        st.session_state[_DELETED] = {}
    living = {info.id: info for info in store.list_runs()}
    just_deleted = {
        run_id: (info, deleted)
        for run_id, (info, deleted) in st.session_state.setdefault(_DELETED, {}).items()
        if deleted.folder.exists() and run_id not in living
    }
    runs = store.newest_first([*living.values(), *(info for info, _ in just_deleted.values())])
    if not runs:
        st.info("There are no runs yet.")
        st.page_link(frame.page_path("evaluate"), label="Evaluate results", icon=":material/arrow_forward:")
    runs = _searched(runs)
    cards = st.container()
    page = widgets.page_of(len(runs), _PAGE, "runs_page")
    for info in runs[page]:
        with cards.container(border=True, key=f"run-{info.id}"):
            if info.id in living:
                _show_run(info)
            else:
                _show_deleted(just_deleted[info.id][1])
    # It is opened anew on each rerun, as when a job ends, so that what was typed into it stays.
    if _DIALOG in st.session_state:
        st.session_state[_DIALOG]()
