"""The choices that shape an export."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from evaluator.errors import InputError
from evaluator.inputs.files.roots import ANYWHERE, Roots

Table = Literal["summary", "per-image", "curves", "problems"]
Width = Literal["one", "two"]
Rows = Literal["auto", "starred", "spread"]

COLUMN_INCHES = {"one": 3.25, "two": 6.875}


@dataclass(frozen=True)
class ExportOptions:
    keys: tuple[str, ...]
    table: Table = "summary"
    decimals: int = 3
    leading_zero: bool = True
    transpose: bool = False
    names: Mapping[str, str] = field(default_factory=dict)  # display names of methods
    ours: str = ""
    figure: str = "pr"  # "pr", "roc", the name of a curve, or "qualitative"
    width: Width = "two"
    rows: Rows = "auto"  # starred images if there are any, else the best, the median and the worst
    scores: bool = False
    errors: bool = False
    inset: bool = False
    with_images: bool = False
    roots: Roots = ANYWHERE

    def __post_init__(self) -> None:
        for name, choices in (("table", Table), ("width", Width), ("rows", Rows)):
            if getattr(self, name) not in get_args(choices):
                raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {getattr(self, name)!r}.")
        if self.decimals not in range(13):
            raise InputError(f"decimals must be a whole number in 0..12, not {self.decimals}.")

    def name(self, method: str) -> str:
        return self.names.get(method) or method
