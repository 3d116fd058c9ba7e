"""The table of classes: their names, with colours (name,r,g,b), labels (label,name) or both."""

import re
from collections import Counter
from collections.abc import Sequence

from evaluator.errors import InputError
from evaluator.inputs import limits
from evaluator.inputs.formats.tables import Key, Row, Table, read_table
from evaluator.inputs.names import fold, folder_key
from evaluator.options import LabelClass

_HEADINGS = {
    "name": ("name", "classname", "labelname", "classnames", "category", "class"),
    "label": ("label", "index", "id", "value", "classid", "labelid", "idx"),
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


def _number(table: Table, row: Row, column: int, highest: int) -> int:
    text = re.sub(r"[.,]0*$", "", row.cells[column])
    if not (text.isascii() and text.isdecimal() and int(text) <= highest):
        raise InputError(f"{table.name}, line {row.line}: {row.cells[column]!r} is no whole number in 0..{highest}.")
    return int(text)


def _colour(table: Table, row: Row, columns: dict[str, int]) -> int | None:
    if "red" in columns:
        return int.from_bytes(bytes(_number(table, row, columns[channel], 255) for channel in _CHANNELS))
    if "colour" not in columns:
        return None
    if not (digits := _HEX.fullmatch(row.cells[columns["colour"]])):
        raise InputError(
            f"{table.name}, line {row.line}: {row.cells[columns['colour']]!r} is no colour such as #80ff00."
        )
    return int(digits[1], 16)


def _check_distinct(classes: Sequence[LabelClass], file_name: str) -> None:
    values: dict[str, list[str]] = {
        "name": [fold(row.name) for row in classes],
        "label": [str(row.label) for row in classes],
        "colour": [f"#{row.colour:06x}" for row in classes if row.colour is not None],
    }
    for what, own in values.items():
        for value, count in Counter(own).items():
            if count > 1:
                raise InputError(f"{file_name} gives the {what} {value} to several classes.")


def read_classes(data: bytes, file_name: str, encoding: str | None = None) -> tuple[LabelClass, ...]:
    """Without a column of labels, the classes are numbered from 0 in their order."""
    key = Key("a class under a heading such as name", _HEADINGS["name"], fits=bool, needs_heading=True)
    table = read_table(data, file_name, key, encoding)
    columns = _columns(table)
    limits.CLASSES.check(len(table.rows), file_name)
    classes = []
    for index, row in enumerate(table.rows):
        if not row.cells[columns["name"]]:
            raise InputError(f"{file_name}, line {row.line} has no name.")
        label = _number(table, row, columns["label"], 65535) if "label" in columns else index
        classes.append(LabelClass(label, row.cells[columns["name"]], _colour(table, row, columns)))
    if not classes:
        raise InputError(f"{file_name} has no class under its headings.")
    _check_distinct(classes, file_name)
    return tuple(classes)
