"""All that a user can choose on the pages. Each field is a parameter of the URL, under its own name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields
from functools import cache
from typing import Annotated, Any, ClassVar, Self, get_origin

import pydantic
from pydantic import NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from evaluator.declaring import Option, Options, WholeNumbers
from evaluator.options import Settings, View
from evaluator.reports.options import ExportOptions

Query = Mapping[str, Sequence[str]]
Names = tuple[str, ...]
Level = Annotated[int, pydantic.Field(ge=0, le=255)]
Share = Annotated[float, pydantic.Field(ge=0, le=1)]


def parameters_of(option: Option) -> list[str]:
    """Those of exports have a prefix, since order and label mean something else in the viewer."""
    name = f"export_{option.name}" if option is ExportOptions.declared().get(option.name) else option.name
    parts = option.kind.parts if isinstance(option.kind, WholeNumbers) else ()
    return [f"{name}_{part}" for part in parts] or [name]


def _parameter_names(group: type[Options], is_wanted: Callable[[Option], bool]) -> frozenset[str]:
    return frozenset(
        name for option in group.declared().values() if is_wanted(option) for name in parameters_of(option)
    )


def choice(default: Any = "", *, follows: Names = (), of_methods: bool = False, lasts: bool = False) -> Any:
    """Declare a field that returns to its default whenever one that it `follows` changes.

    `of_methods` says that it names methods. One that `lasts` stays when another page opens its page.
    """
    return field(default=default, metadata={"follows": follows, "of_methods": of_methods, "lasts": lasts})


def family(has: Callable[[str], bool], follows: Names = ()) -> Any:
    """Declare a field that holds several parameters, such as those of the declared options."""
    return field(default_factory=dict, metadata={"has": has, "follows": follows})


def starting_with(prefix: str) -> Any:
    return family(lambda name: name.startswith(prefix))


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def as_texts(value: Any) -> list[str]:
    """Return a value as the URL has it."""
    items = value if isinstance(value, list | tuple) else [] if value in (None, "") else [value]
    return [str(int(item) if isinstance(item, bool) else item) for item in items]


@dataclass(frozen=True)
class Choices:
    is_of_a_run: ClassVar[bool] = True  # Another run has other names, and so choices of its own.

    @classmethod
    def from_query(cls, query: Query) -> Self:
        """A parameter that makes no sense is left at its default."""
        values: dict[str, Any] = {}
        for member in fields(cls):
            if has := member.metadata.get("has"):
                values[member.name] = {name: tuple(texts) for name, texts in query.items() if texts and has(name)}
            elif texts := query.get(member.name):
                with suppress(ValidationError):
                    given = texts if get_origin(member.type) is tuple else texts[0]
                    values[member.name] = _adapter(member.type).validate_python(given)
        return cls(**values)

    def as_query(self) -> dict[str, list[str]]:
        query: dict[str, list[str]] = {}
        for member in fields(self):
            value = getattr(self, member.name)
            own = value if "has" in member.metadata else {member.name: value}
            query |= {name: texts for name, value in own.items() if (texts := as_texts(value))}
        return query

    def named_methods(self) -> Iterator[str]:
        for member in fields(self):
            if member.metadata.get("of_methods"):
                yield from as_texts(getattr(self, member.name))


# A preset gives the view options, but not the choice of a checkpoint or of a tuned threshold.
_OF_PRESETS = _parameter_names(View, lambda option: option.effect != "choice" and option.name != "subset")
_OF_CHECKPOINTS = _parameter_names(View, lambda option: option.effect == "choice")


@dataclass(frozen=True)
class Selection(Choices):
    """What all pages share."""

    run: str = ""
    methods: Names = ()
    datasets: Names = ()
    ours: str = ""
    subset: Names = ()
    preset: str = ""
    metrics: Names = choice((), follows=("preset",))
    options: Query = family(_OF_PRESETS.__contains__, follows=("preset",))
    checkpoints: Query = family(_OF_CHECKPOINTS.__contains__)
    # The one dataset, metric and clip of the panels that show one.
    dataset: str = ""
    metric: str = ""
    sequence: str = ""


@dataclass(frozen=True)
class Leaderboard(Choices):
    sort: Names = choice((), follows=("preset",))
    baseline: str = choice(of_methods=True)
    intervals: bool | None = None
    class_score: str = ""
    class_page: PositiveInt | None = choice(None, follows=("dataset",))
    paper_dataset: str = ""
    paper_method: str = choice(of_methods=True)
    paper_metric: str = ""
    published: str = ""


@dataclass(frozen=True)
class Curves(Choices):
    chart: str = ""
    curve: Names = ()
    curve_metric: str = ""
    line: str = ""
    of_class: str = ""
    difference: str = choice(follows=("into",), of_methods=True)
    into: str = choice(follows=("difference",), of_methods=True)
    detail: str = ""
    panel: str = ""  # the enlarged one
    axes: Query = starting_with("axes_")
    pin: str = choice(of_methods=True)
    pin_dataset: str = ""
    pin_curve: str = ""
    pin_level: Level | None = None
    pin_slice: str = ""
    chart_page: PositiveInt | None = choice(None, follows=("dataset",))
    track: PositiveInt | None = None  # the number of an object


_LIST = ("dataset", "order", "method", "search")  # These make another list of images.


@dataclass(frozen=True)
class Samples(Choices):
    layout: str = ""
    order: str = ""
    method: str = choice(of_methods=True)
    search: str = ""
    shown: Names = choice((), of_methods=True)
    image: str = choice(follows=_LIST)
    zoom: str = choice(follows=(*_LIST, "image"))
    page: PositiveInt | None = choice(None, follows=(*_LIST, "image"))
    plane: Annotated[int, pydantic.Field(ge=0, le=2)] | None = choice(None, lasts=True)
    slice_index: NonNegativeInt | None = choice(None, follows=(*_LIST, "image", "metric"))
    window: tuple[pydantic.FiniteFloat, ...] = choice((), lasts=True)  # its width and its level
    level: Level | None = choice(None, follows=("metric",))
    cut: Share | None = choice(None, follows=("metric",))
    label: NonNegativeInt | None = None
    at_step: str = ""
    at_seed: str = choice(lasts=True)
    view: str = choice(lasts=True)
    only_kept: bool | None = choice(None, lasts=True)
    own_curves: bool | None = choice(None, lasts=True)


@dataclass(frozen=True)
class Compare(Choices):
    question: str = ""
    a: str = choice(of_methods=True)
    b: str = choice(of_methods=True)
    of_method: str = choice(of_methods=True)
    facets: Names = ()
    fact: str = ""
    fate: str = ""
    regions_page: PositiveInt | None = choice(None, follows=("dataset", "of_method", "fate"))
    structure: str = ""
    structure_score: str = ""
    structures_page: PositiveInt | None = choice(None, follows=("dataset",))
    attributes_encoding: str = ""


@dataclass(frozen=True)
class Export(Choices):
    what: str = ""
    options: Query = starting_with("export_")
    dataset_names: Query = starting_with("name_of_")
    column_names: Query = starting_with("heading_of_")
    row_names: str = ""
    paper_table: str = ""
    against: str = choice(of_methods=True)
    spread: str = ""
    facts_shown: Names = ()
    table: str = ""
    every_metric: bool | None = None
    figure: str = ""
    score_figure: str = ""
    figure_fact: str = ""
    figure_metrics: Names = ()
    figure_rows: Names = ()
    rows: str = ""
    sheet_encoding: str = ""


# These answer questions about the files, and other files may need other answers.
_OF_THE_FILES = _parameter_names(Settings, lambda option: option.is_of_the_files or option.name == "task")
_OTHER_SETTINGS = _parameter_names(Settings, lambda option: True) - _OF_THE_FILES


@dataclass(frozen=True)
class Draft(Choices):
    """What the Evaluate page is about to score."""

    is_of_a_run = False
    draft: str = ""
    source: Names = ()
    fix: Names = ()
    checked: str = ""
    join_clips: bool | None = None
    base: str = ""
    adds: bool | None = None
    replaces: Names = ()
    run_name: str = ""
    encoding: str = ""
    extras: Names = ()
    region: str = ""
    settings: Query = family(_OTHER_SETTINGS.__contains__)
    answers: Query = family(_OF_THE_FILES.__contains__, follows=("source",))


@dataclass(frozen=True)
class Adding(Choices):
    """How the Evaluate page takes more files."""

    is_of_a_run = False
    way: str = ""
    folder: str = ""
    pattern: str = ""
    pattern_of: str = ""


@dataclass(frozen=True)
class Runs(Choices):
    is_of_a_run = False
    find: str = ""
    runs_page: PositiveInt | None = choice(None, follows=("find",))
    trash_page: PositiveInt | None = None
    entries_page: PositiveInt | None = None


KINDS = tuple(Choices.__subclasses__())


@cache
def declaration_of(name: str) -> tuple[type[Choices], Field[Any]]:
    """Return the choices and the field that a parameter belongs to."""
    members = ((kind, member) for kind in KINDS for member in fields(kind))
    (found,) = (pair for pair in members if pair[1].metadata.get("has", pair[1].name.__eq__)(name))
    return found
