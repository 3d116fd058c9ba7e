"""Users' text in places where Streamlit reads Markdown."""

import re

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
