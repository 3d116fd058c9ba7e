"""Flags that several commands share. Those of settings, view options and exports follow from their declarations."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from evaluator import declaring
from evaluator.api.signatures import Function, with_parameters

RunName = Annotated[str, Argument(metavar="RUN", help='A run\'s id or folder, a shared file, or "latest".')]
Sources = Annotated[
    list[Path] | None, Argument(metavar="[SOURCE]...", help="Folders or archives; the layout is detected.")
]
_NAMED = "[NAME=]PATH|PATTERN"
Gt = Annotated[
    list[str] | None, Option(metavar=_NAMED, help="The masks, such as 'gt/{dataset}/{group}/{image}.png'; repeatable.")
]
Pred = Annotated[
    list[str] | None, Option(metavar=_NAMED, help="The maps, such as 'out/{method}/{dataset}/{image}.*'; repeatable.")
]
Images = Annotated[list[str] | None, Option(metavar="PATH|PATTERN", help="The photos.")]
Region = Annotated[
    Path | None, Option(metavar="PATH|PATTERN", help="Masks of the pixels that count, such as a field of view.")
]
DatasetJson = Annotated[Path | None, Option(metavar="FILE", help="PySODEvalToolkit's dataset config.")]
MethodJson = Annotated[list[Path] | None, Option(metavar="FILE", help="PySODEvalToolkit's method config; repeatable.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="That of text files and of names in archives. [default: detected]")
]
Preset = Annotated[
    str | None,
    Option(metavar="NAME", help="Such as sod, cod, polyp, dis, davis, medical, irstd or vessel; or a saved one."),
]
Metrics = Annotated[str, Option(metavar="KEY,KEY", help="The columns; `maskboard metrics` lists the keys.")]
Metric = Annotated[str, Option(metavar="KEY", help="The metric.")]
Datasets = Annotated[list[str] | None, Option(metavar="NAME", help="Only this dataset; repeatable.")]
Attributes = Annotated[Path | None, Option(metavar="FILE", help="A table or list of names to slice by; it is stored.")]
Sheet = Annotated[
    Path | None, Option(metavar="FILE", help="A table of the methods' labels, facts and quoted scores; it is stored.")
]
Workers = Annotated[int | None, Option(min=1, metavar="N", help="Pairs scored at once. [default: the usable cores]")]
Strict = Annotated[bool, Option("--strict", help="Exit with 1 if a file was missing or unreadable.")]
TableOrJson = Annotated[Literal["table", "json"], Option("--format")]


def _flag(option: declaring.Option) -> inspect.Parameter:
    """A flag that is left out is None, so that a preset or the declared default applies."""
    spelling = option.flag
    value_type: Any = option.kind.keyword_type
    shown_default = option.shown_default or option.default
    match option.kind:
        case declaring.Switch():
            shown_default = "on" if option.default else None
            if option.default or option.name == "logits":  # A question may take it back.
                spelling += f"/--no-{option.flag.removeprefix('--')}"
        case declaring.WholeNumbers():
            value_type = str
            shown_default = ",".join(map(str, declaring.several(option.default)))
        case declaring.Limits() | declaring.Lengths() | declaring.Rows():
            value_type = str
        case declaring.Texts():
            value_type = list[str]
    help_text = f"{option.help} [default: {shown_default}]" if shown_default else option.help
    annotation = Annotated[
        value_type | None, Option(spelling, metavar=option.metavar, help=help_text, show_default=False)
    ]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def of_options(*groups: type[declaring.Options]) -> Callable[[Function], Function]:
    """Give a command a flag for each option. Their values arrive in its `**options`."""
    options = [option for group in groups for option in group.declared().values()]
    return lambda command: with_parameters(command, map(_flag, options))
