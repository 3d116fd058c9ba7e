"""The table of classes: their names, with colours (name,r,g,b), labels (label,name) or both."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.formats.tables import Key, Row, Table, read_table
from evaluator.inputs.names import fold, folder_key
from evaluator.inputs.text import decode_text
from evaluator.metrics.labels import IGNORED
from evaluator.options import LabelClass, classes_overlap

_HEADINGS = {
    "name": ("name", "classname", "labelname", "classnames", "category", "class"),
    "label": ("label", "index", "id", "value", "classid", "labelid", "idx"),
    "predicted": ("predicted", "prediction", "pred"),
    "red": ("r", "red"),
    "green": ("g", "green"),
    "blue": ("b", "blue"),
    "colour": ("colour", "color", "hex"),
}
_CHANNELS = ("red", "green", "blue")
_HEX = re.compile(r"#?([0-9a-fA-F]{6})")
_FORMS = "Head its columns name,r,g,b or label,name."


def _check_unnumbered(table: Table, unused: set[int]) -> None:
    """Labels under an unknown heading must not give way to the rows' order."""
    in_order = [str(index) for index in range(len(table.rows))]
    for column in sorted(unused):
        cells = [row.cells[column] for row in table.rows]
        if cells != in_order and all(cell.isdecimal() for cell in cells) and len(set(cells)) > 1:
            heading = (table.headings or ())[column]
            raise InputError(f"{table.name} has numbers under {heading!r}. Head that column label, or remove it.")


def _columns(table: Table) -> dict[str, int]:
    headings = [folder_key(heading) for heading in table.headings or ()]
    columns: dict[str, int] = {}
    for role, spellings in _HEADINGS.items():
        if found := [headings.index(spelling) for spelling in spellings if spelling in headings]:
            columns[role] = found[0]
    if "name" not in columns or 0 < len(columns.keys() & set(_CHANNELS)) < 3:
        raise InputError(f"{table.name} lacks a column. {_FORMS}")
    # In "class,name", the class is its number.
    if "label" not in columns and "class" in headings and headings.index("class") != columns["name"]:
        columns["label"] = headings.index("class")
    if "label" not in columns:
        _check_unnumbered(table, set(range(len(headings))) - set(columns.values()))
    return columns


def _number(table: Table, row: Row, cell: str, highest: int) -> int:
    text = re.sub(r"[.,]0*$", "", cell.strip())
    if not (text.isascii() and text.isdecimal() and int(text) <= highest):
        raise InputError(f"{table.name}, line {row.line}: {cell!r} is no whole number in 0..{highest}.")
    return int(text)


def _values(table: Table, row: Row, column: int) -> tuple[int, ...]:
    """Return the one label in a cell, or those that it joins, as in 1+2+3."""
    return tuple(_number(table, row, part, 65535) for part in row.cells[column].split("+"))


def _colour(table: Table, row: Row, columns: dict[str, int]) -> int | None:
    if "red" in columns:
        return int.from_bytes(bytes(_number(table, row, row.cells[columns[channel]], 255) for channel in _CHANNELS))
    if "colour" not in columns:
        return None
    if not (digits := _HEX.fullmatch(row.cells[columns["colour"]])):
        raise InputError(
            f"{table.name}, line {row.line}: {row.cells[columns['colour']]!r} is no colour such as #80ff00."
        )
    return int(digits[1], 16)


def _joined(values: Sequence[int]) -> str:
    return "+".join(map(str, sorted(values)))


def _check_distinct(classes: Sequence[LabelClass], file_name: str) -> None:
    values: dict[str, list[str]] = {
        "name": [fold(row.name) for row in classes if row.label != IGNORED],
        "label": [_joined(row.in_files(is_mask=True)) for row in classes],
        "predicted label": [_joined(row.in_files(is_mask=False)) for row in classes if row.label != IGNORED],
        "colour": [f"#{row.colour:06x}" for row in classes if row.colour is not None],
    }
    for what, own in values.items():
        for value, uses in Counter(own).items():
            if uses > 1:
                raise InputError(f"{file_name} gives the {what} {value} to several classes.")


def _class(table: Table, row: Row, columns: dict[str, int], place: int) -> LabelClass:
    name = row.cells[columns["name"]]
    if not name:
        raise InputError(f"{table.name}, line {row.line} has no name.")
    values = _values(table, row, columns["label"]) if "label" in columns else (place,)
    has_predicted = "predicted" in columns and row.cells[columns["predicted"]]
    predicted = _values(table, row, columns["predicted"]) if has_predicted else ()
    label = IGNORED if fold(name) == "ignore" else values[0]
    return LabelClass(label, name, _colour(table, row, columns), () if values == (label,) else values, predicted)


def _with_background_first(classes: list[LabelClass]) -> list[LabelClass]:
    """Give the class called background the label 0, which case Dice leaves out, and its own to the class that had 0."""
    own = next((row.label for row in classes if fold(row.name) == "background"), 0)
    swapped = {own: 0, 0: own} if own else {}
    return [
        row._replace(label=swapped[row.label], values=row.in_files(is_mask=True)) if row.label in swapped else row
        for row in classes
    ]


def _numbered_in_order(classes: list[LabelClass], file_name: str) -> list[LabelClass]:
    """Give labels to classes that overlap, whose values cannot tell them apart."""
    if any(row.colour is not None for row in classes):
        raise InputError(f"{file_name} has classes that overlap, and a colour can mean only one. Remove the colours.")
    numbers = count(1)

    def label_of(row: LabelClass) -> int:
        return IGNORED if row.label == IGNORED else 0 if fold(row.name) == "background" else next(numbers)

    return [row._replace(label=label_of(row), values=row.in_files(is_mask=True)) for row in classes]


def _read_rows(data: bytes, file_name: str, encoding: str | None) -> Table:
    key = Key("a class under a heading such as name", _HEADINGS["name"], fits=bool, needs_heading=True)
    if not file_name.lower().endswith((".txt", ".names")):
        return read_table(data, file_name, key, encoding)
    text, encoding = decode_text(data, file_name, encoding)
    rows = [Row(line, (name.strip(),)) for line, name in enumerate(text.splitlines(), 1) if name.strip()]
    if any(key.is_heading(cell.strip()) for row in rows[:10] for cell in re.split(r"[,;\t|]", row.cells[0])):
        return read_table(data, file_name, key, encoding)
    return Table(file_name, encoding, ("name",), 0, tuple(rows))


def read_classes(data: bytes, file_name: str, encoding: str | None = None) -> tuple[LabelClass, ...]:
    """Without a column of labels, as in a text file of names, the classes are numbered from 0 in their order."""
    table = _read_rows(data, file_name, encoding)
    columns = _columns(table)
    limits.CLASSES.check(len(table.rows), file_name)
    classes = [_class(table, row, columns, place) for place, row in enumerate(table.rows)]
    if not classes:
        raise InputError(f"{file_name} has no class under its headings.")
    return as_table(classes, file_name)


def as_table(classes: list[LabelClass], file_name: str) -> tuple[LabelClass, ...]:
    _check_distinct(classes, file_name)
    return tuple(
        _numbered_in_order(classes, file_name) if classes_overlap(classes) else _with_background_first(classes)
    )
