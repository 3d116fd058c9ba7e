"""Putting a question about the input to the user of a command."""

import sys

import typer

from evaluator.advice import as_arguments, as_command, worded
from evaluator.cli.terminal import say
from evaluator.errors import AmbiguousInput


def ask(question: AmbiguousInput, arguments: list[str]) -> list[str]:
    """Return the command with the options that the user chooses. Without a terminal, print the commands and exit."""
    commands = [
        [*arguments, *(argument for option in reading.options for argument in as_arguments(option))]
        for reading in question.readings
    ]
    say(f"Question: {worded(question.question)}")
    for number, (reading, command) in enumerate(zip(question.readings, commands, strict=True), 1):
        say(f"  {number}. {reading.line}\n     maskboard {as_command(command)}")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        sys.exit(2)
    by_number = {str(number): command for number, command in enumerate(commands, 1)}
    try:
        answer = typer.prompt("Which one? Anything else stops", default="", show_default=False, err=True).strip()
    except typer.Abort:
        sys.exit(2)
    return by_number.get(answer) or sys.exit(2)
