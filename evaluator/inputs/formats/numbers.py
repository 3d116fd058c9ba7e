"""Numbers as people type them into tables: 0.5, 0,5, 37%, 1,234.5 or −2."""

import re
from collections.abc import Collection

NO_NUMBER = frozenset({"na", "n/a", "n.a.", "nan", "null", "-", "–", "—", "?"})  # in a column of numbers
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# Digits in threes whose separator cannot be a decimal mark: it is repeated, followed by another, or a space.
_GROUPED = re.compile(r"[-+]?\d{1,3}(?P<separator>[.,' \u00a0\u202f])\d{3}((?P=separator)\d{3})*([.,]\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def plain_spelling(cell: str) -> str | None:
    """The number with a decimal point and no separators, and its % if it has one; None if the cell is no number."""
    digits = cell.replace("−", "-").removesuffix("%").rstrip()
    if not _PLAIN.fullmatch(digits):
        grouped = _GROUPED.fullmatch(digits)
        if grouped is None:
            return None
        digits = digits.replace(grouped["separator"], "")
    return digits.replace(",", ".") + ("%" if cell.endswith("%") else "")


def value_of(spelling: str) -> float:
    """Of a plain spelling; 37% is 0.37."""
    return float(spelling[:-1]) / 100 if spelling.endswith("%") else float(spelling)


def ambiguous_number(cells: Collection[str]) -> str | None:
    """A cell such as 1,234 beside whole numbers such as 987. Among other decimals it would be one of them."""
    either = {cell for cell in cells if _EITHER.fullmatch(cell)}
    whole = {cell for cell in cells if not re.search("[.,]", cell)}
    return min(either) if either and whole and either | whole == set(cells) else None
