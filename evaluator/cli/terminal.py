"""Results on stdout; progress and problems on stderr."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from evaluator.analysis.leaderboard import Leaderboard
    from evaluator.engine.progress import Monitor, Progress
    from evaluator.inputs.problems import ProblemGroup

_COLOURS = {"error": "bold red", "warning": "yellow", "note": "dim"}
_LOG_SECONDS = 10


def _text(content: str, style: str = "") -> Text:
    """Names stay text: no markup, and no control characters for the terminal."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", content), style)


def say(message: str, style: str = "", to_stdout: bool = False) -> None:
    Console(stderr=not to_stdout).print(_text(message, style), soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], names: int = 1) -> None:
    """The first `names` columns are aligned left. A table is never cut to the terminal's width."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(_text(heading), justify="left" if index < names else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else _text(cell) for cell in row))
    Console(width=10_000).print(table)


def print_board(board: "Leaderboard") -> None:
    styles = {1: "bold", 2: "underline"}
    rows: list[list[str | Text]] = [
        [
            dataset,
            method,
            str(coverage),
            *(
                _text(board.text(dataset, method, m), styles.get(board.place(dataset, method, m) or 0, ""))
                for m in board.metrics
            ),
        ]
        for (dataset, method), coverage in board.coverage.items()
    ]
    print_table(["Dataset", "Method", "Images", *(metric.heading for metric in board.metrics)], rows, names=2)
    differences = board.results.view_in_words()
    for note in [*([f"View: {'; '.join(differences)}."] if differences else []), *board.footnotes()]:
        say(note, to_stdout=True)


def print_problems(groups: Iterable["ProblemGroup"], to_stdout: bool = False) -> None:
    for group in groups:
        say(f"{group.about.severity}: {group.headline}", _COLOURS[group.about.severity], to_stdout)
        say("".join(f"    {line}\n" for line in group.examples) + f"    {group.about.remedy}", "", to_stdout)


@contextmanager
def progress_bar() -> Iterator["Monitor"]:
    """A bar on a terminal; in a log, a line for each stage and every few seconds."""
    from rich import progress as bars

    from evaluator.engine.progress import Monitor

    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    bar = bars.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
        redirect_stdout=False,
    )
    task, stage, logged = bar.add_task("Starting", total=None), "", 0.0

    def show(progress: "Progress") -> None:
        nonlocal stage, logged
        if not bar.disable:
            bar.update(task, description=progress.stage, completed=progress.done, total=progress.total or None)
        elif progress.stage != stage or time.monotonic() - logged > _LOG_SECONDS or progress.done == progress.total > 0:
            stage, logged = progress.stage, time.monotonic()
            say(f"{stage}: {progress.done:,}/{progress.total:,} pairs" if progress.total else f"{stage}…")

    with bar:
        yield Monitor(show)
