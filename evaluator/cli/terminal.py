"""Results on stdout; progress and problems on stderr."""

import re
import sys
import time
from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import TYPE_CHECKING, Any, Self

from rich.console import Console
from rich.text import Text

from evaluator.advice import worded

if TYPE_CHECKING:
    from rich import progress as bars

    from evaluator.analysis.entries import Leaderboard
    from evaluator.engine.progress import Progress
    from evaluator.inputs.layout.describing import OutlineRow
    from evaluator.inputs.problems import ProblemGroup

_COLOURS = {"error": "bold red", "warning": "yellow", "note": "dim"}
_MARK_STYLES = {"best": "bold", "second": "underline", None: ""}
_LOG_SECONDS = 10


def _text(content: str, style: str = "") -> Text:
    """Names stay text: no markup, and no control characters for the terminal."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", worded(content)), style)


def say(message: str, style: str = "", to_stdout: bool = False) -> None:
    Console(stderr=not to_stdout).print(_text(message, style), soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], names: int = 1) -> None:
    """The first `names` columns are aligned left. A table is never cut to the terminal's width."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(_text(heading), justify="left" if index < names else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else _text(cell) for cell in row))
    Console(width=10_000).print(table)


def print_board(board: "Leaderboard") -> None:
    rows: list[list[str | Text]] = []
    for row in board.rows.values():
        scores = [
            _text(entry.text, _MARK_STYLES[entry.mark]) + entry.afterword(column.digits)
            for column, entry in zip(board.columns, row.entries.values(), strict=True)
        ]
        rows.append([row.dataset, row.method.label, str(row.coverage), *scores])
    print_table(["Dataset", "Method", "Images", *(column.metric.heading for column in board.columns)], rows, names=2)
    if board.view_options:
        say(f"View: {'; '.join(board.view_options)}.", to_stdout=True)
    for note in (*board.footnotes, *board.remarks):
        say(note, to_stdout=True)
    for disagreement in board.disagreements:
        say(f"{disagreement} `maskboard explain` may find why.", to_stdout=True)
    for guess in board.guesses:
        say(f"guess: {worded(guess)}", _COLOURS["warning"], to_stdout=True)


def print_outline(rows: Sequence["OutlineRow"]) -> None:
    width = max((len(row.where) for row in rows), default=0)
    for row in rows:
        say(f"{row.heading + ':':10}{row.where:{width}}  {row.contents}")


def print_problems(groups: Iterable["ProblemGroup"], to_stdout: bool = False, in_full: bool = False) -> None:
    from evaluator.inputs.problems import joined_by_kind

    for group in joined_by_kind(groups):
        say(f"{group.about.severity}: {group.headline}", _COLOURS[group.about.severity], to_stdout)
        lines = [problem.text for problem in group.problems] if in_full else group.examples
        say(indent("\n".join(map(worded, [*lines, group.about.remedy])), "    "), to_stdout=to_stdout)


def _new_bar() -> "bars.Progress":
    from rich import progress as bars

    bar = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("Starting", total=None)
    return bar


class ProgressBar:
    """A bar on a terminal; in a log, a line for each stage and every few seconds."""

    def __init__(self) -> None:
        self.run_id: str | None = None
        self._bar = _new_bar() if sys.stderr.isatty() else None
        self._logged_stage = ""
        self._logged_at = 0.0

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *error: Any) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, progress: "Progress") -> None:
        self.run_id = progress.run_id
        if self._bar:
            (task,) = self._bar.task_ids
            self._bar.update(task, description=progress.stage, completed=progress.done, total=progress.total or None)
            return
        is_news = progress.stage != self._logged_stage or progress.done == progress.total > 0
        if is_news or time.monotonic() - self._logged_at > _LOG_SECONDS:
            self._logged_stage = progress.stage
            self._logged_at = time.monotonic()
            say(
                f"{progress.stage}: {progress.done:,}/{progress.total:,} pairs"
                if progress.total
                else f"{progress.stage}…"
            )
