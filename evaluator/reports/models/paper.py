"""A paper's table as a grid of cells, which LaTeX, Markdown, the workbook and the preview each set in their own way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from evaluator.advice import Use
from evaluator.analysis.entries import TUNED, Column, Leaderboard
from evaluator.analysis.paired import tests_in_words
from evaluator.errors import InputError
from evaluator.inputs.names import fold, split_renames
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.reports.models.comparison import print_p
from evaluator.reports.options import ExportOptions
from evaluator.results.methods import Method
from evaluator.results.results import Results

INCOMPLETE, QUOTED, SIGNIFICANT, WORSE = "†", "‡", "*", "▽"
TICK, CROSS = "✓", "×"
COLOURS = {1: "red", 2: "green", 3: "blue"}  # by place
RGB = {"red": "C00000", "green": "007A33", "blue": "0047D6"}
Slot = tuple[str, Column]  # a dataset and a metric


class Score(NamedTuple):
    text: str = ""
    value: float = math.nan  # unrounded, at the printed scale
    place: int | None = None
    spread: str = ""
    signs: str = ""


@dataclass(frozen=True)
class Line:
    label: str
    scores: dict[Slot, Score]
    facts: Sequence[str]
    cite: str = ""
    is_ours: bool = False
    signs: str = ""  # those that hold for all its scores


class Group(NamedTuple):
    name: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class PaperTable:
    board: Leaderboard
    facts: Sequence[str]
    groups: Sequence[Group]  # A row of gains is a last group without a name.
    is_coloured: bool
    notes: Sequence[str]  # what a reader must know besides the meaning of bold or colour
    dataset_labels: dict[str, str]
    caption: str  # its first sentence
    label: str  # the usual one for its kind
    has_maths: bool

    @property
    def slots(self) -> list[Slot]:
        return [(dataset, column) for dataset in self.board.datasets for column in self.board.columns]

    @property
    def lines(self) -> list[Line]:
        return [line for group in self.groups for line in group.lines]

    def spans(self, slots: Sequence[Slot]) -> list[tuple[str, int]]:
        """Each dataset's label, with how many of these columns it spans."""
        return [(self.dataset_labels[dataset], len(list(own))) for dataset, own in groupby(slots, lambda slot: slot[0])]


def chosen_facts(sheet: Sheet, options: ExportOptions) -> list[str]:
    if not options.facts:
        return list(sheet.facts)
    by_name = {fold(fact): fact for fact in sheet.facts}
    asked = [name for text in options.facts for name in ([text] if fold(text) in by_name else text.split(","))]
    if unknown := [name for name in asked if fold(name.strip()) not in (*by_name, "none")]:
        raise InputError(f"The methods sheet has no fact {unknown[0]!r}. It has {', '.join(sheet.facts) or 'none'}.")
    return [by_name[key] for name in asked if (key := fold(name.strip())) in by_name]


def dataset_labels(board: Leaderboard, options: ExportOptions) -> dict[str, str]:
    parts = {name: board.parts.get(name, (name, "")) for name in board.datasets}
    datasets = list(dict.fromkeys(dataset for dataset, _ in parts.values()))
    renamed = split_renames(options.rename_dataset, datasets, "rename_dataset")
    return {name: renamed.get(dataset, dataset) + rest for name, (dataset, rest) in parts.items()}


def fact_cells(sheet: Sheet, fact: str) -> dict[str, str]:
    """By method, with check marks for yes and no."""
    if ticks := sheet.ticks(fact):
        return {method: TICK if is_yes else CROSS for method, is_yes in ticks.items()}
    return {row.method: row.facts.get(fact, "") for row in sheet.rows}


def _score(board: Leaderboard, method: Method, slot: Slot, options: ExportOptions, marks_quotes: bool) -> Score:
    dataset, column = slot
    row = board.rows.get((dataset, method.name))
    if row is None or not (entry := row.entries[column.metric.key]).text:
        return Score()
    spread = ""
    if entry.sd is not None:
        spread = f"±{column.digits.print(entry.sd)}"
    elif entry.spread:
        ends = ", ".join(map(column.digits.print, entry.spread))
        spread = f"({ends})" if options.spread == "quartiles" else f"[{ends}]"
    if entry.difference is not None:
        spread = f"{spread} ({column.digits.print(entry.difference, signed=True)})".strip()
    if entry.p_value is not None and (p := print_p(entry.p_value)):
        spread = f"{spread} p {p if p.startswith('<') else f'= {p}'}".strip()
    signs = {
        INCOMPLETE: row.coverage.lacks_images,
        QUOTED: marks_quotes and row.is_quoted,
        TUNED: entry.is_tuned,
        SIGNIFICANT: entry.differs_beyond_chance,
    }
    shown_signs = "".join(sign for sign, applies in signs.items() if applies)
    return Score(entry.text, column.digits.printed_scale * entry.value, entry.place, spread, shown_signs)


def _gains_line(board: Leaderboard, slots: Sequence[Slot], facts: int) -> Line:
    team = [method.label for method in board.methods if method.is_ours]
    gains = {(dataset, column): board.gains[dataset, column.metric.key] for dataset, column in slots}
    scores = {}
    for slot, gain in gains.items():
        metric, digits = slot[1].metric, slot[1].digits
        is_worse = gain < 0 if metric.higher_is_better else gain > 0
        text = digits.print(gain, signed=True)
        scores[slot] = Score(text, digits.printed_scale * gain, signs=WORSE if is_worse else "")
    return Line("Gain" if len(team) == 1 else f"Gain of {team[-1]}", scores, [""] * facts)


def tested_method(results: Results, options: ExportOptions) -> str | None:
    """Return the method against which the others are tested, if they are."""
    if options.against or options.table != "tests":
        return options.against
    if results.ours is None:
        raise InputError("A table of tests needs one method to test. Give ", Use("against"), " or ", Use("ours"), ".")
    return results.ours.name


def _caption_and_label(results: Results, options: ExportOptions) -> tuple[str, str]:
    """Each kind of table has its own, so that they can stand in one paper."""
    if options.table == "slices":
        return f"Scores by {results.images.slices.facets[options.by].label.lower()}.", "tab:slices"
    if options.table == "summary" and options.difference_from:
        return "Ablation study.", "tab:ablation"
    return {
        "classes": ("Scores by class.", "tab:classes"),
        "errors": ("Errors by kind.", "tab:errors"),
        "tests": ("Paired tests.", "tab:tests"),
    }.get(options.table, ("Quantitative comparison.", "tab:comparison"))


def _notes(board: Leaderboard, results: Results, options: ExportOptions) -> Iterator[str]:
    units = (
        f"values of {results.view.unit}"
        if results.view.unit
        else "groups"
        if results.images.weighs_units_alike
        else "images"
    )
    if options.rank_in_groups:
        yield "Each group is ranked on its own."
    if any(column.digits.scale > 1 for column in board.columns):
        yield "Scores in 0..1 are given in %."
    if options.spread != "none":
        yield {
            "sd": f"Mean ± standard deviation over {units}.",
            "quartiles": f"Median (quartiles) over {units}.",
            "interval": "Mean [95% bootstrap interval], where there are at least 10 images or groups.",
        }[options.spread]
    if against := tested_method(results, options):
        label = results.only(methods=[against]).listed[against].label
        tests = tests_in_words(results, against, [column.metric for column in board.columns])
        if options.table == "tests":
            yield f"Each cell has {label} minus that method, with its 95% interval and Holm's p."
        yield f"{SIGNIFICANT}Differs from {label} beyond chance ({tests}, Holm's p < 0.05)."
    if options.difference_from:
        yield f"In parentheses is the difference from {results.listed[options.difference_from].label}."
    if board.average:
        yield "The average weighs every dataset the same."
    if board.gains:
        yield "The gain is ours less the best other method."
        yield f"{WORSE}Ours is worse."
    lower_is_better = [column.metric.label for column in board.columns if not column.metric.higher_is_better]
    if lower_is_better and (options.difference_from or options.table == "tests"):
        yield f"A positive difference in {' or '.join(lower_is_better)} is worse."
    if board.view_options:
        yield f"Options: {'; '.join(board.view_options)}."
    if board.has_quoted_rows:
        unranked = "; these are means, and not ranked" if options.spread == "quartiles" else ""
        yield f"{QUOTED}Quoted from the literature, not measured here{unranked}."
    if any(row.coverage.lacks_images for row in board.rows.values()):
        yield f"{INCOMPLETE}Incomplete."
    yield from board.footnotes
    yield from board.remarks


def paper_table(board: Leaderboard, results: Results, options: ExportOptions) -> PaperTable:
    # Only the main table has the sheet's facts unasked.
    is_main = options.table in ("summary", "classes")
    facts = chosen_facts(results.sheet, options) if is_main or options.facts else []
    cells = [fact_cells(results.sheet, fact) for fact in facts]
    slots = [(dataset, column) for dataset in board.datasets for column in board.columns]

    def line(method: Method) -> Line:
        scores = {slot: _score(board, method, slot, options, marks_quotes=not method.is_quoted) for slot in slots}
        own_facts = [by_method.get(method.name, "") for by_method in cells]
        return Line(method.label, scores, own_facts, method.cite, method.is_ours, QUOTED if method.is_quoted else "")

    groups = [
        Group(name, list(map(line, members))) for name, members in groupby(board.methods, lambda method: method.group)
    ]
    if board.gains:
        groups.append(Group("", [_gains_line(board, slots, len(facts))]))
    notes = list(_notes(board, results, options))
    caption, label = _caption_and_label(results, options)
    names = dataset_labels(board, options)
    return PaperTable(
        board, facts, groups, options.colours, notes, names, options.caption or caption, label, options.maths
    )
