"""The commands that list and tidy: runs, delete, restore, trash, attributes, metrics and cache."""

import math
from typing import Annotated, Literal

from typer import Argument, Option

from evaluator import api, workspace
from evaluator.cli import flags
from evaluator.cli.terminal import print_table, say
from evaluator.inputs.names import split_renames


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


def delete(runs: Annotated[list[str], Argument(metavar="RUN...", help='Ids, folders or "latest".')]) -> None:
    """Move runs to the trash."""
    from evaluator.storage import tidying, trash

    for run_id in dict.fromkeys([api.find_id(run) for run in runs]):
        deleted = trash.delete(run_id)
        say(f"{deleted.name} is in the trash for {trash.DAYS_KEPT} days. `maskboard restore {run_id}` brings it back.")
    tidying.sweep()


def restore(
    runs: Annotated[list[str], Argument(metavar="RUN...", help='Ids, or "latest".')],
) -> None:
    """Bring runs back from the trash."""
    from evaluator.storage import trash

    for deleted in dict.fromkeys([trash.find(run) for run in runs]):
        name = deleted.name
        say(f"{name} is back as run {trash.restore(deleted)}.")


def trash(
    action: Annotated[Literal["show", "empty"], Argument(help="Emptying it removes its runs for good.")] = "show",
) -> None:
    """Show or empty the trash."""
    from evaluator.storage import tidying, trash

    tidying.sweep()
    if action == "empty":
        tidying.remove_for_good(trash.contents())
    rows = [[run.id, run.name, str(math.ceil(run.days_left))] for run in trash.contents()]
    if rows:
        print_table(["Id", "Name", "Days left"], rows, names=2)
    else:
        say("The trash is empty.")


def attributes(
    run: flags.RunName,
    add: flags.Attributes = None,
    encoding: flags.Encoding = None,
    rename: Annotated[list[str] | None, Option(metavar="OLD=NEW", help="Rename an attribute; repeatable.")] = None,
    remove: Annotated[list[str] | None, Option(metavar="NAME", help="Remove an attribute; repeatable.")] = None,
) -> None:
    """Add, rename or remove a run's attributes, and list them."""
    loaded = api.load_run(run)
    if add:
        say(loaded.add_attributes(add, encoding=encoding))
    for name, new_name in split_renames(rename, loaded.attributes).items():
        loaded.rename_attribute(name, new_name)
    for name in remove or []:
        loaded.remove_attribute(name)
    say("\n".join(loaded.attributes) or "The run has no attributes.", to_stdout=bool(loaded.attributes))


def metrics() -> None:
    """List the metric keys."""
    from evaluator.tasks.registry import TASKS

    rows = [
        [key, metric.heading, task.name, "always" if key in task.standard_keys else "on request"]
        for task in TASKS.values()
        for key, metric in task.metrics.items()
    ]
    print_table(["Key", "Metric", "Task", "Computed"], rows, names=4)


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
    used = workspace.print_size(workspace.disk_use(cache_path()))
    limit = workspace.print_size(CACHE.value)
    say(f"{cache_path()}: {used} of {limit}. {CACHE.variable} sets the limit.", to_stdout=True)
