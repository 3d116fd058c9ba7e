"""A layout in few words: an outline of its folders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.file_sets import FileSet
from evaluator.inputs.names import counted, natural_key, some_of

_HEADINGS: dict[Role, str] = {"mask": "Masks", "prediction": "Methods", "photo": "Photos", "ignored": "Left out"}
_MOST_LINES = 3  # for each role


@dataclass(frozen=True)
class OutlineRow:
    heading: str
    where: str
    contents: str


def _contents(sets: Sequence[FileSet]) -> str:
    names = {"mask": [one.dataset for one in sets], "prediction": [one.method for one in sets]}.get(sets[0].role, [])
    files = [named.file for file_set in sets for named in file_set.files]
    # One annotation file has a part for each image.
    count = counted(len(files), "image" if any(file.part for file in files) else "file")
    return f"{some_of(sorted(set(names), key=natural_key), 5)} ({count})" if names else count


def outline(sets: Iterable[FileSet]) -> tuple[OutlineRow, ...]:
    """Return which folders are the masks, the methods and the photos, and which were left out."""
    sets = list(sets)
    rows = []
    for role, heading in _HEADINGS.items():
        by_where: dict[str, list[FileSet]] = {}
        for file_set in sets:
            if file_set.role == role:
                where = file_set.general if file_set.origin and role != "ignored" else file_set.where
                by_where.setdefault(where, []).append(file_set)
        lines = list(by_where.items())
        if len(lines) > _MOST_LINES + 1:
            rest = [file_set for _, members in lines[_MOST_LINES:] for file_set in members]
            lines[_MOST_LINES:] = [(f"and {len(lines) - _MOST_LINES:,} more", rest)]
        rows += [OutlineRow(heading, where, _contents(members)) for where, members in lines]
    return tuple(rows)
