"""Help whose flags stand under headings, so that a user can pass over the other tasks'."""

from typing import Any

from typer.core import TyperCommand

from evaluator.declaring import Trait
from evaluator.options import Settings, View

_FILES, _OUTPUT, _ANY_TASK, _RUNNING = "Files", "Output", "Scores of every task", "Running"
_ONE, _CLASSES, _VOLUMES = "One foreground, such as saliency", "Classes", "Volumes"
_INSTANCES, _ANOMALIES, _VIDEO = "Instances and matched objects", "Anomaly maps", "Objects in video"
_ORDER = (_FILES, _OUTPUT, _ANY_TASK, _ONE, _CLASSES, _VOLUMES, _INSTANCES, _ANOMALIES, _VIDEO, _RUNNING)

_BY_TRAIT: dict[Trait | None, str] = {
    "foreground": _ONE, "thresholds": _ONE, "void": _ONE, "classes": _CLASSES, "names": _CLASSES, "depth": _VOLUMES,
    "surfaces": _VOLUMES, "instances": _INSTANCES, "matches": _INSTANCES, "scores": _ANOMALIES, "tracks": _VIDEO,
}  # fmt: skip
_HEADINGS = (
    {
        name: _BY_TRAIT.get(option.needs, _ANY_TASK)
        for group in (Settings, View)
        for name, option in group.declared().items()
    }
    | dict.fromkeys(["preset", "metrics"], _ANY_TASK)
    | dict.fromkeys(["output_format", "out", "name"], _OUTPUT)
    | dict.fromkeys(["workers", "cache", "scheduler", "strict", "help"], _RUNNING)
)


class GroupedHelp(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        records: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _ORDER}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                records[_HEADINGS.get(parameter.name or "", _FILES)].append(record)
        for heading in filter(records.get, _ORDER):
            with formatter.section(heading):
                formatter.write_dl(records[heading])
