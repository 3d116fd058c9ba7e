"""Users' text in places where Streamlit reads Markdown."""

import re

from evaluator.declaring import Choice
from evaluator.inputs.layout.describing import without_choice
from evaluator.options import Settings, View

_DECLARED = {option.flag: option for group in (Settings, View) for option in group.declared().values()}
_CONTROLS = {flag: option.label for flag, option in _DECLARED.items()} | {
    "--encoding": "Encoding",
    "--gt": "Only masks",
    "--pred": "Only predictions",
    "--images": "Only photos",
    "--metrics": "Extra metrics",
    "--preset": "Preset",
    "--region": "Region",
    "--no-stretch": f"{_DECLARED['--stretch'].label}: Off",
}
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


def with_controls(text: str) -> str:
    """A message with the dashboard's controls in the place of the command's flags."""

    def control(flag: re.Match[str]) -> str:
        name, following = flag[1], flag[2] or ""
        if name not in _CONTROLS:
            return flag[0]
        declared = _DECLARED.get(name)
        is_choice = declared and isinstance(declared.kind, Choice) and following.strip() in declared.kind.values
        return (
            f"“{_CONTROLS[name]}: {following.strip().capitalize()}”" if is_choice else f"“{_CONTROLS[name]}”{following}"
        )

    text = without_choice(text)  # The Evaluate page asks instead.
    return re.sub(r"(?<![\w/.-])(--[a-z][a-z0-9-]*)( [a-z]+)?", control, text)


def message(text: str) -> str:
    """Markdown for a message of the library's."""
    return literal(with_controls(text))
