"""A method as readers see it: its label, and one look on every page and in every figure."""

from dataclasses import dataclass

# Okabe and Ito's colours for colour-blind readers, less the yellow and black that vanish on one theme.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C8C8C")
_DASHES = ("solid", "dash", "dot", "dashdot")
_PRINT_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2))
# As Plotly and as Matplotlib name them.
_MARKERS = (
    ("circle", "o"), ("square", "s"), ("triangle-up", "^"), ("diamond", "D"), ("triangle-down", "v"),
    ("cross", "P"), ("x", "X"), ("star", "*"), ("triangle-left", "<"), ("triangle-right", ">"),
)  # fmt: skip


@dataclass(frozen=True)
class Look:
    colour: str
    dash: str  # on screen, where it changes once the colours run out
    symbol: str
    print_dashes: tuple[float, ...]  # With the marker, it tells 20 methods apart without colour.
    print_marker: str

    @classmethod
    def at(cls, place: int) -> "Look":
        """The look of the method at this place among all of a run's, so that hiding one recolours no other."""
        symbol, marker = _MARKERS[place % len(_MARKERS)]
        return cls(
            colour=COLOURS[place % len(COLOURS)],
            dash=_DASHES[place // len(COLOURS) % len(_DASHES)],
            symbol=symbol,
            print_dashes=_PRINT_DASHES[place % len(_PRINT_DASHES)],
            print_marker=marker,
        )


@dataclass(frozen=True)
class Method:
    name: str  # as it was scored; flags, links and records use it
    label: str  # as it is shown
    look: Look
    is_ours: bool = False
