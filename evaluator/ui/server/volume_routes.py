"""Volumes for the browser: a few slices at a time, and where along each axis the errors lie."""

import gzip
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from starlette.responses import JSONResponse, Response

from evaluator.analysis.cuts import Cutoff
from evaluator.analysis.planes import Focus, as_labels, errors_along_axes, in_plane, usual_window, worst_slices
from evaluator.options import PLANES, View
from evaluator.results.results import Results
from evaluator.results.source import Sample, Volume

SLAB = 8  # slices in one answer


def _focus_query(focus: Focus, prefix: str = "") -> dict[str, object]:
    level = focus.cutoff.level
    query = {
        "method": focus.submission,
        "label": focus.label,
        "distance": int(focus.by_distance),
        **({"threshold": focus.cutoff.threshold} if level is None else {"level": level}),
    }
    return {prefix + name: value for name, value in query.items() if value is not None}


def focus_of(query: Mapping[str, str], prefix: str = "") -> Focus:
    own = {name.removeprefix(prefix): value for name, value in query.items() if name.startswith(prefix)}
    cutoff = Cutoff(float(own.get("threshold", View.threshold)), int(own["level"]) if "level" in own else None)
    return Focus(own.get("method"), int(own["label"]) if "label" in own else None, cutoff, own.get("distance") == "1")


def slice_query(results: Results, focus: Focus) -> dict[str, object]:
    """Return what makes several pictures of a volume show the same slice."""
    return _focus_query(focus, "focus_") if results.task.has("volumes") else {}


def volume_url(results: Results, sample: Sample, kind: str, focus: Focus | None = None) -> str:
    """The browser adds `about`, or a `plane` and its `first` slice."""
    place = {"run": results.source.id, "dataset": sample.dataset, "row": sample.row, "kind": kind}
    return "api/volume?" + urlencode(place | _focus_query(focus or Focus()))


def _about(results: Results, volume: Volume, query: Mapping[str, str]) -> dict[str, Any]:
    if query["kind"] == "photo":
        return {"window": usual_window(volume.scan())}
    focus = focus_of(query)
    errors = errors_along_axes(results, volume, focus)._asdict()
    return {
        "shape": volume.shape,
        "spacing": volume.spacing,
        "isOriented": volume.is_oriented,
        "worst": worst_slices(results, volume, focus),
        **{name: [counts.tolist() for counts in by_plane] for name, by_plane in errors.items()},
    }


def render_volume(results: Results, query: Mapping[str, str]) -> Response:
    volume = results.source.volume(query["dataset"], int(query["row"]))
    if "about" in query:
        return JSONResponse(_about(results, volume, query))
    plane, first = int(query["plane"]), int(query["first"])
    if plane not in range(len(PLANES)):
        raise KeyError(plane)
    focus = focus_of(query)
    voxels = volume.scan() if query["kind"] == "photo" else volume.voxels(focus.submission)
    slab = in_plane(voxels, plane)[first : first + SLAB]
    if query["kind"] == "map":
        slab = as_labels(results, slab, focus.cutoff)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store", "X-Type": slab.dtype.name}
    return Response(gzip.compress(slab.tobytes(), 1), media_type="application/octet-stream", headers=headers)
