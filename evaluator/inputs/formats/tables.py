"""Tables as people save them: CSV with any usual delimiter, a plain list, or an Excel workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluator.errors import InputError
from evaluator.inputs.names import folder_key
from evaluator.inputs.text import LARGEST_FILE, decode_text

_DELIMITERS = ",;\t|"
# Where keys are looked for.
_FIRST_ROWS, _FIRST_COLUMNS = 2000, 50
# What spreadsheets show for a formula that failed, in several languages: #N/A, #DIV/0!, #NAME?, #NV.
_SPREADSHEET_ERROR = re.compile(r"#(N/[AD]|NV|¡?¿?[A-Z/0]+[!?])")


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]


class Key(NamedTuple):
    """What the rows of a table are about, by which its delimiter, its headings and its key column are found."""

    what: str  # for messages, such as "an image of this run"
    headings: Collection[str]  # the usual ones of its column, in lower case and without separators
    fits: Callable[[str], bool]
    needs_heading: bool = False  # Its keys are whatever stands under the heading.

    def is_heading(self, cell: str) -> bool:
        return folder_key(cell) in self.headings


@dataclass(frozen=True)
class Table:
    name: str
    encoding: str | None  # None for a workbook
    headings: tuple[str, ...] | None  # None for a plain list
    key_column: int
    rows: tuple[Row, ...]  # all of the same width


class _Grid(NamedTuple):
    """One way to read a file: a sheet of a workbook, or text split at one delimiter."""

    rows: list[Row]
    key_column: int
    is_headed: bool
    keys: int


def _row(line: int, cells: list[str]) -> Row:
    trimmed = (cell.strip() for cell in cells)
    return Row(line, tuple("" if _SPREADSHEET_ERROR.fullmatch(cell) else cell for cell in trimmed))


def _split(text: str, delimiter: str, name: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [_row(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}.") from None
    return [row for row in rows if any(row.cells) and not re.fullmatch("sep=.?", row.cells[0])]


def _cell_text(cell: Any) -> str:
    """A workbook's cell as a CSV would have it."""
    if cell.value is None:
        return ""
    if isinstance(cell.value, bool):
        return str(cell.value).upper()
    if isinstance(cell.value, int | float):
        is_percentage = "%" in (cell.number_format or "")
        return f"{100 * cell.value:.12g}%" if is_percentage else f"{cell.value:.15g}"
    return str(cell.value).removesuffix(" 00:00:00")


def _sheets(data: bytes, name: str) -> Iterator[list[Row]]:
    import openpyxl

    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 4 * LARGEST_FILE:
            raise InputError(f"{name} is too large for a table. The limit is {4 * LARGEST_FILE >> 20} MB, unpacked.")
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
            rows = (_row(line, list(map(_cell_text, cells))) for line, cells in enumerate(sheet.iter_rows(), 1))
            yield [row for row in rows if any(row.cells)]
    except InputError:
        raise
    except (zipfile.BadZipFile, OSError, KeyError, ValueError, TypeError, SyntaxError):
        raise InputError(f"{name} is damaged, or is no Excel workbook. Save it as .xlsx or CSV.") from None


def _key_columns(rows: list[Row], key: Key) -> Iterator[_Grid]:
    """The columns that hold keys. Small numbers fit numbered images too, so a heading such as "image" decides."""
    sample = rows[:_FIRST_ROWS]
    is_named = bool(sample) and any(key.is_heading(cell) and folder_key(cell) != "id" for cell in sample[0].cells)
    for column in range(min(max((len(row.cells) for row in sample), default=0), _FIRST_COLUMNS)):
        cells = [row.cells[column] for row in sample if column < len(row.cells)]
        keys = sum(map(key.fits, set(cells) - {""}))
        is_headed = any(map(key.is_heading, cells[:10]))
        if keys and (is_headed or not (is_named or key.needs_heading)):
            yield _Grid(rows, column, is_headed, keys)


def _squared(rows: list[Row]) -> list[Row]:
    width = 1 + max(index for row in rows for index, cell in enumerate(row.cells) if cell)
    return [Row(row.line, (row.cells + ("",) * width)[:width]) for row in rows]


def _table(grid: _Grid, key: Key, name: str, encoding: str | None) -> Table:
    rows, column = _squared(grid.rows), grid.key_column
    if key.needs_heading:
        headed = [index for index, row in enumerate(rows[:10]) if key.is_heading(row.cells[column])]
        rows = rows[max(headed, key=lambda index: sum(map(bool, rows[index].cells))) :]  # A title may start alike.
    start = int(key.needs_heading)
    keyed = (
        index for index, row in enumerate(rows[start:], start) if row.cells[column] and key.fits(row.cells[column])
    )
    first = next(keyed, len(rows))
    is_list = not any(cell for row in rows[first:] for index, cell in enumerate(row.cells) if index != column)

    def likeness_to_headings(index: int) -> tuple[bool, int, int]:
        """A title above the headings fills fewer cells, or has a date or a number among them."""
        cells = rows[index].cells
        with_letters = sum(any(map(str.isalpha, cell)) for cell in cells)
        return key.is_heading(cells[column]), sum(map(bool, cells)), with_letters

    top = max(range(first), key=likeness_to_headings, default=None)
    if top is None and not is_list:
        raise InputError(
            f"{name} has no row of headings above line {rows[first].line}. Add one that names each column."
        )
    if top is None or (is_list and not key.is_heading(rows[top].cells[column])):
        return Table(name, encoding, None, column, tuple(rows))
    headings, body = rows[top].cells, rows[top + 1 :]
    last_headed = max(index for index, heading in enumerate(headings) if heading)
    for row in body:
        if any(row.cells[max(last_headed, column) + 1 :]) and key.fits(row.cells[column]):
            raise InputError(
                f"{name}, line {row.line} has more values than there are headings. "
                "Quote values that hold the delimiter."
            )
    return Table(name, encoding, headings, column, tuple(body))


def read_table(data: bytes, name: str, key: Key, encoding: str | None = None) -> Table:
    """Of a workbook's sheets, or of the ways to split a text, the one that yields the most keys."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or an encrypted Excel file. Save it as .xlsx or CSV, without a password.")
    if data.startswith(b"PK\x03\x04"):
        readings, encoding = list(_sheets(data, name)), None
    else:
        text, encoding = decode_text(data, name, encoding)
        readings = [_split(text, delimiter, name) for delimiter in _DELIMITERS]
    grids = [grid for rows in readings for grid in _key_columns(rows, key)]
    if not grids:
        start = " ".join(cell for rows in readings[:1] for row in rows[:3] for cell in row.cells)
        raise InputError(f"No line of {name} names {key.what}. It starts with {start[:60]!r}.")
    return _table(max(grids, key=lambda grid: (grid.is_headed, grid.keys)), key, name, encoding)
