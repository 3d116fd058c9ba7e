"""The sample viewer's side in Python: what it is sent, and what it reports."""

import math
from dataclasses import replace
from typing import Any

import streamlit as st

from evaluator.analysis.classes import labels_on
from evaluator.analysis.digits import print_number
from evaluator.metrics.error_kinds import KINDS
from evaluator.reports.models.palette import COLOURS_OF_ERRORS, COLOURS_OF_KINDS, as_rgb
from evaluator.results.pictured import pictured_label, scale_table
from evaluator.ui.kit import state, widgets
from evaluator.ui.kit.components import mount
from evaluator.ui.panels.samples import Browse
from evaluator.ui.server.routes import image_url

_MODES = ("errors", "map", "photo", "contours", "versus", "kinds")
_USUAL_IDS = 256


def _zoom() -> list[float] | None:
    """The centre's x and y, and the factor."""
    try:
        x, y, factor = map(float, state.get("zoom").split(","))
    except ValueError:
        return None
    return [x, y, factor] if math.isfinite(x + y + factor) and factor >= 1 else None


def _method(browse: Browse, name: str) -> dict[str, Any]:
    results, sample = browse.results, browse.sample
    score = print_number(browse.table[name].iloc[browse.position], browse.metric.decimals)
    about = {
        "name": pictured_label(results, sample.dataset, name),
        "url": image_url(results, sample, "map", name),
        "score": f"{browse.score_label} {score or '–'}",
    }
    if not results.task.has("thresholds"):
        return about
    cut = browse.cut(name)
    return about | {
        "kindsUrl": image_url(results, sample, "kinds", name),
        "table": scale_table(results, sample.dataset, name, sample.row).tolist(),
        "scoreIsOfCut": browse.level is not None or browse.metric.mode in ("best", "oracle", "adp", "bin"),
        "cut": cut and cut._asdict(),
    }


def _labels(browse: Browse) -> list[dict[str, Any]] | None:
    """Those that this image's mask or shown maps may have; None for a binary run."""
    results, dataset = browse.results, browse.dataset
    if results.task.has("thresholds"):
        return None
    single = results.only(methods=browse.shown).at_image(dataset, browse.sample.row)
    labels = labels_on(single, dataset) if results.task.has("classes") else range(_USUAL_IDS)
    name = (
        results.classes.name
        if results.task.has("classes")
        else lambda label: f"object {label}" if label else "background"
    )
    return [
        {"label": label, "name": name(label), "rgb": as_rgb(results.classes.colour(dataset, label))} for label in labels
    ]


def _image(browse: Browse) -> dict[str, Any]:
    results, sample = browse.results, browse.sample
    height, width = sample.shape
    return {
        "title": sample.image,
        "position": browse.position,
        "row": sample.row,
        "starred": (sample.dataset, sample.image) in browse.run.notes.stars,
        "width": width,
        "height": height,
        "photo": image_url(results, sample, "photo") if sample.has_photo else None,
        "mask": image_url(results, sample, "mask"),
        "methods": [_method(browse, name) for name in browse.shown],
        "labels": _labels(browse),
    }


def _data(browse: Browse) -> dict[str, Any]:
    """With the images next to the open one, so that a step need not wait for the server."""
    positions = [browse.position + step for step in (0, 1, -1)]
    return {
        "images": [_image(replace(browse, position=at)) for at in positions if 0 <= at < len(browse.table)],
        "count": len(browse.table),
        "isPinned": browse.level is not None,
        "colours": COLOURS_OF_ERRORS,
        "kinds": [[colour, kind.label] for colour, kind in zip(COLOURS_OF_KINDS, KINDS, strict=True)],
        "look": {
            "mode": widgets.chosen("view", _MODES, "map"),
            "cut": widgets.number_in("cut", 0.0, 1.0, None),
            "zoom": _zoom(),
            "label": widgets.number_in("label", 0, None, None),
        },
    }


def _heard(browse: Browse) -> None:
    """A step gives the position to go to, so that quick presses add up even if the server hears only the last."""
    if not (event := st.session_state["viewer"].get("event")):
        return
    look = event["look"]
    state.update(view=look["mode"], cut=look["cut"], label=look["label"])
    if "unpin" in event:
        state.update(level=None)
    if "position" in event:
        browse = replace(browse, position=min(max(event["position"], 0), len(browse.table) - 1))
        browse.open(browse.sample.row)
    sample = browse.sample
    if event["shown"] == sample.row:
        state.update(image=sample.image, zoom=look["zoom"] and ",".join(map(str, look["zoom"])))
        if "star" in event:
            browse.run.set_star(sample.dataset, sample.image, bool(event["star"]))


def show_viewer(browse: Browse) -> None:
    mount("viewer", _data(browse), "viewer", lambda: _heard(browse))
