"""Maths in names, which is set only on request."""

import re

from evaluator.errors import InputError

MATHS = re.compile(r"\$[^$]+\$")


def check_maths(text: str) -> None:
    """Figures are set by Matplotlib, so maths is what that can set. This also keeps out commands such as \\input."""
    from matplotlib.mathtext import MathTextParser

    for formula in MATHS.findall(text):
        try:
            if re.search(r"(?<!\\)[%&#]|[^ -~]|\^\^", formula):
                raise ValueError
            MathTextParser("path").parse(formula)
        except (ValueError, RecursionError):
            raise InputError(f"{formula} cannot be set as maths. Use plain commands, such as $F_\\beta$.") from None
