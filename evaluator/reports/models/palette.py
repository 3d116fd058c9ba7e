"""One look for each method, on every page and in every figure."""

from dataclasses import dataclass

from evaluator.storage.stored import StoredRun

# Okabe and Ito's colours for colour-blind readers, less the yellow and black that vanish on one theme.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C8C8C")
_DASHES = ("solid", "dash", "dot", "dashdot")
_MARKERS = (
    ("circle", "o"), ("square", "s"), ("triangle-up", "^"), ("diamond", "D"), ("triangle-down", "v"),
    ("cross", "P"), ("x", "X"), ("star", "*"), ("triangle-left", "<"), ("triangle-right", ">"),
)  # fmt: skip
_PRINT_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2))

# True positive, false positive and false negative, as RGB.
HIT, EXTRA, MISSED = (240, 240, 240), (230, 120, 0), (60, 160, 240)
COLOURS_OF_ERRORS = {"hit": HIT, "extra": EXTRA, "missed": MISSED, "neither": (235, 205, 225)}


@dataclass(frozen=True)
class Style:
    colour: str
    dash: str  # on screen, where it changes once the colours run out
    symbol: str
    print_dashes: tuple[float, ...]  # With the marker, it tells 20 methods apart without colour.
    print_marker: str


def style_of(run: StoredRun, method: str) -> Style:
    index = run.methods.index(method)
    symbol, marker = _MARKERS[index % len(_MARKERS)]
    dash = _DASHES[index // len(COLOURS) % len(_DASHES)]
    return Style(COLOURS[index % len(COLOURS)], dash, symbol, _PRINT_DASHES[index % len(_PRINT_DASHES)], marker)
