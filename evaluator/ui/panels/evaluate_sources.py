"""The Evaluate page's first step: choosing files, by upload or on the server."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import streamlit as st

from evaluator import workspace
from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.layout.recipe import Recipe, Source
from evaluator.inputs.layout.toolkit import is_dataset_config
from evaluator.inputs.names import ARCHIVE_EXTENSIONS, is_archive, natural_key
from evaluator.inputs.text import printable
from evaluator.reports.html.rendering import render
from evaluator.storage import sharing, store
from evaluator.storage.uploads import store_upload
from evaluator.ui.kit import frame, state, widgets
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.text import literal
from evaluator.ui.server import access

_ROLES: dict[str, Any] = {"auto": None, "masks": "mask", "predictions": "prediction", "photos": "photo"}
_ROLE_NAMES = {role: name for name, role in _ROLES.items()}
_MOST_ENTRIES = 600


def encode_sources(recipe: Recipe) -> list[str]:
    """As URL parameters, "role:method:path", so that a reload loses nothing."""
    configs = [Source(path) for path in filter(None, [recipe.dataset_json, *recipe.method_jsons])]
    return [
        f"{_ROLE_NAMES[s.role]}:{quote(s.method, safe='')}:{printable(s.path)}" for s in (*recipe.sources, *configs)
    ]


def _chosen() -> list[Source]:
    parts = [text.split(":", 2) for text in state.get_all("source") if text.count(":") >= 2]
    return [Source(path, _ROLES.get(role), unquote(method)) for role, method, path in parts]


def _choose(sources: list[Source]) -> None:
    state.update(source=encode_sources(Recipe(tuple(dict.fromkeys(sources)))))


def _add(path: Path, role: Any = None) -> None:
    if path.suffix == f".{sharing.EXTENSION}":
        state.switch_run(sharing.open_shared(path).id)
        frame.go("leaderboard")
    _choose([*_chosen(), Source(str(path), role)])


def _upload() -> None:
    # A new key makes Streamlit forget the files, which it would otherwise keep in memory.
    round_number = st.session_state.setdefault("upload-round", 0)
    kinds = sorted({extension.rpartition(".")[2] for extension in ARCHIVE_EXTENSIONS} | {"json", sharing.EXTENSION})
    uploads = st.file_uploader(
        "Archives with masks and predictions, together or apart",
        kinds,
        True,
        f"upload-{round_number}",
        help="Also PySODEvalToolkit's configs and shared runs. "
        f"Above {limits.UPLOAD.value / 2**30:g} GB, browse the server.",
    )
    if uploads:
        st.session_state["upload-round"] += 1
        for upload in uploads:
            _add(store_upload(upload.name, upload.getbuffer()))
        st.rerun()


def _entries(folder: Path) -> list[tuple[str, Path]]:
    roots = access.roots()
    try:
        children = sorted(
            (path for path in folder.iterdir() if path.name[0] != "."),
            key=lambda path: natural_key(path.name),
        )
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None
    entries = [("↑ ..", folder.parent)] if folder.parent != folder and roots.allows(folder.parent) else []
    entries += [(f"⌂ {root}", root) for root in roots.folders or () if root != folder]
    entries += [(f"{path.name}/", path) for path in children if os.path.isdir(path)]  # noqa: PTH112  (never raises)
    return entries + [
        (p.name, p) for p in children if is_archive(p.name) or p.suffix in (".json", f".{sharing.EXTENSION}")
    ]


def _browse() -> None:
    roots = access.roots()
    if not roots.folders:
        raise InputError("This server may read no folder. Start it with `maskboard serve --root FOLDER`, or upload.")
    bar = widgets.toolbar()
    with bar:
        typed = widgets.text("Folder or file on the server", "folder", placeholder=str(roots.folders[0]))
    path = roots.check(roots.folders[0] / os.path.expanduser(typed.strip().strip('"')))  # noqa: PTH111  (never raises)
    if not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"There is no {path} on the server.")
    if bar.button("Add this folder" if path.is_dir() else "Add this file", icon=":material/add:"):
        _add(path)
        st.rerun()
    entries = _entries(path if path.is_dir() else path.parent)[:_MOST_ENTRIES]
    listed = [(printable(label), printable(str(target))) for label, target in entries]
    if clicked := clickable(render("folder", entries=listed), "browser"):
        target = roots.check(clicked["path"])
        if target.is_dir():
            state.update(folder=str(target))
        else:
            _add(target)
        st.rerun()


def _earlier_masks() -> None:
    known: dict[str, str] = {}
    for info in store.list_runs():
        for path in info.manifest.mask_sources if info.manifest else ():
            if info.manifest and access.roots().allows(path) and Path(path).exists():
                datasets = ", ".join(dataset.name for dataset in info.manifest.datasets)
                known.setdefault(path, f"{printable(Path(path).name)}: {datasets} (run of {info.created})")
    if not known:
        st.caption("The masks of your runs will be offered here, so that later results can come without them.")
        return
    with widgets.toolbar():
        path = st.selectbox("Masks from an earlier run", list(known), format_func=known.__getitem__)
        if st.button("Add these masks", icon=":material/add:"):
            _add(Path(path), "mask")
            st.rerun()


def _show_chosen(sources: list[Source]) -> None:
    for index, source in enumerate(sources):
        is_upload, others = Path(source.path).is_relative_to(workspace.home() / "uploads"), list(sources)
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.text(Path(source.path).name if is_upload else source.path, width="stretch")
            now = _ROLE_NAMES[source.role]
            shown = {"auto": "Detect what it holds"} | {name: f"Only {name}" for name in list(_ROLES)[1:]}
            role = st.selectbox(
                "Holds",
                list(_ROLES),
                list(_ROLES).index(now),
                shown.__getitem__,
                f"role-{index}-{source}",
                label_visibility="collapsed",
                width=200,
            )
            if st.button("Remove", key=f"remove-{index}"):
                del others[index]
            elif role != now:
                others[index] = replace(source, role=_ROLES[role])
        if others != sources:
            _choose(others)
            st.rerun()


def choose_sources() -> Recipe:
    """The page ends here until something is chosen."""
    ways = {
        "upload": ("Upload", _upload),
        "browse": ("Browse the server", _browse),
        "earlier": ("Earlier masks", _earlier_masks),
    }
    way = widgets.segments(
        "Add files", "way", list(ways), "upload", lambda name: ways[name][0], label_visibility="collapsed"
    )
    try:
        ways[way][1]()
    except InputError as error:
        st.error(literal(str(error)))
    sources = _chosen()
    _show_chosen(sources)
    if not sources:
        st.caption(
            "Any usual layout works, such as `gt/<dataset>/` with `pred/<method>/<dataset>/`. Nothing needs renaming."
        )
        frame.end_page()
    configs = [str(access.roots().check(source.path)) for source in sources if source.path.lower().endswith(".json")]
    datasets = [path for path in configs if is_dataset_config(Path(path))]
    if len(datasets) > 1:
        raise InputError("Keep one dataset config.")
    others = tuple(source for source in sources if not source.path.lower().endswith(".json"))
    return Recipe(others, "".join(datasets), tuple(path for path in configs if path not in datasets))
