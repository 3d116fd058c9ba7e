"""Users' text in places where Streamlit reads Markdown."""

import re

from evaluator.advice import Use, worded
from evaluator.inputs.names import without_absolute_paths
from evaluator.options import Settings, View
from evaluator.reports.options import ExportOptions
from evaluator.ui.server import guests

_LABELS = {name: option.label for group in (ExportOptions, Settings, View) for name, option in group.declared().items()}
_LABELS |= {"gt": "Only masks", "preds": "Only predictions", "images": "Only photos", "metrics": "Extra metrics"}
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites these even when they are escaped: arrows, dashes, shortcodes and addresses.
_REWRITTEN = re.compile(r"--|->|<-|[<>~]=|:[\w/+-]+:|://|www\.|\S@\S")


def _word(word: str) -> str:
    if not _REWRITTEN.search(word):
        return _PUNCTUATION.sub(r"\\\1", word)
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"


def literal(text: str) -> str:
    """Markdown that shows `text` as typed."""
    return "  \n".join(" ".join(map(_word, line.strip().split(" "))) for line in text.splitlines())


def _as_control(use: Use) -> str:
    label = _LABELS.get(use.option, use.option.capitalize())
    if use.value is None or use.value is True:
        return f"“{label}”"
    value = "off" if use.value is False else str(use.value)
    return f"“{label}: {value.capitalize() if value.isalpha() and use.option in _LABELS else value}”"


def with_controls(text: str) -> str:
    """Return a message with the dashboard's controls for its options."""
    return worded(text, _as_control)


def message(text: str) -> str:
    """Markdown for a message of the library's. A guest learns none of the server's paths from it."""
    text = with_controls(text)
    return literal(without_absolute_paths(text) if guests.current() else text)
