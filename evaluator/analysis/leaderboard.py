"""Building the leaderboard: measured and quoted scores, their places and their intervals."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from evaluator.analysis.digits import Digits, print_number
from evaluator.analysis.entries import Column, Coverage, Entry, Leaderboard, Row
from evaluator.analysis.ranks import Standing, standings
from evaluator.analysis.remarks import remarks
from evaluator.inputs.names import counted
from evaluator.metrics.metric import Metric
from evaluator.results.caveats import flags_of, guesses_of
from evaluator.results.parallel import for_cells, for_datasets
from evaluator.results.results import Results
from evaluator.results.roster import check_names
from evaluator.results.seeds import mean_of_seeds, seed_values
from evaluator.results.wording import view_in_words

Cell = tuple[str, str]  # a dataset and a method's name
Standings = Mapping[tuple[str, str], Standing]  # by method and key


def merits(rows: Iterable[Row], column: Column) -> dict[str, float]:
    """By method, the ranked scores as they are printed, signed so that higher is better."""
    texts = {row.method.name: row.entries[column.metric.key].text for row in rows if row.coverage.is_whole}
    return {method: column.metric.sign * float(text) for method, text in texts.items() if text}


def _place(method: str, contest: Mapping[str, float]) -> int | None:
    if method not in contest or len(contest) < 2:
        return None
    return 1 + len({merit for merit in contest.values() if merit > contest[method]})


def with_places(rows: Mapping[Cell, Row], columns: Sequence[Column], within_groups: bool = False) -> dict[Cell, Row]:
    fields: dict[tuple[str, str], list[Row]] = {}
    for row in rows.values():
        fields.setdefault((row.dataset, row.method.group if within_groups else ""), []).append(row)
    placed = dict(rows)
    for rivals in fields.values():
        contests = {column.metric.key: merits(rivals, column) for column in columns}
        for row in rivals:
            name = row.method.name
            entries = {key: replace(entry, place=_place(name, contests[key])) for key, entry in row.entries.items()}
            placed[row.dataset, name] = replace(row, entries=entries)
    return placed


def _mean_ranks(rows: Sequence[Row], columns: Sequence[Column]) -> dict[str, float]:
    datasets = dict.fromkeys(row.dataset for row in rows)
    contests = [merits((row for row in rows if row.dataset == name), column) for name in datasets for column in columns]
    table = pd.DataFrame([contest for contest in contests if contest], dtype=float).dropna(axis=1)
    if table.empty or len(table.columns) < 2:
        return {}
    return table.rank(axis=1, ascending=False).mean().to_dict()


def _footnotes(rows: Sequence[Row], columns: Sequence[Column]) -> list[str]:
    notes = []
    for row in rows:
        if row.coverage.lacks_images:
            consequence = "" if row.coverage.is_whole else ", not ranked"
            notes.append(f"{row.method.label} on {row.dataset}: {row.coverage} images{consequence}.")
    for dataset in dict.fromkeys(row.dataset for row in rows):
        for metric in (column.metric for column in columns):
            if most := max(row.entries[metric.key].undefined for row in rows if row.dataset == dataset):
                notes.append(f"{metric.label} on {dataset} leaves out {counted(most, 'image')} where it is undefined.")
    return notes


def _if_other(quoted: str | None, value: float) -> str | None:
    """A quoted score, unless the measured one rounds to it."""
    if quoted is None or math.isnan(value):
        return None
    decimals = len(quoted.partition(".")[2])
    return None if float(print_number(value, decimals)) == float(quoted) else quoted


def _is_tuned(results: Results, dataset: str, method: str, metric: Metric) -> bool:
    picks = results.picks(dataset, method)
    step_by, threshold_by = results.choices.step_by, results.choices.threshold_by
    chose_the_step = step_by and step_by.dataset == dataset and any(pick.is_selected for pick in picks)
    chose_the_level = threshold_by and threshold_by.dataset == dataset and metric.is_at_fixed_threshold
    return bool(chose_the_step or chose_the_level)


def _measured_row(results: Results, columns: Sequence[Column], dataset: str, method: str) -> Row:
    quoted = results.quoted(dataset, method)
    seeds = results.seed_scores(dataset, method)
    entries = {}
    for metric, digits in ((column.metric, column.digits) for column in columns):
        values = seed_values(seeds, metric, results.view)
        value = mean_of_seeds(values)
        entries[metric.key] = Entry(
            value,
            digits.print(value),
            undefined=results.undefined(dataset, method, metric),
            is_tuned=_is_tuned(results, dataset, method, metric),
            published=_if_other(quoted.get(metric.key), value),
        ).with_seeds(values)
    coverage = Coverage(
        len(results.rows(dataset, method)), results.images.expected(dataset), results.is_whole(dataset, method)
    )
    picks = results.picks(dataset, method)
    names = [method, *(pick.submission.name for pick in picks)]
    doubts = tuple(guess.text for guess in guesses_of(results) if any(guess.bears_on(dataset, name) for name in names))
    return Row(dataset, results.methods[method], coverage, flags_of(results, dataset, method), doubts, entries, picks)


def _quoted_row(results: Results, dataset: str, method: str, columns: Sequence[Column]) -> Row:
    quoted = results.quoted(dataset, method)
    values = {column: float(quoted.get(column.metric.key, "nan")) for column in columns}
    entries = {column.metric.key: Entry(value, column.digits.print(value)) for column, value in values.items()}
    return Row(dataset, results.listed[method], Coverage(None, results.images.expected(dataset)), (), (), entries)


def _with_standings(row: Row, by_method: Standings, led_by_quotes: set[tuple[str, str]]) -> Row:
    """Nothing can be tested against a best score that is quoted."""
    entries = dict(row.entries)
    for key, entry in entries.items():
        if standing := by_method.get((row.method.name, key)):
            is_close = standing.like_the_best and entry.place != 1 and (row.dataset, key) not in led_by_quotes
            entries[key] = replace(entry, spread=(standing.low, standing.high), is_like_the_best=is_close)
    return replace(row, entries=entries)


def _with_differences(row: Row, baseline: Row | None, columns: Sequence[Column]) -> Row:
    # Means over different images have no meaningful difference.
    if baseline is None or baseline is row or not (row.coverage.is_whole and baseline.coverage.is_whole):
        return row
    entries = dict(row.entries)
    for key, digits in ((column.metric.key, column.digits) for column in columns):
        value, base = entries[key].value, baseline.entries[key].value
        if not math.isnan(gap := digits.difference(value, base)):
            entries[key] = replace(entries[key], difference=gap, unrounded_difference=value - base)
    return replace(row, entries=entries)


def with_differences(board: Leaderboard, baseline: str) -> Leaderboard:
    check_names([baseline], [method.name for method in board.methods], "shown method")
    rows = {
        cell: _with_differences(row, board.rows.get((row.dataset, baseline)), board.columns)
        for cell, row in board.rows.items()
    }
    return replace(board, rows=rows)


def build_leaderboard(
    results: Results,
    keys: Sequence[str],
    *,
    decimals: int = 3,
    leading_zero: bool = True,
    percent: bool = False,
    with_spread: bool = False,
) -> Leaderboard:
    """`with_spread` resamples the images."""
    columns = [
        Column(metric, Digits.of(metric, decimals, leading_zero, percent)) for metric in map(results.metric, keys)
    ]
    measured = dict(zip(results.cells, for_cells(results, partial(_measured_row, results, columns)), strict=True))
    rows = {
        cell: measured.get(cell) or _quoted_row(results, *cell, columns)
        for cell in ((dataset, method) for dataset in results.datasets for method in results.listed)
        if cell in measured or results.quoted(*cell)
    }
    rows = with_places(rows, columns)
    if with_spread:
        by_dataset = for_datasets(results, lambda dataset: standings(results, dataset, keys))
        quoted = [row for row in rows.values() if row.is_quoted]
        led_by_quotes = {(row.dataset, key) for row in quoted for key in keys if row.entries[key].place == 1}
        rows = {cell: _with_standings(row, by_dataset[row.dataset], led_by_quotes) for cell, row in rows.items()}
    with_rows = {method for _, method in rows}
    return Leaderboard(
        images={dataset: results.images.expected(dataset) for dataset, _ in rows},
        methods=tuple(method for name, method in results.listed.items() if name in with_rows),
        columns=tuple(columns),
        rows=rows,
        mean_ranks=_mean_ranks(list(rows.values()), columns),
        view_options=tuple(view_in_words(results, keys)),
        footnotes=tuple(_footnotes(list(rows.values()), columns)),
        remarks=tuple(remarks(results, list(rows.values()), columns)),
    )
