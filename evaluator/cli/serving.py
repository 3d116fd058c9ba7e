"""The command that opens the dashboard."""

from pathlib import Path
from typing import Annotated

from typer import Option


def serve(
    port: Annotated[
        int | None, Option(min=1, max=65535, metavar="N", help="[default: 8501, or the next free one]")
    ] = None,
    host: Annotated[str, Option(metavar="H", help="The address to listen on. Others need the token.")] = "127.0.0.1",
    root: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="A folder that it may read; repeatable. [default: this folder and your home]"),
    ] = None,
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
) -> None:
    """Open the dashboard."""
    from evaluator.ui.server.launcher import launch

    launch(host, port, root or [], browser)
