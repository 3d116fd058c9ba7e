"""Writes evaluator/api/keywords.py, through which editors and type checkers see the declared options.

Usage: python -m scripts.make_keywords
"""

import re
from pathlib import Path

from evaluator.api.signatures import keyword_type
from evaluator.declaring import Options
from evaluator.options import Settings, View
from evaluator.reports.options import ExportOptions

TARGET = Path(__file__).resolve().parents[1] / "evaluator" / "api" / "keywords.py"
_WIDTH = 120
_TOP = '''"""The options as type checkers see them. Written by `python -m scripts.make_keywords`; do not edit."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypedDict
'''


def _spelled(annotation: object) -> str:
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    text = text.replace("typing.", "").replace("collections.abc.", "").replace("'", '"')
    text = re.sub(r"pathlib\.(_local\.)?", "", text)
    return f"{text.removeprefix('Optional[')[:-1]} | None" if text.startswith("Optional[") else text


def _field(name: str, annotation: str) -> str:
    """Ruff is to leave a long line as it is, since a test compares the file with this source."""
    line = f"    {name}: {annotation}\n"
    return line if len(line) <= _WIDTH else line.replace("\n", "  # fmt: skip  # noqa: E501\n")


def _typed_dict(name: str, base: str, group: type[Options]) -> str:
    lines = [_field(option.name, _spelled(keyword_type(option))) for option in group.declared().values()]
    return f"\n\nclass {name}({base}, total=False):\n{''.join(lines)}"


def source() -> str:
    return (
        _TOP
        + _typed_dict("ViewKeywords", "TypedDict", View)
        + _typed_dict("SettingKeywords", "TypedDict", Settings)
        + "\n\nclass EvaluateKeywords(ViewKeywords, SettingKeywords):\n    pass\n"
        + _typed_dict("ExportKeywords", "ViewKeywords", ExportOptions)
    )


if __name__ == "__main__":
    TARGET.write_text(source(), "utf-8", newline="\n")
