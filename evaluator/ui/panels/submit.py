"""The Submit page: sending an entry to a board, and all that were sent."""

import streamlit as st

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.storage import board_files, boards, store
from evaluator.storage.board_files import Board, Entry
from evaluator.ui.kit import choices, clicks, frame, state, widgets
from evaluator.ui.kit.text import literal, message
from evaluator.ui.server import guests, submissions

_SENT = "entries-sent"
_PAGE = 20


def choose_board() -> Board:
    if guest := guests.current():
        return guest.board
    names = board_files.names()
    chosen = state.of(choices.Selection).run.removeprefix(board_files.PREFIX)
    index = names.index(chosen) if chosen in names else 0
    board = board_files.read(st.selectbox("Board", names, index, width=240) if names[1:] else names[0])
    if board.name != chosen:
        state.switch_run(board.id)
    return board


def _sender() -> str:
    guest = guests.current()
    return guest.sender if guest else ""


def show_form(board: Board) -> None:
    datasets = [dataset.name for dataset in store.open_run(board.id).manifest.datasets]
    limit = limits.GUEST_UPLOAD if _sender() else limits.UPLOAD
    sent = st.session_state.get(_SENT, 0)  # New keys clear the form.
    with st.form("submit"):
        label = literal(f"A zip of one method's predictions. The datasets are: {', '.join(datasets)}.")
        file = st.file_uploader(label, key=f"entry-{sent}", max_upload_size=max(limit.value >> 20, 1))
        with widgets.toolbar():
            method = st.text_input("Method", key=f"method-{sent}")
            by = st.text_input("Your name", key="sender-name")
            replaces = st.checkbox("Replace", key=f"replace-{sent}", help="Take the place of your entry of this name.")
            if not st.form_submit_button("Submit", type="primary"):
                return
        try:
            if file is None:
                raise InputError("Choose a file first.")
            submissions.submit(board.name, file.name, file.getvalue(), method, by, _sender(), replaces)
        except InputError as error:
            st.error(message(error.message))
            return
    st.session_state[_SENT] = sent + 1
    st.rerun()


def _show_entry(board: Board, entry: Entry) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.markdown(f"**{literal(entry.method)}**")
            st.caption(literal(f"{entry.byline} · {entry.state}"))
        if _sender() in ("", entry.sender) and entry.state != "refused":
            label, change = ("Withdraw", boards.withdraw) if entry.holds_its_name else ("Restore", boards.restore)
            st.button(label, f"{label}-{entry.id}", on_click=change, args=(board.name, entry.id, _sender()))
    if entry.state == "queued" and (progress := submissions.progress_of(entry)):
        pairs = f": {progress.done:,} of {progress.total:,} pairs" if progress.total else ""
        st.progress(progress.done / max(progress.total, 1), progress.stage + pairs)
    if entry.error:
        st.error(message(entry.error))


@st.fragment(run_every=1)
def show_entries(name: str) -> None:
    board = board_files.read(name)
    entries = board.shown_to(_sender())[::-1]
    cards = st.container()
    for entry in entries[widgets.page_of(len(entries), _PAGE, "entries_page")]:
        with cards.container(border=True, key=f"card-{entry.id}"):
            _show_entry(board, entry)


def show_guest_link(board: Board) -> None:
    if guests.current():
        return
    with widgets.popover("Guest link", 640, icon=":material/link:"):
        if clicks.button("Renew, and end the old link"):
            board = boards.renew_link(board.name)
        st.code(board.guest_link((st.context.url or "").rpartition("/")[0]), language=None, wrap_lines=True)
        sees = "scores of whole datasets" if board.hides_masks else "this board with its masks"
        st.caption(f"Whoever has it sees {sees}, and can submit.")


def link_to_scores(board: Board) -> None:
    guest = guests.current()
    page = guest.pages[0] if guest else "leaderboard"
    st.page_link(frame.page_path(page), icon=":material/arrow_forward:", query_params={"run": board.id})
