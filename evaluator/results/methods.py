"""A method as readers see it: its label, and one look on every page and in every figure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from evaluator.inputs.sheets.sheet import Sheet, SheetRow

# Okabe and Ito's colours for colour-blind readers come first, less the yellow and black that vanish on one theme.
# The others are as far from those and from each other as both themes allow.
COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C8C8C", "#7B4FD0", "#9AAE00", "#D81B60",
    "#00BFB8", "#96602F", "#E05CE8", "#4E8A1E", "#FF8A80", "#5C6BFF", "#B39DDB", "#A68B00", "#66C96B", "#4F7C8A",
)  # fmt: skip
_COLOUR_BLIND_SAFE = 7
_DASHES = ("solid", "dash", "dot", "dashdot")
_PRINT_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2))
# As Plotly and as Matplotlib name them.
_MARKERS = (
    ("circle", "o"), ("square", "s"), ("triangle-up", "^"), ("diamond", "D"), ("triangle-down", "v"),
    ("cross", "P"), ("x", "X"), ("star", "*"), ("triangle-left", "<"), ("triangle-right", ">"),
)  # fmt: skip


@dataclass(frozen=True)
class MethodStyle:
    colour: str
    dash: str  # on screen, where it changes once the colour-blind colours run out
    symbol: str
    print_dashes: tuple[float, ...]  # With the marker, it tells 20 methods apart without colour.
    print_marker: str

    @classmethod
    def at(cls, place: int) -> "MethodStyle":
        """The look of the method at this place among all of a run's, so that hiding one recolours no other."""
        symbol, marker = _MARKERS[place % len(_MARKERS)]
        return cls(
            colour=COLOURS[place % len(COLOURS)],
            dash=_DASHES[place // _COLOUR_BLIND_SAFE % len(_DASHES)],
            symbol=symbol,
            print_dashes=_PRINT_DASHES[place % len(_PRINT_DASHES)],
            print_marker=marker,
        )


@dataclass(frozen=True)
class Method:
    name: str  # as it was scored; flags, links and records use it
    label: str  # as it is shown
    look: MethodStyle
    is_ours: bool = False
    alias: str = ""  # what one export calls it in the place of its name
    cite: str = ""
    group: str = ""
    is_quoted: bool = False  # It has no maps, only scores from the methods sheet.

    @property
    def name_in_data(self) -> str:
        """Programs look it up by this, so a sheet's label does not change it."""
        return self.alias or self.name


def describe_methods(
    measured: Sequence[str], datasets: Collection[str], sheet: Sheet, ours: str | None
) -> dict[str, Method]:
    """In the sheet's order. The sheet may call several methods ours, and then choosing one of them marks all."""
    rows = {
        row.method: row for row in sheet.rows if row.method in measured or not row.quoted.keys().isdisjoint(datasets)
    }
    places = {name: place for place, name in enumerate(dict.fromkeys([*measured, *rows]))}
    team = {name for name, row in rows.items() if row.is_ours}
    marked = team if ours in team else {ours, *team.difference(measured)}
    methods = {}
    for name in dict.fromkeys([*rows, *measured]):
        row = rows.get(name) or SheetRow(name)
        methods[name] = Method(
            name,
            row.label or name,
            MethodStyle.at(places[name]),
            name in marked,
            cite=row.cite,
            group=row.group,
            is_quoted=name not in measured,
        )
    return methods
