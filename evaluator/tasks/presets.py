"""A preset: the columns and options that a field's papers use."""

from dataclasses import dataclass, field
from typing import Any

from evaluator.options import View


@dataclass(frozen=True)
class Preset:
    columns: tuple[str, ...]
    view: View = field(default_factory=View)
    # The settings that it needs, if any.
    stretch: bool | None = None
    task: str | None = None
    match_ids: bool | None = None
    late_objects: bool | None = None

    @property
    def settings(self) -> dict[str, Any]:
        needs = {
            "stretch": self.stretch,
            "task": self.task,
            "match_ids": self.match_ids,
            "late_objects": self.late_objects,
        }
        return {name: value for name, value in needs.items() if value is not None}
