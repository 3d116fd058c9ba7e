"""The Runs page's upkeep: disk use, unused uploads, the cache and the trash."""

import math
from collections.abc import Iterable
from pathlib import Path

import streamlit as st

from evaluator import own_files, workspace
from evaluator.engine.cache import cache_path, clear_cache
from evaluator.inputs.names import counted
from evaluator.storage import tidying, trash
from evaluator.ui.kit import clicks, widgets
from evaluator.ui.kit.text import literal

_PAGE = 10


def _size_of(paths: Iterable[Path]) -> str:
    return workspace.print_size(sum(map(workspace.disk_use, paths)))


def show_disk_use() -> None:
    runs = _size_of(own_files.on_shelf("runs"))
    uploads = _size_of([*own_files.on_shelf("uploads"), *own_files.on_shelf("unpacked")])
    cache = _size_of([cache_path()])
    unused = tidying.unused_inputs()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"Runs {runs}, uploads {uploads}, cache {cache} in {workspace.home()}", width="stretch")
        if unused:
            with st.popover("Unused uploads"):
                st.markdown(f"No run and no draft uses {_size_of(unused)} of uploads.")
                st.button("Remove them", on_click=tidying.remove_unused, args=(unused,))
        if cache_path().exists():
            about = "Runs stay as they are; later ones score every pair again."
            st.button("Clear the cache", on_click=clear_cache, help=about)


@st.dialog("Empty the trash?")
def _empty(deleted: list[trash.DeletedRun]) -> None:
    st.markdown(
        f"This removes {counted(len(deleted), 'run')} for good, with any upload that nothing else needs. "
        "Your own folders stay."
    )
    with st.container(horizontal=True):
        if clicks.button("Remove for good", type="primary"):
            tidying.remove_for_good(deleted)
            st.rerun()
        if clicks.button("Keep them"):
            st.rerun()


def show_trash() -> None:
    tidying.remove_for_good(run for run in trash.contents() if run.days_left <= 0)
    deleted = trash.contents()
    if not deleted:
        return
    with st.expander("Trash", icon=":material/delete:", key="trash"):
        rows = st.container()
        for run in deleted[widgets.page_of(len(deleted), _PAGE, "trash_page")]:
            with rows.container(horizontal=True, vertical_alignment="center"):
                with st.container(gap=None):
                    st.markdown(f"**{literal(run.name)}**")
                    days = counted(math.ceil(run.days_left), "day")
                    st.caption(literal(f"{days} left · {_size_of([run.folder])} · {run.id}"))
                if clicks.button("Restore", key=f"restore-{run.folder.name}"):
                    trash.restore(run)
                    st.rerun()
        if clicks.button("Empty the trash", icon=":material/delete_forever:"):
            _empty(deleted)
