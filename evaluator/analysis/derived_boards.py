"""Tables that are laid out as the leaderboard is, so that they print as it does: of slices, tests and counts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from evaluator.analysis.digits import print_number
from evaluator.analysis.entries import Entry, Leaderboard, Row
from evaluator.analysis.paired import compare_with_each
from evaluator.errors import InputError
from evaluator.results.results import Results
from evaluator.results.wording import view_in_words


def slices_board(results: Results, facet: str, board_of: Callable[[Results], Leaderboard]) -> Leaderboard:
    """Each slice of each dataset stands as a dataset, under a name that has its count."""
    slices = results.images.slices
    slices.check_facet(facet)
    boards = {}
    for value in slices.parse(results.view.subset).get(facet) or slices.present(facet, results.datasets):
        sliced = results.in_slice(f"{facet}:{value}")
        if datasets := [dataset for dataset in sliced.datasets if sliced.images.expected(dataset)]:
            boards[value] = board_of(sliced.only(datasets))
    if not boards:
        raise InputError(f"No image in this view has a value for {facet}.")
    places = [
        (dataset, value, board)
        for dataset in dict.fromkeys([*results.datasets, *(name for own in boards.values() for name in own.datasets)])
        for value, board in boards.items()
        if dataset in board.images
    ]
    images, parts = {}, {}
    rows: dict[tuple[str, str], Row] = {}
    gains: dict[tuple[str, str], float] = {}
    for dataset, value, board in places:
        part = f", {value} ({board.images[dataset]:,})"
        name = dataset + part
        images[name], parts[name] = board.images[dataset], (dataset, part)
        rows |= {
            (name, method): replace(row, dataset=name) for (own, method), row in board.rows.items() if own == dataset
        }
        gains |= {(name, key): gain for (own, key), gain in board.gains.items() if own == dataset}
    first = next(iter(boards.values()))
    footnotes = [f"Slice {value}: {note}" for value, board in boards.items() for note in board.footnotes]
    about = slices.facets[facet]
    return replace(
        first,
        images=images,
        rows=rows,
        gains=gains,
        parts=parts,
        view_options=tuple(view_in_words(results, [column.metric.key for column in first.columns])),
        footnotes=(f"{about.meaning} Each slice's number of images is in parentheses.".strip(), *footnotes),
    )


def tests_frame(results: Results, method: str, keys: Sequence[str]) -> pd.DataFrame:
    """A row for each metric, other `method` and dataset: how the given one differs. Each metric is corrected alone."""
    others = [name for name in results.methods if name != method]
    table = pd.concat([compare_with_each(results, method, others, key) for key in keys], ignore_index=True)
    if table.empty:
        raise InputError(f"No other method has a dataset in common with {method}.")
    table.insert(1, "method", table.pop("b"))
    return table.drop(columns="short_verdict")


def tests_board(board: Leaderboard, tests: pd.DataFrame, method: str) -> Leaderboard:
    """Put `tests_frame`'s differences in the place of the scores."""
    digits = {column.metric.key: column.digits for column in board.columns}
    entries: dict[tuple[str, str], dict[str, Entry]] = {}
    for test in tests.itertuples():
        both = [board.rows[test.dataset, name] for name in (method, test.method)]
        # It agrees with the main table's digits, unless the test is on fewer images than that.
        printed = test.difference
        if all(row.coverage.n == test.n for row in both):
            printed = digits[test.metric].difference(*(row.entries[test.metric].value for row in both))
        entries.setdefault((test.dataset, test.method), {})[test.metric] = Entry(
            test.difference,
            digits[test.metric].print(printed, signed=True),
            spread=None if pd.isna(test.low) else (test.low, test.high),
            differs_beyond_chance=bool(test.winner),
            p_value=test.p_holm,
        )
    rows = {cell: replace(row, entries=entries[cell]) for cell, row in board.rows.items() if cell in entries}
    tested = {name for _, name in rows}
    return replace(board, rows=rows, methods=tuple(other for other in board.methods if other.name in tested))


def counts_board(board: Leaderboard) -> Leaderboard:
    """Turn means over the images into the dataset's counts."""
    rows = {}
    for cell, row in board.rows.items():
        counts = {key: entry.value * (row.coverage.n or 0) for key, entry in row.entries.items()}
        rows[cell] = replace(row, entries={key: Entry(count, print_number(count, 0)) for key, count in counts.items()})
    return replace(board, rows=rows)
