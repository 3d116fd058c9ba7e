"""What a paper's table adds to the leaderboard: an order, spreads, tests, an average and a row of gains."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from evaluator.advice import Use
from evaluator.analysis.entries import Column, Coverage, Entry, Leaderboard, Row
from evaluator.analysis.leaderboard import Cell, merits, with_places
from evaluator.analysis.paired import compare_with_each
from evaluator.analysis.remarks import remarks
from evaluator.analysis.spread import averaged_values
from evaluator.errors import InputError
from evaluator.results.methods import Method
from evaluator.results.results import Results


def _with_entries(board: Leaderboard, changes: Mapping[tuple[Cell, str], Entry]) -> Leaderboard:
    """`changes` are by cell and key."""
    rows = {
        cell: replace(row, entries={key: changes.get((cell, key), entry) for key, entry in row.entries.items()})
        for cell, row in board.rows.items()
    }
    return replace(board, rows=rows)


def _per_image_columns(board: Leaderboard) -> list[Column]:
    return [column for column in board.columns if column.metric.has_per_image]


def in_groups(board: Leaderboard, ours_last: bool) -> Leaderboard:
    """Each group's methods together. Ours goes to the end of its group, or without company to the very end."""
    groups: dict[str | None, list[Method]] = {}
    for method in board.methods:
        is_apart = ours_last and method.is_ours and not method.group
        groups.setdefault(None if is_apart else method.group, []).append(method)
    ordered = list(groups.values())
    if ours_last:
        ordered = [sorted(members, key=lambda method: method.is_ours) for members in ordered]
        ordered.sort(key=lambda members: all(method.is_ours for method in members))
        # Methods that the sheet lacks, and so has in no group, must not follow ours.
        if len(ordered) > 1 and not any(method.is_ours or method.group for method in ordered[-1]):
            with_ours = [index for index, members in enumerate(ordered) if members[-1].is_ours]
            ordered.insert(with_ours[-1] if with_ours else len(ordered), ordered.pop())
    methods = tuple(method for members in ordered for method in members)
    cells = ((dataset, method.name) for dataset in board.datasets for method in methods)
    return replace(board, methods=methods, rows={cell: board.rows[cell] for cell in cells if cell in board.rows})


def without_seed_deviations(board: Leaderboard, results: Results) -> Leaderboard:
    """For a table that shows another spread."""
    plain = {
        (cell, key): entry.with_seeds(()) for cell, row in board.rows.items() for key, entry in row.entries.items()
    }
    board = _with_entries(board, plain)
    return replace(board, remarks=tuple(remarks(results, list(board.rows.values()), board.columns)))


def with_deviations(board: Leaderboard, results: Results) -> Leaderboard:
    changes = {}
    for cell in results.cells:
        for metric in (column.metric for column in _per_image_columns(board)):
            if len(values := averaged_values(results, *cell, metric)) > 1:
                changes[cell, metric.key] = replace(board.rows[cell].entries[metric.key], sd=float(values.std(ddof=1)))
    return _with_entries(board, changes)


def with_medians(board: Leaderboard, results: Results) -> Leaderboard:
    """Medians and quartiles in the place of means. Quoted scores are means, so they are no longer ranked."""
    if pooled := [column.metric.key for column in board.columns if not column.metric.has_per_image]:
        raise InputError(f"{pooled[0]} has no per-image values, and so no median. Leave it out of this table.")
    changes = {}
    for cell in results.cells:
        for column in board.columns:
            if len(values := averaged_values(results, *cell, column.metric)):
                lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
                entry = board.rows[cell].entries[column.metric.key]
                text = column.digits.print(median)
                changes[cell, column.metric.key] = replace(
                    entry, value=median, text=text, spread=(lower, upper), published=None
                )
    rows = {
        cell: replace(row, coverage=replace(row.coverage, is_whole=False)) if row.is_quoted else row
        for cell, row in _with_entries(board, changes).rows.items()
    }
    return replace(board, rows=rows)


def with_tests(board: Leaderboard, results: Results, against: str) -> Leaderboard:
    """Each metric is corrected over all its methods and datasets."""
    others = [method for method in results.methods if method != against]
    changes = {}
    for key in (column.metric.key for column in board.columns):
        for test in compare_with_each(results, against, others, key).itertuples():
            cell = (test.dataset, test.b)
            changes[cell, key] = replace(board.rows[cell].entries[key], differs_beyond_chance=bool(test.winner))
    return _with_entries(board, changes)


def _average_row(name: str, rows: Sequence[Row], columns: Sequence[Column]) -> Row:
    has_same_seeds = len({tuple(pick.submission.seed for pick in row.picks) for row in rows}) == 1
    entries = {}
    for column in columns:
        parts = [row.entries[column.metric.key] for row in rows]
        mean = fmean(part.value for part in parts)
        by_seed = list(map(fmean, zip(*(part.by_seed for part in parts), strict=True))) if has_same_seeds else []
        is_tuned = any(part.is_tuned for part in parts)
        entries[column.metric.key] = Entry(mean, column.digits.print(mean), is_tuned=is_tuned).with_seeds(by_seed)
    counts = [row.coverage.n for row in rows if row.coverage.n is not None]
    expected = sum(row.coverage.expected for row in rows)
    is_whole = all(row.coverage.is_whole for row in rows)
    coverage = Coverage(sum(counts) if len(counts) == len(rows) else None, expected, is_whole)
    return Row(name, rows[0].method, coverage, (), (), entries)


def with_average(board: Leaderboard) -> Leaderboard:
    """Every dataset weighs the same. A method that lacks one has no average."""
    name = "Average of all" if "Average" in board.images else "Average"
    averages = {}
    for method in board.methods:
        rows = [board.rows[cell] for dataset in board.datasets if (cell := (dataset, method.name)) in board.rows]
        if len(rows) == len(board.datasets):
            averages[name, method.name] = _average_row(name, rows, board.columns)
    images = {**board.images, name: sum(board.images.values())}
    return replace(board, images=images, rows={**board.rows, **averages}, average=name)


def is_usually_averaged(results: Results) -> bool:
    """Papers on anomalies lead with the mean over the categories."""
    return results.task.has("scores") and len(results.datasets) > 1


def with_usual_average(board: Leaderboard, results: Results) -> Leaderboard:
    """On the screen it comes first, since the categories are many."""
    if not is_usually_averaged(results):
        return board
    board = ranked(with_average(board), within_groups=False)
    return replace(board, images=dict(sorted(board.images.items(), key=lambda item: item[0] != board.average)))


def ranked(board: Leaderboard, within_groups: bool) -> Leaderboard:
    return replace(board, rows=with_places(board.rows, board.columns, within_groups))


def with_gains(board: Leaderboard) -> Leaderboard:
    """The last of ours less the best other method, on the printed digits, so that a reader can check them."""
    team = [method.name for method in board.methods if method.is_ours]
    if not team:
        raise InputError("A row of gains needs our method. Give ", Use("ours"), ", or mark it in the sheet.")
    gains = {}
    for dataset in board.datasets:
        for column in board.columns:
            contest = merits((row for row in board.rows.values() if row.dataset == dataset), column)
            best_other = max((merit for name, merit in contest.items() if name not in team), default=math.nan)
            lead = contest.get(team[-1], math.nan) - best_other
            gains[dataset, column.metric.key] = round(column.metric.sign * lead / column.digits.printed_scale, 14)
    return replace(board, gains=gains)
