"""The Evaluate page's draft as URL parameters, so that neither a reload nor a visit to another page loses any of it."""

import secrets
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar, cast, get_args
from urllib.parse import quote, unquote

import streamlit as st

from evaluator.inputs.files.listing import Role
from evaluator.inputs.files.refs import digest
from evaluator.inputs.layout.corrections import Correction, keys_of
from evaluator.inputs.layout.file_sets import Layout
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.layout.sources import Source
from evaluator.inputs.text import printable
from evaluator.memo import Memo
from evaluator.storage.uploads import hold_for_draft
from evaluator.ui.kit import choices, controls, state

Result = TypeVar("Result")
ROLES: dict[str, Role | None] = {"auto": None, "masks": "mask", "predictions": "prediction", "photos": "photo"}
ROLE_NAMES = {role: name for name, role in ROLES.items()}
_MEMO = "evaluate-memo"
_RESULTS_KEPT = 24


def remembered(name: str, inputs: Hashable, message: str, compute: Callable[[], Result]) -> Result:
    """The last result of a slow step, as long as its inputs are the same and the user stays on the page."""
    memo: Memo = st.session_state.setdefault(_MEMO, Memo(_RESULTS_KEPT))
    with st.spinner(message):
        return memo.get((name, inputs), compute)


def look_again() -> None:
    st.session_state.pop(_MEMO, None)


def _source_parameters(sources: Iterable[Source]) -> list[str]:
    return [
        f"{ROLE_NAMES[source.role]}:{quote(source.name, safe='')}:{printable(source.path)}"
        for source in dict.fromkeys(sources)
    ]


def sources() -> list[Source]:
    parts = [text.split(":", 2) for text in state.of(choices.Draft).source if text.count(":") >= 2]
    return [Source.named(path, ROLES.get(role), unquote(name)) for role, name, path in parts]


def set_sources(chosen: Iterable[Source]) -> None:
    """Other files may be of another task, so it is recognised anew, unless they join a run."""
    task = state.text_of("task") if state.of(choices.Draft).base else None
    state.update(source=_source_parameters(chosen), task=task)


def hold_uploads() -> None:
    """Keep the draft's uploads from being removed, as when a colleague empties the trash."""
    paths = [*(source.path for source in sources()), *state.texts_of("classes"), *state.texts_of("region")]
    if paths and not state.of(choices.Draft).draft:
        state.update(draft=secrets.token_hex(4))
    hold_for_draft(state.of(choices.Draft).draft, paths)


def short_key(key: str) -> str:
    return digest(ascii(key).encode())[:8]


def _correction_parameter(correction: Correction) -> str:
    names = (quote(name, safe="") for name in (correction.dataset, correction.method))
    return ":".join([short_key(correction.key), correction.role, *names])


def corrections(layout: Layout) -> tuple[Correction, ...]:
    """Those of the sets that are there now. The others wait for their source to come back."""
    keys = {short_key(key): file_set.key for file_set in layout.sets for key in keys_of(file_set)}
    by_key = {}
    for short, role, dataset, method in (
        text.split(":") for text in state.of(choices.Draft).fix if text.count(":") == 3
    ):
        if short in keys and role in get_args(Role):
            by_key[keys[short]] = Correction(keys[short], cast(Role, role), unquote(dataset), unquote(method))
    return tuple(by_key.values())


def add_corrections(added: Sequence[Correction]) -> None:
    replaced = tuple(short_key(correction.key) for correction in added)
    kept = [text for text in state.of(choices.Draft).fix if not text.startswith(replaced)]
    state.update(fix=[*kept, *map(_correction_parameter, added)])


def parameters(recipe: Recipe) -> dict[str, state.Value]:
    """The whole draft, started from a run's recipe."""
    configs = [Source(path) for path in filter(None, [recipe.dataset_json, *recipe.method_jsons])]
    inputs: dict[str, state.Value] = {
        "source": _source_parameters([*recipe.sources, *configs]),
        "fix": list(map(_correction_parameter, recipe.corrections)),
        "join_clips": recipe.joins_clips or None,
        "extras": recipe.metrics,
        "region": recipe.region or None,
        "encoding": recipe.encoding,
    }
    return state.defaults_for(choices.Draft) | inputs | controls.as_parameters(recipe.settings)


def clear() -> None:
    hold_for_draft(state.of(choices.Draft).draft, [])
    state.update(**state.defaults_for(choices.Draft))
    look_again()
