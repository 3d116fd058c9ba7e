"""The `maskboard` command. Heavy libraries load inside the commands, so that --help is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from evaluator.advice import worded
from evaluator.cli import boards, reporting, scoring, serving, upkeep
from evaluator.cli.grouped_help import GroupedHelp
from evaluator.cli.questions import ask
from evaluator.errors import AmbiguousInput, MaskboardError
from evaluator.streams import open_missing_streams

app = typer.Typer(
    help="Score predicted maps against masks. Without a command, opens the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    serving.serve, scoring.evaluate, scoring.check, scoring.resume, scoring.combine,
    upkeep.runs, upkeep.delete, upkeep.restore, upkeep.trash,
    reporting.compare, reporting.explain, reporting.export,
    upkeep.attributes, upkeep.metrics, upkeep.cache,
):  # fmt: skip
    app.command(cls=GroupedHelp if command in (scoring.evaluate, scoring.check) else None)(command)
app.add_typer(boards.app, name="board")


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(f"maskboard {version('maskboard')}")
        return
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["serve", *arguments]
    # Work is spread over our own threads. Those of NumPy's BLAS would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # Files that it cannot decode are reported as problems.
    # Searching the libraries' objects for garbage, amid the imports and at the exit, takes a third of a small job.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    open_missing_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write pipes in a legacy code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    _run(arguments)


def _run(arguments: list[str]) -> None:
    try:
        app(arguments, prog_name="maskboard")
    except AmbiguousInput as question:
        _run(ask(question, arguments))
    except MaskboardError as error:
        print(f"Error: {worded(error.message)}", file=sys.stderr)
        sys.exit(2)
