"""The session's choices. The URL holds all of them, so that a reload, a pasted link and Back restore every page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar, cast

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from evaluator import internals
from evaluator.ui.kit.choices import KINDS, Choices, Query, Selection, as_texts, declaration_of

Kind = TypeVar("Kind", bound=Choices)
Value = str | int | float | bool | Iterable[str] | None


@dataclass
class _Session:
    choices: dict[type[Choices], Choices]
    of_other_runs: dict[str, Query] = field(default_factory=dict)
    has_read_url: bool = False


def _parsed(query: Query) -> dict[type[Choices], Choices]:
    return {kind: kind.from_query(query) for kind in KINDS}


def _session() -> _Session:
    if "choices" not in st.session_state:
        st.session_state["choices"] = _Session(_parsed({}))
    return st.session_state["choices"]


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def of(kind: type[Kind]) -> Kind:
    return cast(Kind, _session().choices[kind])


def as_query(kinds: Iterable[type[Choices]] = KINDS) -> dict[str, list[str]]:
    return {name: texts for kind in kinds for name, texts in of(kind).as_query().items()}


def texts_of(name: str) -> list[str]:
    """Return a parameter as the URL has it. It is for controls, which know their field only by its name."""
    return of(declaration_of(name)[0]).as_query().get(name, [])


def text_of(name: str) -> str:
    return next(iter(texts_of(name)), "")


def adopt_url() -> None:
    """Follow a link, a reload or Back. Any other URL that the browser sends may be older than the session's choices."""
    session = _session()
    if not session.has_read_url or internals.is_back_or_forward(get_script_run_ctx()):
        session.choices = _parsed(_url())
        session.has_read_url = True


def publish_url() -> None:
    if (query := as_query()) != _url():
        st.query_params.from_dict(query)


def update(**values: Value) -> None:
    """Set some fields, with None for the default, and reset those that follow them."""
    given = {name: as_texts(value) for name, value in values.items()}
    changed = {name for name, texts in given.items() if texts != texts_of(name)}
    query = as_query()
    kept = {name: texts for name, texts in query.items() if changed.isdisjoint(_follows(name))}
    _session().choices = _parsed(kept | given)


def _follows(name: str) -> tuple[str, ...]:
    return declaration_of(name)[1].metadata.get("follows", ())


def defaults_for(kind: type[Choices]) -> dict[str, Value]:
    """Return the values for `update` that start a page afresh."""
    return {name: None for name in of(kind).as_query() if not declaration_of(name)[1].metadata.get("lasts")}


def switch_run(run_id: str | None, keep: bool = False) -> None:
    """Each run has choices of its own, unless the present ones are to be kept."""
    session = _session()
    if not keep:
        session.of_other_runs[of(Selection).run] = as_query(kind for kind in KINDS if kind.is_of_a_run)
        own = session.of_other_runs.get(run_id, {}) if run_id else {}
        session.choices = _parsed({**as_query(kind for kind in KINDS if not kind.is_of_a_run), **own})
    update(run=run_id)
