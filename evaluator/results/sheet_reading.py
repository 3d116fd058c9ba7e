"""Reading a methods sheet, and checking its names and scores against a run."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from difflib import get_close_matches
from typing import NamedTuple

from evaluator.advice import Message, Use, joined
from evaluator.errors import InputError
from evaluator.inputs.formats.numbers import NO_NUMBER, ambiguous_number, plain_spelling
from evaluator.inputs.formats.tables import Key, Row, Table, read_table
from evaluator.inputs.names import counted, fold, folder_key, some_of
from evaluator.inputs.sheets.sheet import NO, YES, Sheet, SheetRow, is_cite_key
from evaluator.inputs.text import is_unicode
from evaluator.metrics.metric import Metric
from evaluator.options import Settings
from evaluator.tasks.registry import OF_ANY_TASK, TASKS
from evaluator.tasks.task import Task

MOST_ROWS, MOST_COLUMNS = 1000, 500
LEAST_MILLIONTHS = Decimal("0.01")  # Tables print no less, and no paper reports a share as large.
_METHOD_HEADINGS = ("method", "methods", "model", "name")
_ROLES = {role: role for role in ("label", "group", "ours")} | dict.fromkeys(
    ("cite", "citekey", "citation", "citationkey", "bibkey", "bibtex", "bibtexkey"), "cite"
)
_CITE_COMMAND = re.compile(r"~?\\(?:[a-z]*cite[a-z]*)\{\s*(.*?)\s*\}|\[?@([^\]]*)\]?")
_MEASURE_WORD = re.compile(r"measure|score")
_AS_PAPERS_PRINT = {"sm": "s", "salpha": "s", "wfm": "wf", "mdice": "dice_mean", "maxfm": "f_max", "maxem": "e_max"}
_DECIMAL_COMMA = re.compile(r"^(\d+),(\d\d? ?[A-Za-z%]*)$")  # With three digits it may mark thousands.
_NEARLY = 0.8  # difflib's ratio, from which a name is taken for a slip


class SheetFile(NamedTuple):
    sheet: Sheet
    report: str  # what was read, in a few lines


class _Quoted(NamedTuple):
    """What a column such as SOD/s holds."""

    dataset: str
    metric: Metric


def _same(name: str, known: Collection[str]) -> str | None:
    """The run's spelling of a name."""
    alike = [other for other in known if folder_key(other) == folder_key(name)]
    return name if name in known else alike[0] if len(alike) == 1 else None


def _nearly(name: str, known: Iterable[str]) -> str | None:
    by_key = {folder_key(other): other for other in known}
    return next((by_key[key] for key in get_close_matches(folder_key(name), by_key, 1, _NEARLY)), None)


def _bare(heading: str) -> str:
    return _MEASURE_WORD.sub("", re.sub(r"[\W_]", "", fold(heading)))


def _metric_called(name: str, task: Task) -> Metric | None:
    """By its key, or by its label, as in S-measure and maxF. The run's own task has the first say."""
    metrics = [*OF_ANY_TASK.values(), *task.metrics.values()]
    by_name = {_bare(metric.label): metric for metric in metrics}
    by_name |= {printed: OF_ANY_TASK[key] for printed, key in _AS_PAPERS_PRINT.items()}
    by_name |= {_bare(metric.key): metric for metric in metrics}
    return by_name.get(_bare(name))


class _Reader:
    def __init__(self, table: Table, methods: Sequence[str], datasets: Sequence[str], task: Task) -> None:
        self._task = task
        self._table = table
        self._methods = methods
        self._datasets = datasets
        self._groups: dict[str, str] = {}  # the first spelling of each
        self.remarks: list[str] = []
        self.roles: dict[str, int] = {}
        self.facts: dict[str, int] = {}
        self.quoted: dict[_Quoted, int] = {}
        for column, heading in enumerate(table.headings or ()):
            if heading and column != table.key_column:
                self._add_column(column, heading)

    def _error(self, message: str, row: Row | None = None) -> InputError:
        return InputError(f"{self._table.name}{f', line {row.line}' if row else ''}: {message}")

    def _cells(self, column: int) -> list[str]:
        return [cell for row in self._table.rows if (cell := row.cells[column]) and fold(cell) not in NO_NUMBER]

    def _add_column(self, column: int, heading: str) -> None:
        if role := _ROLES.get(folder_key(heading)):
            first = self.roles.setdefault(role, column)
        elif quoted := self._as_quoted(column, heading):
            first = self.quoted.setdefault(quoted, column)
            if cell := math.isinf(quoted.metric.bounds[1]) and ambiguous_number(self._cells(column)):
                raise self._error(f"{cell} under {heading} may be thousands or a decimal. Drop the separator.")
        else:
            first = self.facts.setdefault(heading, column)
        if first != column:
            raise self._error(f"Two columns are headed {heading}.")

    def _as_quoted(self, column: int, heading: str) -> _Quoted | None:
        """None for a fact, which may have a slash too, as frames/s does."""
        name, _, key = (part.strip() for part in heading.rpartition("/"))
        if not name:
            return None
        dataset, metric = _same(name, self._datasets), _metric_called(key, self._task)
        if dataset and metric:
            return _Quoted(dataset, metric)
        if dataset:
            near = _nearly(key, OF_ANY_TASK)
            hint = f"Did you mean {near}?" if near else "`maskboard metrics` lists the keys."
            raise self._error(f"The heading {heading} has no metric's key after the slash. {hint}")
        if metric is None:
            return None
        if near := _nearly(name, self._datasets):
            raise self._error(f"The heading {heading} names no dataset of this run. Did you mean {near}?")
        spellings = [plain_spelling(cell) or "%" for cell in self._cells(column)]
        if all("%" not in spelling and float(spelling) <= metric.bounds[1] for spelling in spellings):
            self.remarks.append(f"This run has no dataset {name}, so {heading} is kept but not shown.")
            return _Quoted(name, metric)
        self.remarks.append(f"This run has no dataset {name}, so {heading} is shown as a fact.")
        return None

    def _score(self, row: Row, column: int, metric: Metric) -> str:
        cell, heading = row.cells[column], (self._table.headings or ())[column]
        spelling = plain_spelling(cell)
        if spelling is None:
            raise self._error(f"{cell!r} under {heading} is no number.", row)
        number = Decimal(spelling.removesuffix("%"))
        low, high = metric.bounds
        if spelling.endswith("%") and high == 1:
            number = number.scaleb(-2)
            self.remarks.append("Scores with a % sign were divided by 100.")
        elif metric.is_in_millionths and number >= LEAST_MILLIONTHS:
            number = number.scaleb(-6)
            self.remarks.append(f"Values of {metric.label} from {LEAST_MILLIONTHS} up were read as millionths.")
        elif high == 1 < number <= 100:
            advice = f"Write {number.scaleb(-2)} or {spelling}%."
            raise self._error(f"{cell} under {heading} looks like a percentage, in a column of 0..1. {advice}", row)
        if not (low <= number <= high and math.isfinite(number)) or (spelling.endswith("%") and high != 1):
            raise self._error(f"{cell} under {heading} is no possible {metric.label}.", row)
        return f"{number:f}"

    def _role(self, row: Row, role: str) -> str:
        return row.cells[self.roles[role]] if role in self.roles else ""

    def _is_ours(self, row: Row) -> bool:
        word = fold(self._role(row, "ours"))
        if word not in {*YES, *NO, *NO_NUMBER, "x", "ours", "1", "0", ""}:
            raise self._error(f"Under ours, write yes or nothing, not {word!r}.", row)
        return word in {*YES, "x", "ours", "1"}

    def _row(self, row: Row, method: str) -> SheetRow:
        quoted: dict[str, dict[str, str]] = {}
        for (dataset, metric), column in self.quoted.items():
            if row.cells[column] and fold(row.cells[column]) not in NO_NUMBER:
                quoted.setdefault(dataset, {})[metric.key] = self._score(row, column, metric)
        cite = self._role(row, "cite")
        if command := _CITE_COMMAND.fullmatch(cite):
            cite = command[1] or command[2] or ""
        if cite and not is_cite_key(cite):
            self.remarks.append(f"{cite!r} is no BibTeX key, so it is printed as text.")
        facts = {
            fact: _DECIMAL_COMMA.sub(r"\1.\2", row.cells[column])
            for fact, column in self.facts.items()
            if row.cells[column]
        }
        group = self._groups.setdefault(fold(self._role(row, "group")), self._role(row, "group"))
        return SheetRow(method, self._role(row, "label"), cite, group, self._is_ours(row), facts, quoted)

    def rows(self) -> list[SheetRow]:
        named: dict[str, Row] = {}
        for row in self._table.rows:
            name = row.cells[self._table.key_column]
            if not name:
                raise self._error("This row has no method.", row)
            if named.setdefault(_same(name, self._methods) or name, row) is not row:
                raise self._error(f"{name} has a row already.", row)
        without_a_row = [method for method in self._methods if method not in named]
        for name, row in named.items():
            if name not in self._methods and (near := _nearly(name, without_a_row)):
                advice = f"If they are two methods, give {near} a row too."
                raise self._error(f"This run has no method {name}. Did you mean {near}? {advice}", row)
        return [self._row(row, method) for method, row in named.items()]


def _report(table: Table, sheet: Sheet, methods: Sequence[str], remarks: Sequence[str]) -> str:
    quoted = sum(len(scores) for row in sheet.rows for scores in row.quoted.values())
    facts = f"; facts: {some_of(sheet.facts, 8)}" if sheet.facts else ""
    lines = [f"Read {counted(len(sheet.rows), 'method')} and {counted(quoted, 'quoted score')}{facts}."]
    texts = [
        cell
        for cells in (table.headings or (), *(row.cells for row in table.rows))
        for cell in cells
        if not cell.isascii()
    ]
    if texts and table.encoding and not is_unicode(table.encoding):
        lines.append(
            Message(f"It was read as {table.encoding}: {some_of(texts)}. ", Use("encoding"), " chooses another.")
        )
    if idle := [row.method for row in sheet.rows if row.method not in methods and not row.quoted]:
        lines.append(f"Without maps or quoted scores, and so not shown: {some_of(idle, 6)}.")
    if unlisted := [method for method in methods if method not in {row.method for row in sheet.rows}]:
        lines.append(f"Without a row, and so after the others: {some_of(unlisted, 6)}.")
    return joined("\n", [*lines, *dict.fromkeys(remarks)])


def _unguarded(table: Table) -> Table:
    """Without the apostrophes that a download puts before what looks like a formula."""

    def bare(cells: Iterable[str]) -> tuple[str, ...]:
        return tuple(re.sub(r"^'(?=[=+\-@])", "", cell) for cell in cells)

    rows = tuple(Row(row.line, bare(row.cells)) for row in table.rows)
    return replace(table, headings=table.headings and bare(table.headings), rows=rows)


def read_sheet(
    methods: Sequence[str],
    datasets: Sequence[str],
    data: bytes,
    file_name: str,
    encoding: str | None = None,
    task: Task = TASKS[Settings.task],
) -> SheetFile:
    """`methods` and `datasets` are the run's."""
    headed = Key('a method under a heading "method"', _METHOD_HEADINGS, lambda cell: True, needs_heading=True)
    table = read_table(data, file_name, headed, encoding)
    if len(table.rows) > MOST_ROWS or len(table.headings or ()) > MOST_COLUMNS:
        raise InputError(f"{file_name} is too large: a sheet has up to {MOST_ROWS:,} rows and {MOST_COLUMNS} columns.")
    reader = _Reader(_unguarded(table), methods, datasets, task)
    sheet = Sheet(
        tuple(reader.rows()), tuple(reader.facts), tuple((dataset, metric.key) for dataset, metric in reader.quoted)
    )
    return SheetFile(sheet, _report(table, sheet, methods, reader.remarks))
