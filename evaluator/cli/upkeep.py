"""The commands that list and tidy: runs, metrics and cache."""

from typing import Annotated, Literal

from typer import Argument

from evaluator import workspace
from evaluator.cli.terminal import print_table, say


def runs() -> None:
    """List the stored runs, newest first."""
    from evaluator.storage import store

    infos = store.list_runs()
    if not infos:
        say(f"There are no runs in {workspace.home()} yet. `maskboard evaluate` makes one.")
        return
    rows = [
        [info.id, info.name, info.created, info.state, info.contents, workspace.print_size(info.size)] for info in infos
    ]
    print_table(["Id", "Name", "Created", "State", "Contents", "Size"], rows, names=5)
    for info in infos:
        if info.error:
            say(info.error)


def metrics() -> None:
    """List the metric keys."""
    from evaluator.metrics.registry import METRICS

    rows = [[m.key, m.heading, "always" if m.measure == "standard" else "on request"] for m in METRICS.values()]
    print_table(["Key", "Metric", "Computed"], rows, names=3)


def cache(
    action: Annotated[
        Literal["show", "clear"], Argument(help="Clearing it leaves the stored runs as they are.")
    ] = "show",
) -> None:
    """Show or clear the cache of scored pairs."""
    from evaluator.engine.cache import cache_path, clear_cache
    from evaluator.inputs.limits import CACHE

    if action == "clear":
        clear_cache()
    used, limit = workspace.print_size(workspace.disk_use(cache_path())), workspace.print_size(CACHE.value)
    say(f"{cache_path()}: {used} of {limit}. {CACHE.variable} sets the limit.", to_stdout=True)
