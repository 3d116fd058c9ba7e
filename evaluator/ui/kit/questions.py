"""A question about the input, whose answer sets the controls of its options."""

import streamlit as st

from evaluator.errors import AmbiguousInput, Reading
from evaluator.ui.kit import state
from evaluator.ui.kit.text import literal


def _is_chosen(reading: Reading) -> bool:
    values = {name: str(int(value) if isinstance(value, bool) else value) for name, value in reading.keywords.items()}
    return all(state.text_of(name) == value for name, value in values.items())


def ask(question: AmbiguousInput) -> bool:
    """Return True once it has an answer."""
    readings = question.readings
    chosen = next((index for index, reading in enumerate(readings) if _is_chosen(reading)), None)
    key = f"question-{question.question}-{chosen}"

    def answer() -> None:
        of_any_reading = dict.fromkeys(name for reading in readings for name in reading.keywords)
        state.update(**of_any_reading | readings[st.session_state[key]].keywords)

    with st.container(border=True):
        st.radio(
            literal(question.question),
            range(len(readings)),
            chosen,
            lambda index: literal(readings[index].line),
            key,
            on_change=answer,
        )
    return chosen is not None
