"""A source: a folder, an archive or a pattern, with what the user said that it holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from evaluator.advice import Use, as_flag
from evaluator.inputs.files.listing import Role

_OPTIONS = {"mask": "gt", "prediction": "preds", "photo": "images"}


@dataclass(frozen=True)
class Source:
    path: str  # absolute; with a role it may be a pattern
    role: Role | None = None  # None: detect what it holds
    method: str = ""  # METHOD@DATASET also says whose masks its files go with.
    dataset: str = ""  # of masks

    @classmethod
    def named(cls, path: str, role: Role | None, name: str) -> "Source":
        return cls(path, role, dataset=name) if role == "mask" else cls(path, role, name if role else "")

    @property
    def name(self) -> str:
        return self.method or self.dataset

    @property
    def argument(self) -> str:
        """NAME=PATH, with the path from the current folder if it lies in it."""
        path = self.path
        with suppress(ValueError, OSError):
            path = str(PurePosixPath(path).relative_to(Path.cwd().as_posix()))
        return f"{self.name}={path}" if self.name else path


def as_options(sources: Sequence[Source]) -> list[Use]:
    return [Use(_OPTIONS[source.role], source.argument) for source in sources if source.role]


def as_flags(sources: Sequence[Source]) -> list[str]:
    return list(map(as_flag, as_options(sources)))
