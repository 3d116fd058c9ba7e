"""The commands for standing boards."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from evaluator import api, workspace
from evaluator.cli import flags
from evaluator.cli.terminal import ProgressBar, print_table, say
from evaluator.errors import InputError

app = typer.Typer(help="Keep a leaderboard that others send results to.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, Argument(metavar="NAME", help="The board's name.")]
EntryId = Annotated[str, Argument(metavar="ENTRY", help="An id from `maskboard board list NAME`.")]


@app.command()
def create(
    name: Name,
    run: flags.RunName,
    hide_masks: Annotated[bool, Option("--hide-masks", help="Show guests only scores of whole datasets.")] = False,
) -> None:
    """Make a board with a run's masks, settings, columns and methods."""
    board = api.create_board(name, run, hide_masks)
    say(f"The board is {board.id}. `maskboard board link {board.name}` prints the link for its guests.")


@app.command()
def add(
    name: Name,
    source: Annotated[Path, Argument(metavar="SOURCE", help="A folder or an archive of one method's predictions.")],
    method: Annotated[str, Option("--name", metavar="METHOD", help="The method's name.")],
    by: Annotated[str, Option(metavar="WHO", help="The sender's name.")] = "",
    replace: Annotated[bool, Option("--replace", help="Take the place of the entry of that name.")] = False,
) -> None:
    """Score a method and add it to a board."""
    from evaluator.engine.progress import Monitor
    from evaluator.storage import boards

    entry = boards.queue(name, workspace.absolute(source), method.strip(), by.strip(), "", replace)
    try:
        with ProgressBar() as bar:
            entry = api.score_entry(name, entry.id, Monitor(bar.show))
    except KeyboardInterrupt:
        boards.withdraw(name, entry.id)
        raise
    if entry.error:
        raise InputError(f"{source} was not added. {entry.error}")
    say(f"{entry.method} is on the board.")


@app.command()
def link(
    name: Name,
    address: Annotated[str, Option(metavar="URL", help="The server's. [default: this machine, port 8501]")] = "",
    renew: Annotated[bool, Option("--renew", help="Make a new link, and end the old one.")] = False,
) -> None:
    """Print the link for a board's guests."""
    import socket

    from evaluator.storage import board_files, boards

    board = boards.renew_link(name) if renew else board_files.read(name)
    say(board.guest_link(address or f"http://{socket.gethostname()}:8501"), to_stdout=True)


@app.command("list")
def list_boards(name: Annotated[str, Argument(metavar="[NAME]", help="List this board's entries.")] = "") -> None:
    """List the boards, or the entries of one."""
    from evaluator.storage import board_files

    if name:
        entries = board_files.read(name).entries
        rows = [[entry.id, entry.method, entry.byline, entry.state, entry.error] for entry in entries]
        print_table(["Entry", "Method", "Sent", "State", ""], rows, names=5)
    elif boards := list(map(board_files.read, board_files.names())):
        masks = {True: "hidden", False: "shown"}
        rows = [[board.id, masks[board.hides_masks], str(len(board.in_state("standing")))] for board in boards]
        print_table(["Board", "Masks", "Methods"], rows, names=2)
    else:
        say("There are no boards yet. `maskboard board create` makes one.")


@app.command()
def withdraw(name: Name, entry: EntryId) -> None:
    """Take an entry off a board."""
    from evaluator.storage import boards

    boards.withdraw(name, entry)
    say(f"It is withdrawn. `maskboard board restore {name} {entry}` brings it back.")


@app.command()
def restore(name: Name, entry: EntryId) -> None:
    """Bring back a replaced or withdrawn entry."""
    from evaluator.storage import boards

    boards.restore(name, entry)
    say("It is on the board again.")
