"""The Evaluate page's ways to add files: by upload, on the server, by a pattern, or from an earlier run."""

import os
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from evaluator import api, internals
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.patterns import is_pattern
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.names import ARCHIVE_EXTENSIONS, fold, is_archive, natural_key
from evaluator.inputs.text import printable
from evaluator.reports.html.rendering import render
from evaluator.storage import sharing, store
from evaluator.storage.uploads import store_upload
from evaluator.ui.kit import choices, clicks, frame, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.text import message
from evaluator.ui.panels import evaluate_draft as draft
from evaluator.ui.panels.evaluate_sources import located, show_matches
from evaluator.ui.server import access

_MOST_ENTRIES = 600
_EXAMPLES = {
    "masks": "gt/{dataset}/{image}.png",
    "predictions": "results/{method}/{dataset}/{image}.png",
    "photos": "images/{dataset}/{image}.jpg",
}


def _add(path: Path, role: Role | None = None) -> None:
    if path.suffix == f".{sharing.EXTENSION}":
        state.switch_run(sharing.open_shared(path).id)
        frame.go("leaderboard")
    draft.set_sources([*draft.sources(), Source(str(path), role)])


def _forget(uploads: Sequence[UploadedFile]) -> None:
    if context := get_script_run_ctx():
        for upload in uploads:
            internals.forget_upload(context, upload.file_id)
            upload.close()


def _upload() -> None:
    # A new key empties the widget.
    round_number = st.session_state.setdefault("upload-round", 0)
    kinds = sorted({extension.rpartition(".")[2] for extension in ARCHIVE_EXTENSIONS} | {"json", sharing.EXTENSION})
    uploads = st.file_uploader(
        "Archives with masks and predictions, together or apart",
        kinds,
        True,
        f"upload-{round_number}",
        help="Also COCO files, PySODEvalToolkit's configs and shared runs. "
        f"Above {limits.UPLOAD.value / 2**30:g} GB, browse the server.",
    )
    if uploads:
        st.session_state["upload-round"] += 1
        try:
            for upload in uploads:
                _add(store_upload(upload.name, upload.getvalue()))
        finally:
            _forget(uploads)
        st.rerun()


def _children(folder: Path, start: str) -> list[tuple[str, Path]]:
    """The folders, and then the files that can be added, whose names start so."""
    try:
        paths = [path for path in folder.iterdir() if path.name[0] != "." and fold(path.name).startswith(fold(start))]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None
    paths.sort(key=lambda path: natural_key(path.name))
    folders = [(f"{path.name}/", path) for path in paths if os.path.isdir(path)]  # noqa: PTH112  (never raises)
    files = [path for path in paths if is_archive(path.name) or path.suffix in (".json", f".{sharing.EXTENSION}")]
    return folders + [(path.name, path) for path in files]


def _browse() -> None:
    roots = access.roots()
    if not roots.folders:
        raise InputError("This server may read no folder. Start it with `maskboard serve --root FOLDER`, or upload.")
    bar = widgets.toolbar()
    with bar:
        typed = widgets.text("Folder or file on the server", "folder", placeholder=str(roots.folders[0]))
    path = roots.check(roots.folders[0] / os.path.expanduser(typed.strip().strip('"')))  # noqa: PTH111  (never raises)
    exists = os.path.exists(path)  # noqa: PTH110
    folder = path if os.path.isdir(path) else roots.check(path.parent)  # noqa: PTH112
    children = _children(folder, "" if exists else path.name) if os.path.isdir(folder) else []  # noqa: PTH112
    if not (exists or children):
        raise InputError(f"There is no {path} on the server.")
    if exists and clicks.button(
        "Add this folder" if path == folder else "Add this file", within=bar, icon=":material/add:"
    ):
        _add(path)
        st.rerun()

    ways_out = [("↑ ..", folder.parent)] if folder.parent != folder and roots.allows(folder.parent) else []
    ways_out += [(f"⌂ {root}", root) for root in roots.folders if root != folder]
    listed = [(printable(label), printable(str(target))) for label, target in ways_out + children[:_MOST_ENTRIES]]
    if clicked := clickable(render("folder", entries=listed), "browser"):
        target = roots.check(clicked["path"])
        if target.is_dir():
            state.update(folder=str(target))
        else:
            _add(target)
        st.rerun()
    if len(children) > _MOST_ENTRIES:
        st.caption(
            f"These are the first {_MOST_ENTRIES} of {len(children):,}. Add the start of a name to the path above."
        )


def _pattern() -> None:
    bar = widgets.toolbar()
    with bar:
        kind = widgets.select("Pattern of", "pattern_of", list(_EXAMPLES), show=str.capitalize, width=170)
        typed = widgets.text("Pattern", "pattern", placeholder=_EXAMPLES[kind], live="500ms").strip()
    if not typed:
        st.caption(
            "A pattern says exactly where files are, and nothing is detected. Its fields are `{dataset}`, `{method}`, "
            "`{group}`, `{image}`, `{seed}` and `{step}`; `*` matches within a name and `**` skips folders. "
            "It starts in the source that you added last, in the server's folder, or with the name of an upload."
        )
        return
    source = Source(located(typed), draft.ROLES[kind])
    if show_matches(source) and clicks.button("Add this pattern", within=bar, icon=":material/add:"):
        draft.set_sources(api.without_restated([*draft.sources(), source], bool(state.of(choices.Draft).base)))
        state.update(pattern=None, pattern_of="predictions")
        st.rerun()


def _earlier_masks() -> None:
    known: dict[str, str] = {}
    for info in store.list_runs():
        for text in info.manifest.mask_sources if info.manifest else ():
            path = Path(text)
            if info.manifest and access.roots().allows(path) and (path.exists() or is_pattern(path)):
                datasets = ", ".join(dataset.name for dataset in info.manifest.datasets)
                known.setdefault(text, f"{printable(path.name)}: {datasets} (run of {info.created})")
    if not known:
        st.caption("The masks of your runs will be offered here, so that later results can come without them.")
        return
    with widgets.toolbar():
        chosen = st.selectbox("Masks from an earlier run", list(known), format_func=known.__getitem__)
        if clicks.button("Add these masks", icon=":material/add:"):
            _add(Path(chosen), "mask")
            st.rerun()


def offer_ways_to_add() -> None:
    ways = {
        "upload": ("Upload", _upload),
        "browse": ("Browse the server", _browse),
        "pattern": ("Pattern", _pattern),
        "earlier": ("Earlier masks", _earlier_masks),
    }
    way = widgets.segments(
        "Add files", "way", list(ways), "upload", lambda name: ways[name][0], label_visibility="collapsed"
    )
    try:
        ways[way][1]()
    except InputError as error:
        st.error(message(error.message))
