"""Fitting a table to a paper's page, by an estimate of its size in Computer Modern at 10 points."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from evaluator.metrics.metric import Metric
from evaluator.reports.models.paper import Line, PaperTable, Score, Slot
from evaluator.reports.options import COLUMN_INCHES, PAGE_INCHES, ExportOptions

# In points. LaTeX's own two-column article is a little narrower than the conferences' styles.
_NARROWEST = {"one": 229.5, "two": 469.0}
_FONT, _LINE, _RULE, _COLUMN_GAP = 10, 12, 5.5, 6
_POINTS_AN_INCH = 72.27
_SMALLEST_SCALE = 0.7
_SPREAD_SCALE = 0.8  # of a spread's type
_NARROW, _WIDE = set(" .,:;!|'()[]ijlft-I"), set("mwMW%±×✓@")
_SCRIPT = re.compile(r"[_^](\{[^{}]*\}|.)")


@dataclass(frozen=True)
class Block:
    """One of the tabulars that are stacked. Of blocks of datasets, only the first has the facts."""

    slots: Sequence[Slot]
    lines: Sequence[Line]
    has_facts: bool


@dataclass(frozen=True)
class PageFit:
    blocks: list[Block]
    scale: float
    spans_both_columns: bool
    warnings: list[str]


def _text_width(text: str) -> float:
    def width(character: str) -> float:
        if character in _WIDE or unicodedata.east_asian_width(character) == "W":
            return 9.5
        return 3.2 if character in _NARROW else 7.5 if character.isupper() else 5.3

    return sum(map(width, text))


def _heading_width(metric: Metric) -> float:
    bare = re.sub(r"\\math\w+\{([^{}]*)\}", r"\1", metric.latex or metric.label.replace("\\", "/"))
    bare = re.sub(r"\\[a-z]+", "b", bare)
    scripts = [script.strip("{}") for script in _SCRIPT.findall(bare)]
    arrow = 6
    return _text_width(_SCRIPT.sub("", bare)) + 0.8 * max(map(_text_width, scripts), default=0) + arrow


def _score_width(score: Score) -> float:
    bold = 1.1 if score.place else 1
    return bold * _text_width(score.text) + _SPREAD_SCALE * _text_width(score.spread + score.signs)


def _label_width(line: Line) -> float:
    return _text_width(line.label + line.signs + (" [00]" * (line.cite.count(",") + 1) if line.cite else ""))


def _column(widths: Sequence[float]) -> float:
    return max(widths, default=0) + _COLUMN_GAP


def _width_of_names(table: PaperTable, has_facts: bool) -> float:
    facts = [[fact, *(line.facts[index] for line in table.lines)] for index, fact in enumerate(table.facts)]
    labels = _column([*map(_label_width, table.lines), _text_width("Method")])
    return labels + sum(_column(list(map(_text_width, cells))) for cells in facts if has_facts)


def _width_of_slots(table: PaperTable, slots: Sequence[Slot]) -> float:
    """Of one dataset."""
    columns = (
        _column([_heading_width(slot[1].metric), *(_score_width(line.scores[slot]) for line in table.lines)])
        for slot in slots
    )
    return max(sum(columns), _column([_text_width(table.dataset_labels[slots[0][0]])]))


def _fill(widths: Sequence[float], first: float, later: float, room: float) -> list[tuple[range, float]]:
    """The indices and the width of each block. `first` and `later` are taken by the names."""
    blocks: list[tuple[range, float]] = []
    for index, width in enumerate(widths):
        if blocks and blocks[-1][1] + width <= room:
            blocks[-1] = range(blocks[-1][0].start, index + 1), blocks[-1][1] + width
        else:
            blocks.append((range(index, index + 1), (later if blocks else first) + width))
    return blocks


def _fill_evenly(widths: Sequence[float], first: float, later: float, room: float) -> list[tuple[range, float]]:
    """As few blocks as fit, and those as narrow as they can be."""
    fewest = len(_fill(widths, first, later, room))
    tries = (_fill(widths, first, later, room * percent / 100) for percent in range(40, 101))
    return next(blocks for blocks in tries if len(blocks) == fewest)


def _by_columns(table: PaperTable, room: float) -> list[tuple[Block, float]]:
    first, later = _width_of_names(table, True), _width_of_names(table, False)
    units = [list(slots) for _, slots in groupby(table.slots, lambda slot: slot[0])]
    widths = [_width_of_slots(table, unit) for unit in units]
    if max(first + widths[0], later + max(widths)) > room:  # Then a dataset's own metrics are split.
        units = [[slot] for slot in table.slots]
        widths = [_width_of_slots(table, unit) for unit in units]
    return [
        (Block([slot for index in indices for slot in units[index]], table.lines, indices.start == 0), width)
        for indices, width in _fill_evenly(widths, first, later, room)
    ]


def _by_methods(table: PaperTable, room: float) -> list[tuple[Block, float]]:
    names = _column(list(map(_text_width, ["Dataset", *table.dataset_labels.values(), *table.facts])))
    names += _column([_text_width("Metric"), *(_heading_width(column.metric) for column in table.board.columns)])
    lines = table.lines
    widths = [
        _column([_label_width(line), *map(_text_width, line.facts), *map(_score_width, line.scores.values())])
        for line in lines
    ]
    return [
        (Block(table.slots, lines[indices.start : indices.stop], has_facts=True), width)
        for indices, width in _fill_evenly(widths, names, names, room)
    ]


def _height(table: PaperTable, transpose: bool) -> float:
    """Of one block, with its rules."""
    if transpose:
        return _LINE * (len(table.slots) + len(table.facts) + 2) + _RULE * (len(table.board.datasets) + 2)
    return _LINE * (len(table.lines) + 2 + sum(bool(group.name) for group in table.groups)) + _RULE * (
        len(table.groups) + 3
    )


def fit_table(table: PaperTable, options: ExportOptions) -> PageFit:
    room = _NARROWEST[options.width] / _SMALLEST_SCALE
    blocks = _by_methods(table, room) if options.transpose else _by_columns(table, room)
    width = max(width for _, width in blocks)
    spans_both_columns = options.width == "two" and width > 1.2 * _NARROWEST["one"]
    columns = "two" if spans_both_columns else "one"
    height = len(blocks) * _height(table, options.transpose)
    caption = _LINE * (ceil(_text_width(" ".join([options.caption or "", *table.notes])) / _NARROWEST[columns]) + 3)
    page = PAGE_INCHES * _POINTS_AN_INCH
    largest = min(1, COLUMN_INCHES[columns] * _POINTS_AN_INCH / width, (page - caption) / height)
    scale = round(max(largest, _SMALLEST_SCALE), 2)
    warnings = []
    if width > room:
        points = _FONT * _NARROWEST[columns] / width
        warnings.append(
            f"The table shrinks to {points:.1f} pt, even in blocks. Shorten its names, or show fewer facts."
        )
    if (pages := (height * _SMALLEST_SCALE + caption) / page) > 1:
        warnings.append(
            f"The table is {ceil(10 * pages) / 10} pages high. Export fewer methods, datasets or metrics at a time."
        )
    return PageFit([block for block, _ in blocks], scale, spans_both_columns, warnings)
