"""What all paper figures share: fonts, and saving with provenance."""

import io
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from evaluator.reports.models.provenance import provenance_line
from evaluator.results.results import Results

_CJK_FONTS = (
    "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Microsoft YaHei", "SimHei",
    "Arial Unicode MS", "PingFang SC", "Noto Sans CJK SC", "Noto Sans CJK JP",
)  # fmt: skip
_drawing = threading.Lock()  # Matplotlib's settings are global.

# The fallback fonts have no bold, which is worth no message.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    return {
        "font.family": [
            "STIXGeneral",
            "DejaVu Serif",
            *[name for name in _CJK_FONTS if name in installed][:1],
        ],
        "font.size": 8.5,
        "axes.titlesize": 9,
        "axes.linewidth": 0.5,
        "xtick.labelsize": 7.5,
        "ytick.labelsize": 7.5,
        "xtick.major.width": 0.5,
        "ytick.major.width": 0.5,
        "xtick.major.size": 2.5,
        "ytick.major.size": 2.5,
        "mathtext.fontset": "stix",
        "text.usetex": False,
        "pdf.fonttype": 42,  # Publishers reject Type 3 fonts.
        "svg.fonttype": "path",
        "savefig.bbox": None,
    }


@contextmanager
def paper_style(maths: bool = False) -> Iterator[None]:
    with _drawing, matplotlib.rc_context(_settings() | {"text.parse_math": maths}):
        yield


def saved(figure: Figure, results: Results, file_format: str, dpi: int = 300) -> bytes:
    stream = io.BytesIO()
    metadata = {"Subject" if file_format == "pdf" else "Description": provenance_line(results)}
    with paper_style():
        figure.savefig(stream, format=file_format, dpi=dpi, metadata=metadata)
    return stream.getvalue()
