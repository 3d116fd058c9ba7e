"""View options: they change the arithmetic on a run's records, and never reread an image."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args

from evaluator.errors import InputError
from evaluator.inputs.settings import parse_numbers
from evaluator.metrics.scores import Cut

Missing = Literal["own", "common"]
Empty = Literal["keep", "skip"]
Average = Literal["images", "groups"]


@dataclass(frozen=True)
class View:
    beta2: float = 0.3
    threshold: float = 0.5
    missing: Missing = "own"
    empty: Empty = "keep"
    average: Average = "images"
    trim: tuple[int, int] = (0, 0)  # frames dropped from the start and the end of each group
    subset: tuple[str, ...] = ()  # slices, each as "facet:value"

    def __post_init__(self) -> None:
        for name, choices in (("missing", Missing), ("empty", Empty), ("average", Average)):
            if getattr(self, name) not in get_args(choices):
                raise InputError(f"{name} must be {' or '.join(get_args(choices))}, not {getattr(self, name)!r}.")
        if len(self.trim) != 2 or not all(count == int(count) >= 0 for count in self.trim):
            raise InputError("trim takes two counts of frames, first and last, such as 1,1.")
        Cut(self.beta2, self.threshold)

    @property
    def cut(self) -> Cut:
        return Cut(self.beta2, self.threshold)

    def differences(self) -> list[str]:
        """In words, each option that is not at its default."""
        first, last = self.trim
        phrases = {
            f"β² = {self.beta2:g}": self.beta2 != View.beta2,
            f"fixed threshold {self.threshold:g}": self.threshold != View.threshold,
            "only images that all methods have": self.missing == "common",
            "empty masks skipped": self.empty == "skip",
            "averaged by group": self.average == "groups",
            f"first {first} and last {last} frames dropped": bool(first or last),
            f"only {', '.join(self.subset)}": bool(self.subset),
        }
        return [phrase for phrase, applies in phrases.items() if applies]

    def changed(self, **options: Any) -> "View":
        """With the options that are not None, in any of the forms that flags and keywords take."""
        given = {name: value for name, value in options.items() if value is not None}
        if unknown := set(options) - {field.name for field in fields(self)}:
            raise TypeError(f"{', '.join(sorted(unknown))} is not a view option.")
        if "trim" in given:
            trim = given["trim"]
            is_pair = isinstance(trim, Iterable) and not isinstance(trim, str)
            given["trim"] = parse_numbers(",".join(map(str, trim)) if is_pair else str(trim), "trim")
        given |= {name: float(given[name]) for name in ("beta2", "threshold") if name in given}
        if "subset" in given:
            given["subset"] = (given["subset"],) if isinstance(given["subset"], str) else tuple(given["subset"])
        return replace(self, **given)
