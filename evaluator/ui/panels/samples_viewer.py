"""The sample viewer's side in Python: what it is sent, and what it reports."""

import math
from typing import Any

import streamlit as st

from evaluator.analysis.digits import print_number
from evaluator.reports.models.palette import COLOURS_OF_ERRORS
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import mount
from evaluator.ui.panels.samples import Browse
from evaluator.ui.server.routes import image_url

_MODES = ("errors", "map", "photo", "contours", "versus")


def _zoom() -> list[float] | None:
    """The centre's x and y, and the factor."""
    try:
        x, y, factor = map(float, state.get("zoom").split(","))
    except ValueError:
        return None
    return [x, y, factor] if math.isfinite(x + y + factor) and factor >= 1 else None


def _data(browse: Browse) -> dict[str, Any]:
    results, sample = browse.results, browse.sample
    rows = browse.table.index
    at = browse.position
    scores = browse.table.iloc[at]
    height, width = sample.shape
    return {
        "title": sample.image,
        "position": f"{at + 1:,} of {len(rows):,}",
        "row": sample.row,
        "previous": int(rows[at - 1]) if at else None,
        "next": int(rows[at + 1]) if at + 1 < len(rows) else None,
        "starred": (sample.dataset, sample.image) in browse.run.notes.stars,
        "width": width,
        "height": height,
        "photo": image_url(results, sample, "photo") if sample.has_photo else None,
        "mask": image_url(results, sample, "mask"),
        "methods": [
            {
                "name": method,
                "url": image_url(results, sample, "map", method),
                "table": results.scale_table(sample.dataset, method, sample.row).tolist(),
                "score": f"{browse.metric.label} {print_number(scores[method], browse.metric.decimals) or '–'}",
            }
            for method in browse.shown
        ],
        "colours": COLOURS_OF_ERRORS,
        "look": {
            "mode": widgets.chosen("view", _MODES, "map"),
            "cut": widgets.number_in("cut", 0.0, 1.0, float(browse.results.view.threshold)),
            "zoom": _zoom(),
        },
    }


def _heard(browse: Browse) -> None:
    event = st.session_state["viewer"].get("event")
    sample = browse.sample
    if not event or event["shown"] != sample.row:
        return
    look = event["look"]
    cut = None if look["cut"] == browse.results.view.threshold else look["cut"]
    zoom = look["zoom"] and ",".join(map(str, look["zoom"]))
    state.update(image=sample.image, view=look["mode"], cut=cut, zoom=zoom)
    if "star" in event:
        browse.run.set_star(sample.dataset, sample.image, bool(event["star"]))
    if "row" in event:
        browse.open(int(event["row"]))


def show_viewer(browse: Browse) -> None:
    mount("viewer", _data(browse), "viewer", lambda: _heard(browse))
