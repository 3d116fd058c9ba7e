"""A layout in few words: an outline of its folders, and a set's files as a pattern."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from evaluator.inputs.files.listing import Role, existing_start
from evaluator.inputs.layout.detection.affixes import EXACT, Affixes
from evaluator.inputs.layout.file_sets import FileSet, Layout, NamedFile
from evaluator.inputs.names import counted, folder_key, natural_key, some_of, split_extension
from evaluator.inputs.problems import Problem

_HEADINGS: dict[Role, str] = {"mask": "Masks", "prediction": "Methods", "photo": "Photos", "ignored": "Left out"}
_MOST_LINES = 3  # for each role


@dataclass(frozen=True)
class OutlineRow:
    heading: str
    where: str
    contents: str


def _with_field(parts: list[str], field: str, name: str) -> bool:
    """Put a field in the place of a name among the parts of a path, if all of it is there."""
    pieces = name.split("/")
    changed = list(parts)
    stop = len(parts)
    for number in reversed(range(len(pieces))):
        piece = pieces[number]
        placeholder = f"{{{field}{number + 1 if len(pieces) > 1 else ''}}}"
        whole = [depth for depth in range(stop) if folder_key(changed[depth]) == folder_key(piece)]
        inside = [depth for depth in range(stop) if piece in changed[depth].replace("{image}", "")]
        if not (whole or inside):
            return False
        stop = (whole or inside)[-1]
        before, _, after = changed[stop].rpartition(piece)
        changed[stop] = placeholder if whole else before + placeholder + after
    parts[:] = changed
    return True


def _general_where(file_set: FileSet, is_one_of_several: set[str]) -> str:
    parts = file_set.where.split("/")
    for field, name in (("dataset", file_set.dataset), ("method", file_set.method)):
        if field in is_one_of_several and name and "{" not in file_set.where:
            _with_field(parts, field, name)
    return "/".join(parts)


def _contents(sets: Sequence[FileSet]) -> str:
    names = {"mask": [one.dataset for one in sets], "prediction": [one.method for one in sets]}.get(sets[0].role, [])
    count = counted(sum(one.count for one in sets), "file")
    return f"{some_of(sorted(set(names), key=natural_key), 5)} ({count})" if names else count


def outline(sets: Iterable[FileSet]) -> tuple[OutlineRow, ...]:
    """Which folders are the masks, the methods and the photos, and which were left out."""
    sets = list(sets)
    counts = {
        "dataset": len({one.dataset for one in sets if one.role == "mask"}),
        "method": len({one.method for one in sets if one.role == "prediction"}),
    }
    rows = []
    for role, heading in _HEADINGS.items():
        varying = {
            field for field, count in counts.items() if count > 1 and (role == "prediction" or field != "method")
        }
        by_where: dict[str, list[FileSet]] = {}
        for file_set in sets:
            if file_set.role == role:
                by_where.setdefault(_general_where(file_set, varying), []).append(file_set)
        lines = list(by_where.items())
        if len(lines) > _MOST_LINES + 1:
            rest = [file_set for _, members in lines[_MOST_LINES:] for file_set in members]
            lines[_MOST_LINES:] = [(f"and {len(lines) - _MOST_LINES:,} more", rest)]
        rows += [OutlineRow(heading, where, _contents(members)) for where, members in lines]
    return tuple(rows)


def _name_of(named: NamedFile) -> str:
    return named.file.shown.rpartition("/")[2]


def pattern_of(file_set: FileSet, fields: Sequence[str] = (), dropped: Affixes = EXACT) -> tuple[str, str] | None:
    """The name to put before it, or "", and a pattern for a set's files.

    `fields` are those to use besides {group} and {image}. `dropped` is what only the masks' names have.
    """
    first = file_set.files[0]
    group, _, frame = first.image.rpartition("/")
    core = frame[len(dropped[0]) : len(frame) - len(dropped[1])]
    stem, extension = split_extension(_name_of(first))
    at = stem.lower().find(core.lower())
    if at < 0 or not first.file.folder:
        return None
    is_one_format = all(_name_of(named).lower().endswith(extension) for named in file_set.files)
    name = f"{stem[:at]}{{image}}{stem[at + len(core) :]}.{extension if is_one_format else '*'}"
    # The folders around the source stay as they are, whatever they are called.
    fixed = len(existing_start(Path(file_set.source))[0].parts) - 1
    folders = first.file.folder.split("/")
    parts = [*folders[fixed:], name]
    if group and not _with_field(parts, "group", group):
        parts.insert(len(parts) - 1, "**")
    own_field, own_name = ("dataset", file_set.dataset) if file_set.role == "mask" else ("method", file_set.method)
    names = {"dataset": file_set.dataset, "method": file_set.method}
    placed = [field for field in fields if names[field] and _with_field(parts, field, names[field])]
    return "" if own_field in placed else own_name, "/".join([*folders[:fixed], *parts])


def as_argument(name: str, path: str) -> str:
    """Return NAME=PATH, with the path from the current folder if it lies in it."""
    with suppress(ValueError, OSError):
        path = str(PurePosixPath(path).relative_to(Path.cwd().as_posix()))
    return f"{name}={path}" if name else path


def rivalry_problems(layout: Layout) -> list[Problem]:
    """Return one for each set of masks that has rivals."""
    problems = []
    for chosen_set, *others in layout.rival_sets():
        message = f"Taken as the masks, but {some_of([other.where for other in others])} may be just as well."
        problems.append(Problem("guess", chosen_set.where, message, chosen_set.dataset, is_rivalry=True))
    return problems
