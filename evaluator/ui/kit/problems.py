"""The input report."""

from collections.abc import Sequence

import streamlit as st

from evaluator.inputs.problems import ProblemGroup
from evaluator.ui.kit.text import literal

_ICONS = {"error": ":material/error:", "warning": ":material/warning:", "note": ":material/info:"}


def show_problems(groups: Sequence[ProblemGroup]) -> None:
    for group in groups:
        about = group.about
        alert = {"error": st.error, "warning": st.warning, "note": st.info}[about.severity]
        alert(
            f"**{literal(group.headline)}**  \n" + literal("\n".join([*group.examples, about.remedy])),
            icon=_ICONS[about.severity],
        )

    if any("--" in group.about.remedy + group.problems[0].message for group in groups):
        st.caption("Here, these flags are under Settings on the Evaluate page, or under Options beside the results.")


def summary_line(groups: Sequence[ProblemGroup]) -> str:
    return " · ".join([*(group.headline for group in groups[:3]), *(["…"] if len(groups) > 3 else [])])


def show_run_problems(groups: Sequence[ProblemGroup]) -> None:
    if groups:
        with st.expander(literal(f"Inputs · {summary_line(groups)}"), icon=_ICONS[groups[0].about.severity]):
            show_problems(groups)
            st.caption("The Export page has the full list.")
