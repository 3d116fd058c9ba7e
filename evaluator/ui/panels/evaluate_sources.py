"""The sources that the Evaluate page has been given: folders, archives and patterns."""

import os
from dataclasses import replace
from pathlib import Path

import streamlit as st

from evaluator import api, workspace
from evaluator.errors import InputError
from evaluator.inputs.files.foreign import annotation_formats
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.patterns import is_pattern
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.layout.toolkit import is_dataset_config
from evaluator.ui.kit import choices, clicks, frame, state
from evaluator.ui.kit.text import literal, message
from evaluator.ui.panels import evaluate_draft as draft
from evaluator.ui.server import access

_ROLE_LABELS = {"auto": "Detect what it holds"} | {name: f"Only {name}" for name in list(draft.ROLES)[1:]}


def _upload_folder(path: str) -> Path | None:
    uploads = workspace.home() / "uploads"
    return uploads / Path(path).relative_to(uploads).parts[0] if uploads in Path(path).parents else None


def as_typed(path: str) -> str:
    """From the upload's name or from the server's first folder on."""
    starts = filter(None, [_upload_folder(path), *(access.roots().folders or ())[:1]])
    start = next((start for start in starts if start in Path(path).parents), None)
    return Path(path).relative_to(start).as_posix() if start else path


def located(typed: str, near: str = "") -> str:
    """The reverse of `as_typed`. Of two uploads with one name, that of the path `near` is meant.

    A path that starts neither with an upload's name nor in the server's folder lies in the source that was added last.
    """
    path = Path(os.path.expanduser(typed.strip().strip("'\"")))  # noqa: PTH111  (never raises)
    uploads = filter(None, map(_upload_folder, [near, *(source.path for source in draft.sources())]))
    starts = [folder for folder in uploads if path.parts and (folder / path.parts[0]).is_file()]
    roots = access.roots().folders or [Path()]
    first = path.parts[0] if path.parts else ""
    if not (starts or (roots[0] / first).exists()):
        added = (Path(source.path) for source in reversed(draft.sources()) if not is_pattern(source.path))
        starts += [source for source in added if source.is_file() or is_pattern(first) or (source / first).exists()]
    return str(workspace.absolute([*starts, *roots][0] / path))


def show_matches(source: Source) -> bool:
    """Say what a pattern matches, or why it matches nothing. Returns whether it matches."""
    encoding = state.of(choices.Draft).encoding or None
    try:
        count = draft.remembered(
            "matches", (source, encoding), "Counting", lambda: api.count_matches(source, access.roots(), encoding)
        )
    except InputError as error:
        st.error(message(error.message))
        return False
    st.caption(literal(count))
    return True


def _edited(source: Source, index: int) -> Source | None:
    """A row for one source. Returns it as the user left it; None if it was removed."""
    key = f"source-{index}-{draft.short_key(repr(source))}"
    shown = as_typed(source.path)
    role_names = list(draft.ROLES)
    is_editable = source.role is not None and access.roots().allows(source.path) and is_pattern(Path(source.path))
    path = source.path
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            if is_editable:
                del role_names[0]
                typed = st.text_input("Pattern", shown, key=f"{key}-path", label_visibility="collapsed")
                path = path if typed == shown else located(typed, source.path)
            else:
                st.text(shown if _upload_folder(source.path) else source.path, width="stretch")
            name = source.name
            if source.role in ("mask", "prediction"):
                what = "Dataset's name" if source.role == "mask" else "Method's name"
                name = st.text_input(
                    what, name, key=f"{key}-name", placeholder=what, label_visibility="collapsed", width=160
                )
            now = role_names.index(draft.ROLE_NAMES[source.role])
            role = st.selectbox(
                "Holds",
                role_names,
                now,
                _ROLE_LABELS.__getitem__,
                f"{key}-role",
                label_visibility="collapsed",
                width=200,
            )
            if clicks.button("Remove", key=f"{key}-remove"):
                return None
        if is_editable and not show_matches(source):
            st.session_state["has-failing-pattern"] = True
    return Source.named(path, draft.ROLES[role], name.strip())


def _is_config(source: Source) -> bool:
    """Return True for PySODEvalToolkit's JSON, and not for annotations."""
    if source.role or not source.path.lower().endswith(".json"):
        return False
    path = access.roots().check(source.path)
    return not annotation_formats([FileRef(path.name, str(path))])


def choose_sources() -> Recipe:
    """The page ends here until something usable is chosen."""
    sources = draft.sources()
    edited = [_edited(source, index) for index, source in enumerate(sources)]
    has_failing_pattern = st.session_state.pop("has-failing-pattern", False)
    if edited != sources:
        draft.set_sources(filter(None, edited))
        st.rerun()
    if not sources:
        st.caption(
            "Usual layouts are detected, such as `gt/<dataset>/` with `pred/<method>/<dataset>/`, and a pattern "
            "states any other. Nothing needs renaming."
        )
    if has_failing_pattern or not sources:
        frame.end_page()
    configs = [str(access.roots().check(source.path)) for source in sources if _is_config(source)]
    datasets = [path for path in configs if is_dataset_config(Path(path))]
    if len(datasets) > 1:
        raise InputError("Keep one dataset config.")
    others = tuple(source for source in sources if not _is_config(source))
    recipe = Recipe(others, "".join(datasets), tuple(path for path in configs if path not in datasets))
    return replace(recipe, joins_clips=bool(state.of(choices.Draft).join_clips))
