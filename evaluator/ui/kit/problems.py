"""The input report."""

from collections.abc import Sequence

import streamlit as st

from evaluator import api
from evaluator.advice import joined
from evaluator.inputs.problems import ProblemGroup, joined_by_kind
from evaluator.reports.models.frames import problems_frame
from evaluator.ui.kit.text import literal, message, with_controls
from evaluator.ui.server import guests

_ICONS = {"error": ":material/error:", "warning": ":material/warning:", "note": ":material/info:"}


def _show_all(groups: Sequence[ProblemGroup]) -> None:
    problems = [problem for group in groups for problem in group.problems]
    with st.container(horizontal=True, vertical_alignment="center"):
        is_wanted = st.toggle(f"List all {len(problems):,}", key="all-problems")
        st.download_button(
            "Problems as CSV",
            lambda: api.problems_csv(problems),
            "problems.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    if is_wanted:
        st.dataframe(problems_frame(problems, with_controls), hide_index=True)


def show_problems(groups: Sequence[ProblemGroup]) -> None:
    for group in joined_by_kind(groups):
        about = group.about
        alert = {"error": st.error, "warning": st.warning, "note": st.info}[about.severity]
        details = message(joined("\n", [*group.examples, about.remedy_on_pages or about.remedy]))
        alert(f"**{literal(group.headline)}**  \n{details}", icon=_ICONS[about.severity])
    if groups and not guests.current():  # The whole list has the server's paths.
        _show_all(groups)


def summary_line(groups: Sequence[ProblemGroup]) -> str:
    headlines = [group.headline for group in joined_by_kind(groups)]
    return " · ".join(headlines if len(headlines) <= 3 else [*headlines[:3], "…"])


def show_run_problems(groups: Sequence[ProblemGroup]) -> None:
    if groups:
        with st.expander(literal(f"Inputs · {summary_line(groups)}"), icon=_ICONS[groups[0].about.severity]):
            show_problems(groups)
