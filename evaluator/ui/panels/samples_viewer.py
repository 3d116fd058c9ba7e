"""The sample viewer's side in Python: what it is sent, and what it reports."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import numpy as np
import streamlit as st

from evaluator.analysis.anomalies import ColourScale, alarm_threshold, levels_of
from evaluator.analysis.classes import labels_on
from evaluator.analysis.digits import print_number
from evaluator.analysis.planes import Focus, focus_on
from evaluator.analysis.tracks import object_frames
from evaluator.inputs.names import group_of
from evaluator.metrics.error_kinds import KINDS
from evaluator.reports.models.overlays import FATE_COLOURS, HEAT, zoom_on
from evaluator.reports.models.palette import COLOURS_OF_ERRORS, COLOURS_OF_KINDS, as_rgb
from evaluator.results.pictured import pictured_label, scale_table
from evaluator.ui.kit import choices, state, widgets
from evaluator.ui.kit.components import mount
from evaluator.ui.panels.by_task import panels_of
from evaluator.ui.panels.samples import Browse
from evaluator.ui.server.routes import image_url
from evaluator.ui.server.volume_routes import volume_url

_MODES = ("errors", "map", "photo", "contours", "versus", "kinds")
_USUAL_IDS = 256
_NEIGHBOURS = 200


def _zoom() -> list[float] | None:
    """The centre's x and y, and the factor."""
    try:
        x, y, factor = map(float, state.of(choices.Samples).zoom.split(","))
    except ValueError:
        return None
    return [x, y, factor] if math.isfinite(x + y + factor) and factor >= 1 else None


def _score(browse: Browse, method: str) -> tuple[str, float]:
    """Return its name and its value: the image's, or that of the object that is chosen in it."""
    number = state.of(choices.Samples).label
    if not (number and browse.results.task.has("tracks")):
        return browse.score_label, browse.table[method].iloc[browse.position]
    frames = object_frames(browse.results, browse.dataset, method)
    own = frames[(frames.row == browse.sample.row) & (frames.object == number)]
    return f"object {number}: {browse.score_label}", own[browse.metric.key].mean()


def _volume_url(browse: Browse, methods: Sequence[str], by_distance: bool = False) -> str:
    """The browser adds the structure, which the user may change there."""
    results, sample = browse.results, browse.sample
    focus = focus_on(results, sample.dataset, sample.row, methods, browse.metric)
    submission = focus.submission or results.pictured(sample.dataset, methods[0]).name
    return volume_url(results, sample, "map", Focus(submission, None, focus.cutoff, by_distance))


def _on_its_scale(browse: Browse, name: str) -> dict[str, Any]:
    """An anomaly map comes as the levels of a colour scale."""
    results, sample = browse.results, browse.sample
    submission = results.pictured(sample.dataset, name)
    if not len(results.source.rows(sample.dataset, submission.name)):
        return {}
    threshold = alarm_threshold(results, sample.dataset, submission)
    scale = ColourScale.of(results.source, sample.dataset, submission.name)
    steps = scale.steps(threshold)
    level = int(levels_of(np.array(threshold), steps))
    return {
        "url": f"{image_url(results, sample, 'map', name)}&{urlencode({'threshold': threshold})}",
        "table": np.linspace(0, 1, 256).tolist(),
        "steps": steps.tolist(),
        "scale": scale,
        "cut": {"threshold": level / 255, "level": level},
    }


def _method(browse: Browse, name: str) -> dict[str, Any]:
    results, sample = browse.results, browse.sample
    label, value = _score(browse, name)
    about = {
        "name": pictured_label(results, sample.dataset, name),
        "url": image_url(results, sample, "map", name),
        "score": f"{label} {print_number(value, browse.metric.decimals) or '–'}",
    }
    if results.task.has("volumes"):
        return about | {"url": _volume_url(browse, [name])}
    if results.task.has("scores"):
        return about | _on_its_scale(browse, name)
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
    """Those that the dataset's masks or shown maps may have; None for a binary run."""
    results, dataset = browse.results, browse.dataset
    if results.task.has("names"):
        labels: Iterable[int] = labels_on(results.only(methods=browse.shown), dataset)
    elif results.task.has("volumes") or results.task.has("tracks"):
        labels = range(_USUAL_IDS if results.task.has("tracks") else 2)
    else:
        return None
    classes = results.classes
    return [
        {
            "label": label,
            "name": classes.name(label),
            "rgb": as_rgb(classes.colour(dataset, label)),
            "parts": classes.parts(label),
        }
        for label in labels
    ]


def _addresses(browse: Browse) -> dict[str, str | None]:
    results, sample = browse.results, browse.sample
    url: Callable[..., str] = volume_url if results.task.has("volumes") else image_url
    addresses = {
        "photo": url(results, sample, "photo") if sample.has_photo else None,
        "mask": url(results, sample, "mask"),
    }
    if results.task.has("volumes"):
        methods = [*filter(None, [browse.method]), *browse.shown]
        addresses["focus"] = _volume_url(browse, methods, browse.metric.is_distance)
    return addresses


def _image(browse: Browse) -> dict[str, Any]:
    sample = browse.sample
    height, width = sample.shape
    return {
        "position": browse.position,
        "clip": group_of(sample.image),
        "zoom": zoom_on(browse.boxes[sample.row], sample.shape) if sample.row in browse.boxes else None,
        "width": width,
        "height": height,
        **_addresses(browse),
        "methods": [_method(browse, name) for name in browse.shown],
    }


def _neighbours(browse: Browse) -> dict[int, dict[str, Any]]:
    """Return enough of the images around the open one to name and star them before the server has answered."""
    names = browse.results.source.masks(browse.dataset).image
    stars = set(browse.run.notes.stars)
    first = max(browse.position - _NEIGHBOURS, 0)
    rows = browse.table.index[first : browse.position + _NEIGHBOURS].tolist()
    return {
        position: {"row": row, "title": names[row], "starred": (browse.dataset, names[row]) in stars}
        for position, row in enumerate(rows, first)
    }


def _look(browse: Browse) -> dict[str, Any]:
    chosen = state.of(choices.Samples)
    are_volumes = browse.results.task.has("volumes")
    is_one_foreground = are_volumes and browse.results.task.has("thresholds")
    look = {
        "mode": widgets.chosen("view", _MODES, "contours" if are_volumes else "map"),
        "cut": chosen.cut,
        "zoom": _zoom(),
        "label": 1 if is_one_foreground else chosen.label,
    }
    window = chosen.window if len(chosen.window) == 2 and chosen.window[0] > 0 else None
    return look | ({"plane": chosen.plane or 0, "slice": chosen.slice_index, "window": window} if are_volumes else {})


def _data(browse: Browse) -> dict[str, Any]:
    """With the images next to the open one, so that a step need not wait for the server."""
    positions = [browse.position + step for step in (0, 1, -1)]
    return {
        "images": [_image(replace(browse, position=at)) for at in positions if 0 <= at < len(browse.table)],
        "neighbours": _neighbours(browse),
        "labels": _labels(browse),
        "confusion": browse.metric.cell,
        "count": len(browse.table),
        "isPinned": browse.level is not None,
        "colours": COLOURS_OF_ERRORS,
        "kinds": [[colour, kind.label] for colour, kind in zip(COLOURS_OF_KINDS, KINDS, strict=True)],
        "fates": FATE_COLOURS,
        "heat": HEAT.tolist() if browse.results.task.has("scores") else None,
        "minConfidence": browse.results.view.min_confidence if browse.results.source.has_confidences else None,
        "photoName": "Scan" if browse.results.task.has("volumes") else "Photo",
        "look": _look(browse),
    }


def _heard(browse: Browse, event: dict[str, Any] | None) -> None:
    """An event has all that is yet to be confirmed, so that nothing is lost if the server hears only the last."""
    if not event:
        return
    look = event["look"]
    state.update(view=look["mode"], cut=look["cut"], label=look["label"])
    if "unpin" in event:
        state.update(level=None)
    names = browse.results.source.masks(browse.dataset).image
    for row, is_starred in event["stars"]:
        if row in names.index:
            browse.run.set_star(browse.dataset, names[row], bool(is_starred))
    if event["row"] in browse.table.index:
        state.update(image=names[event["row"]], zoom=look["zoom"] and ",".join(map(str, look["zoom"])))
    state.update(plane=look.get("plane") or None, slice_index=look.get("slice"), window=look.get("window"))


def show_viewer(browse: Browse) -> None:
    name = "volume" if browse.results.task.has("volumes") else panels_of(browse.results.task).viewer
    mount(name, _data(browse), name, lambda: _heard(browse, st.session_state[name].get("event")))
