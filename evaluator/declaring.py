"""How an option is declared: its kind of value, its default and its help, as a field of a frozen dataclass.

Keywords, flags, controls, URL parameters and cache keys are all made from these declarations.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from evaluator.advice import Use, as_flag
from evaluator.errors import InputError


@dataclass(frozen=True)
class Switch:
    keyword_type = bool
    expects = "True or False"

    def parse(self, value: Any) -> bool:
        return bool(value)


@dataclass(frozen=True)
class Choice:
    values: tuple[str, ...]

    @property
    def keyword_type(self) -> Any:
        return Literal[self.values]

    @property
    def expects(self) -> str:
        return f"{', '.join(self.values[:-1])} or {self.values[-1]}"

    def parse(self, value: Any) -> str:
        if value not in self.values:
            raise ValueError
        return str(value)


@dataclass(frozen=True)
class Number:
    low: float
    high: float = math.inf
    is_whole: bool = False
    excludes_low: bool = False

    @property
    def keyword_type(self) -> type:
        return int if self.is_whole else float

    @property
    def expects(self) -> str:
        noun = "a whole number" if self.is_whole else "a number"
        if math.isinf(self.low):
            return noun
        if math.isfinite(self.high):
            return f"{noun} in {self.low:g}..{self.high:g}"
        return f"{noun} above {self.low:g}" if self.excludes_low else f"{noun} of {self.low:g} or more"

    def parse(self, value: Any) -> float:
        # NumPy's numbers become Python's, since they are neither JSON nor the same cache key.
        number = float(value)
        if not (math.isfinite(number) and self.low <= number <= self.high):
            raise ValueError
        if (self.excludes_low and number == self.low) or (self.is_whole and not number.is_integer()):
            raise ValueError
        return int(number) if self.is_whole else number


@dataclass(frozen=True)
class WholeNumbers:
    """Given as a list, as one number, or as text such as "1,2"."""

    expects: str
    high: float = math.inf
    parts: tuple[str, ...] = ()  # their names, if there must be exactly so many
    low: float = 0
    keyword_type = str | int | Iterable[int]

    def parse(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str):
            value = value.replace(",", " ").split()
        given = value if isinstance(value, Iterable) else [value]
        each = Number(self.low, self.high, is_whole=True)
        numbers = tuple(int(each.parse(number)) for number in given)
        if self.parts and len(numbers) != len(self.parts):
            raise ValueError
        return numbers


@dataclass(frozen=True)
class OneOrMore(WholeNumbers):
    """Whole numbers, of which a single one is held as itself."""

    def parse(self, value: Any) -> Any:
        numbers = super().parse(value)
        return numbers if len(numbers) > 1 else next(iter(numbers), None)


def several(value: int | tuple[int, ...] | None) -> tuple[int, ...]:
    """Return the value of an option of whole numbers as a tuple, however many it has."""
    return value if isinstance(value, tuple) else () if value is None else (value,)


@dataclass(frozen=True)
class Limits:
    """Given as a pair, or as text such as "0.5,1"."""

    keyword_type = str | Iterable[float]
    expects = "two numbers, the lower first, such as 0.5,1"

    def parse(self, value: Any) -> tuple[float, float]:
        low, high = map(float, value.split(",") if isinstance(value, str) else value)
        if not -math.inf < low < high < math.inf:
            raise ValueError
        return low, high


@dataclass(frozen=True)
class Lengths:
    """Given as three numbers, or as text such as "2.5,0.8,0.8"."""

    keyword_type = str | Iterable[float]
    expects = "three lengths above 0, such as 2.5,0.8,0.8"

    def parse(self, value: Any) -> tuple[float, ...]:
        given = value.replace(",", " ").split() if isinstance(value, str) else value
        lengths = tuple(map(Number(0, excludes_low=True).parse, given))
        if len(lengths) not in (0, 3):
            raise ValueError
        return lengths


@dataclass(frozen=True)
class Text:
    keyword_type = str
    expects = "text"

    def parse(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True)
class Texts:
    """Given as a list or as one text. Its flag may be repeated."""

    keyword_type = str | Iterable[str]
    expects = "text or a list of texts"

    def parse(self, value: Any) -> tuple[str, ...]:
        return (value,) if isinstance(value, str) else tuple(map(str, value))


@dataclass(frozen=True)
class Rows:
    """Given as the path of a table, and held as the rows that the API has read from it."""

    row: Callable[..., Any]
    keyword_type = str | Path
    expects = "the path of a table"

    def parse(self, value: Any) -> tuple[Any, ...]:
        return tuple(self.row(*(tuple(cell) if isinstance(cell, list) else cell for cell in row)) for row in value)


Kind = Rows | Switch | Choice | Number | WholeNumbers | Limits | Lengths | Text | Texts
# What a setting changes: how masks are read, how maps are read, or only the measures that name it.
Reach = Literal["masks", "maps", "measures"]
# What a view option changes: each image's value, which images count and how much, or which checkpoint and threshold.
Effect = Literal["values", "images", "choice"]
Trait = Literal[
    "foreground",  # masks of one, against soft maps
    "thresholds",  # 256 of them, at which the maps are cut
    "scores",  # of any range, which are ranked over all of a dataset's images
    "classes",  # of which each pixel has one
    "instances",
    "names",  # of classes, whether those of pixels or of instances
    "matches",  # of predicted objects with the masks'
    "tracks",  # objects that are followed through clips
    "void",  # a value that is background on both sides
    "surfaces",  # and distances between them
    "depth",  # a form for volumes
    "volumes",
]


@dataclass(frozen=True)
class Option:
    kind: Kind
    default: Any
    label: str  # of its control
    help: str
    metavar: str | None = None
    phrase: Callable[[Any], str] | None = None  # a value other than the default, in the words of a caption
    shown_default: str | None = None  # what leaving it out means, where that is not the field's default
    in_presets: bool = False  # A preset may give it, so a keyword that is left out means "as the preset says".
    reach: Reach = "masks"  # the widest, so that a setting which does not state it is in every cache key
    effect: Effect = "values"  # the widest, so that no remembered score outlasts a view option which does not state it
    needs: Trait | None = None  # of the task
    measures: tuple[str, ...] = ()  # the only ones whose metrics it changes, if there are such
    is_of_the_files: bool = False  # It answers a question about some files, so runs that differ in it can be joined.
    has_own_control: bool = False  # A page draws one for it, so it is not among the plain options.
    name: str = ""

    def applies_to(self, traits: Collection[Trait]) -> bool:
        return self.needs is None or self.needs in traits

    @property
    def flag(self) -> str:
        return as_flag(Use(self.name))

    def parse(self, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        try:
            return self.kind.parse(value)
        except (ValueError, TypeError):
            raise InputError(f"{self.name} must be {self.kind.expects}, not {value!r}.") from None


def option(kind: Kind, default: Any, label: str, help: str, **details: Any) -> Any:
    """Declare a field of an `Options` dataclass. `details` are further fields of `Option`."""
    return field(default=default, metadata={"option": Option(kind, default, label, help, **details)})


@dataclass(frozen=True)
class Options:
    """A group of options. Each value is checked and put into one form, however it was given."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.parse(getattr(self, name)))

    @classmethod
    @cache
    def declared(cls) -> Mapping[str, Option]:
        return {member.name: replace(member.metadata["option"], name=member.name) for member in fields(cls)}

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The keywords that belong to this group."""
        return {name: value for name, value in keywords.items() if name in cls.declared()}

    def changed(self, **values: Any) -> Self:
        """A copy with the values that are not None."""
        return replace(self, **{name: value for name, value in values.items() if value is not None})

    def without(self, effect: Effect) -> Self:
        """Return a copy with the options of this effect at their defaults."""
        return replace(
            self, **{name: option.default for name, option in self.declared().items() if option.effect == effect}
        )

    def inapplicable(self, traits: Collection[Trait]) -> list[Option]:
        """Return the options that are set, though they could not change the scores of a task with these traits."""
        unusable = (option for option in self.declared().values() if not option.applies_to(traits))
        return [option for option in unusable if getattr(self, option.name) != option.default]

    def differences(self) -> list[str]:
        """In words, each option that is not at its default."""
        return [
            declared.phrase(getattr(self, name))
            for name, declared in self.declared().items()
            if declared.phrase and getattr(self, name) != declared.default
        ]
