"""Images for the browser, fetched in parallel and only when they are shown."""

import gzip
import threading
from collections.abc import Mapping
from typing import Any, get_args
from urllib.parse import urlencode

import msgspec
import numpy as np
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from evaluator.analysis.anomalies import ColourScale, levels_of
from evaluator.analysis.cuts import AT_HALF, Cutoff
from evaluator.analysis.instances import outlined_instances
from evaluator.analysis.planes import Focus, sample_to_draw
from evaluator.errors import MaskboardError
from evaluator.inputs.names import without_absolute_paths
from evaluator.inputs.submissions import Submission
from evaluator.metrics.prediction import Box
from evaluator.reports.models.overlays import PictureKind, close_up, encode, kinds_map, picture, shrunk
from evaluator.results.results import Results
from evaluator.results.source import Sample
from evaluator.ui.server import guests, open_runs
from evaluator.ui.server.volume_routes import focus_of, render_volume, slice_query

_MATCHING = ("match_iou", "min_object", "min_confidence")  # the view options that decide an instance's fate
_THUMBNAIL, _LARGEST_PHOTO = 220, 6000
_decoding = threading.BoundedSemaphore(3)  # A page of large images must not all be in memory at once.


def _url(results: Results, sample: Sample, **query: object) -> str:
    """Relative to a page."""
    place = {"run": results.source.id, "dataset": sample.dataset, "row": sample.row}
    if results.task.has("instances"):
        place |= {name: getattr(results.view, name) for name in _MATCHING} | {
            "without": ",".join(map(str, results.view.excluded_labels))
        }
    return "api/image?" + urlencode(place | query)


def image_url(results: Results, sample: Sample, kind: PictureKind, method: str = "") -> str:
    """Masks and maps in full are raw bytes, so that no browser can alter a value."""
    return _url(results, sample, kind=kind, method=method and results.pictured(sample.dataset, method).name)


def _as_thumbnail(cutoff: Cutoff) -> dict[str, float]:
    return {"thumbnail": 1} | ({"threshold": cutoff.threshold} if cutoff.level is None else {"level": cutoff.level})


def thumbnail_url(
    results: Results,
    sample: Sample,
    kind: PictureKind,
    method: str = "",
    cutoff: Cutoff = AT_HALF,
    box: Box | None = None,
    focus: Focus | None = None,
) -> str:
    query = (
        _as_thumbnail(cutoff)
        | slice_query(results, focus or Focus())
        | ({"box": ",".join(map(str, box))} if box else {})
    )
    return f"{image_url(results, sample, kind, method)}&{urlencode(query)}"


def checkpoint_url(results: Results, sample: Sample, submission: Submission, cutoff: Cutoff) -> str:
    """A thumbnail of any step's errors."""
    return _url(results, sample, kind="errors", method=submission.name, **_as_thumbnail(cutoff))


def _values(results: Results, sample: Sample, kind: PictureKind, submission: str, threshold: float) -> np.ndarray:
    """Labels as int32. Else a byte a pixel, where a mask has 2 for those that are ignored."""
    if not results.task.has("foreground"):
        return sample.labels(None if kind == "mask" else submission).astype(np.int32)
    if kind != "mask" and results.task.has("scores"):
        scores = sample.scores(submission)
        return levels_of(scores, ColourScale.of(results.source, sample.dataset, submission).steps(threshold))
    if kind != "mask":
        return kinds_map(sample, submission) if kind == "kinds" else sample.prediction(submission).values
    ignored = sample.ignored()
    return sample.mask() if ignored is None else np.where(ignored, np.uint8(2), sample.mask())


def _render_image(results: Results, query: Mapping[str, Any]) -> Response:
    kind = query["kind"]
    if results.task.has("instances"):
        results = results.with_view(
            **{name: query.get(name) for name in _MATCHING}, exclude_class=query.get("without") or ()
        )
    sample = sample_to_draw(results, query["dataset"], int(query["row"]), focus_of(query, "focus_"))
    method = query.get("method", "")
    is_thumbnail = "thumbnail" in query
    if is_thumbnail or kind == "photo":
        pixels = picture(results, sample, kind, method, focus_of(query).cutoff)
        if "box" in query:
            top, bottom, left, right = map(int, query["box"].split(","))
            if not (0 <= top < bottom <= sample.shape[0] and 0 <= left < right <= sample.shape[1]):
                raise KeyError(query["box"])
            pixels = close_up(pixels, (top, bottom, left, right), _THUMBNAIL)
        data, media_type = encode(shrunk(pixels, _THUMBNAIL if is_thumbnail else _LARGEST_PHOTO), kind == "photo")
        return Response(data, media_type=media_type, headers={"Cache-Control": "private, max-age=60"})
    if results.task.has("instances"):  # The viewer has a slider for the confidence.
        found = outlined_instances(results.with_view(min_confidence=0), sample, None if kind == "mask" else method)
        as_lists = [one._asdict() | {"outlines": [outline.tolist() for outline in one.outlines]} for one in found]
        return Response(msgspec.json.encode(as_lists), media_type="application/json")
    values = _values(results, sample, kind, method, focus_of(query).cutoff.threshold)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(gzip.compress(values.tobytes(), 1), media_type="application/octet-stream", headers=headers)


def _pixels(request: Request) -> Response:
    query = dict(request.query_params)
    try:
        results = open_runs.open_run(query["run"]).whole
        masks = results.source.masks(query["dataset"])
        is_volume = request.url.path.endswith("/volume")
        is_known = int(query["row"]) in range(len(masks)) and query["kind"] in get_args(PictureKind)
        if not is_known or (is_volume and not results.task.has("volumes")):
            raise KeyError(query["row"])
        with _decoding:
            return (render_volume if is_volume else _render_image)(results, query)
    except MaskboardError as error:
        cause = without_absolute_paths(error.message) if guests.of_request(request) else error.message
        return PlainTextResponse(cause, 404)
    except (KeyError, ValueError):
        return PlainTextResponse("There is no such image.", 404)


ROUTES = [Route("/api/image", _pixels), Route("/api/volume", _pixels)]
