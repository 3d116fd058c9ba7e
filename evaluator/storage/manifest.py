"""A run's manifest: what was scored, and how far it got."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from evaluator import workspace
from evaluator.errors import StorageError
from evaluator.inputs.layout.describing import OutlineRow
from evaluator.inputs.layout.recipe import Recipe
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.inputs.submissions import Submission
from evaluator.storage.migration import with_added_settings
from evaluator.tasks.own_metrics import OwnMetric, with_own_metrics
from evaluator.tasks.registry import task_of
from evaluator.tasks.task import Task

FORMAT = 3
FILE_NAME = "manifest.json"
Stored = TypeVar("Stored")


@cache
def program_version() -> str:
    try:
        return metadata.version("maskboard")
    except metadata.PackageNotFoundError:  # run from a checkout that was never installed
        return "unknown"


@dataclass(frozen=True)
class DatasetEntry:
    name: str
    images: int
    fingerprint: str  # of the masks' names and bytes
    range: SetRange


@dataclass(frozen=True)
class CellEntry:
    """One submission on one dataset."""

    dataset: str
    method: str
    pairs: int
    range: SetRange
    seed: str | None = None
    step: int | None = None

    @classmethod
    def of(cls, dataset: str, submission: Submission, pairs: int, set_range: SetRange) -> "CellEntry":
        return cls(dataset, submission.method, pairs, set_range, submission.seed, submission.step)

    @property
    def submission(self) -> Submission:
        return Submission(self.method, self.seed, self.step)


@dataclass(frozen=True)
class Manifest:
    id: str
    created: str  # ISO 8601
    recipe: Recipe
    status: Literal["started", "cancelled", "complete", "recording"] = "started"
    format: int = FORMAT
    version: str = field(default_factory=program_version)
    methods: tuple[str, ...] = ()
    datasets: tuple[DatasetEntry, ...] = ()
    cells: tuple[CellEntry, ...] = ()
    measures: tuple[str, ...] = ()  # the names of the tables of records that each cell has
    own_metrics: tuple[OwnMetric, ...] = ()
    reused: int = 0  # pairs that came from the cache
    files: dict[str, int] = field(default_factory=dict)  # the size of each table
    archives: tuple[str, ...] = ()  # the names of the workspace's unpacked archives that it reads
    mask_sources: tuple[str, ...] = ()  # the paths of the sources that hold its masks
    outline: tuple[OutlineRow, ...] = ()  # of its layout
    kept: tuple[str, ...] = ()  # the methods that have an earlier run's records, and no files in the recipe
    inherited: tuple[str, ...] = ()  # the sources of those earlier runs
    has_regions: bool = False  # Only the pixels within them counted.
    is_recorded: bool = False  # It has records from a training loop, which kept only a few of their pictures.
    launch: str = ""  # of a recorder's commit: the process that made it

    @property
    def task(self) -> Task:
        return with_own_metrics(task_of(self.recipe.settings), self.own_metrics)

    @property
    def all_paths(self) -> list[str]:
        return [*self.recipe.paths, *filter(None, [self.recipe.region]), *self.inherited]

    @property
    def pairs(self) -> int:
        return sum(cell.pairs for cell in self.cells)


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_plain(value: Any) -> Any:
    """A dataclass as dicts and lists."""
    return _adapter(type(value)).dump_python(value)


def write_json(path: Path, value: Any) -> None:
    workspace.write_bytes(path, json.dumps(to_plain(value), indent=1).encode())


def read_json(path: Path, kind: type[Stored]) -> Stored:
    try:
        content = json.loads(path.read_bytes())
        stated = content.get("format", FORMAT) if isinstance(content, dict) else FORMAT
        if isinstance(stated, int) and stated > FORMAT:
            raise NewerFormat(
                f"Run {path.parent.name} was stored in format {stated} by a newer Maskboard. "
                f"This one reads up to format {FORMAT}: upgrade it to open the run."
            )
        return _adapter(kind).validate_python(with_added_settings(content) if kind is Manifest else content)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, ValidationError, RecursionError) as error:
        cause = "is missing" if isinstance(error, FileNotFoundError) else "cannot be read"
        raise StorageError(f"Run {path.parent.name} is damaged: {path.name} {cause}.") from None


class NewerFormat(StorageError):
    pass
