"""The parts that names have in common."""

import re
from collections.abc import Iterable, Sequence

Affixes = tuple[str, str]  # a prefix and a suffix
NO_AFFIXES: Affixes = ("", "")
_PIECE = re.compile(r"[0-9]+|[^\W0-9_]+|.", re.DOTALL)


def pieces(name: str) -> list[str]:
    """Return the numbers, words and single other characters of a name. Names are only ever cut between these."""
    return _PIECE.findall(name)


def shared_start(rows: Iterable[Sequence[str]]) -> int:
    """Return how many leading parts all rows have in common."""
    columns = list(zip(*rows, strict=False))
    return next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))


def common_start(names: Iterable[str]) -> str:
    rows = list(map(pieces, names))
    return "".join(rows[0][: shared_start(rows)])


def common_end(names: Iterable[str]) -> str:
    rows = [pieces(name)[::-1] for name in names]
    return "".join(rows[0][: shared_start(rows)][::-1])


def common_affixes(names: Sequence[str]) -> Affixes:
    """Return the prefix and the suffix that all names share, if something is left of each."""
    prefix = common_start(names)
    suffix = common_end(name.removeprefix(prefix) for name in names)
    return (prefix, suffix) if all(len(name) > len(prefix + suffix) for name in names) else NO_AFFIXES
