"""Which methods are shown, in which order and under which labels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from evaluator.errors import InputError
from evaluator.inputs.sheets.sheet import Sheet
from evaluator.results.methods import Method, describe_methods
from evaluator.results.source import RecordSource


def check_names(names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"This run has no {kind} {name!r}. It has {', '.join(known)}.")


@dataclass(frozen=True)
class Roster:
    sheet: Sheet
    known: Mapping[str, Method]  # the run's, and those that the sheet quotes
    names: tuple[str, ...]  # of those that are shown

    @classmethod
    def of(cls, source: RecordSource, sheet: Sheet, ours: str | None) -> Self:
        check_names(filter(None, [ours]), source.methods, "method")
        known = describe_methods(source.methods, source.datasets, sheet, ours)
        return cls(sheet, known, tuple(known))

    @cached_property
    def listed(self) -> dict[str, Method]:
        return {name: self.known[name] for name in self.names}

    @cached_property
    def with_maps(self) -> dict[str, Method]:
        return {name: method for name, method in self.listed.items() if not method.is_quoted}

    def only(self, names: Sequence[str]) -> Self:
        check_names(names, self.known, "method")
        return replace(self, names=tuple(dict.fromkeys(names)))

    def labelled(self, labels: Mapping[str, str]) -> Self:
        check_names(labels, self.known, "method")
        known = {
            name: replace(method, label=labels[name], alias=labels[name]) if labels.get(name) else method
            for name, method in self.known.items()
        }
        if len({known[name].name_in_data for name in self.names}) < len(self.names):
            raise InputError("Two methods have the same display name.")
        return replace(self, known=known)
