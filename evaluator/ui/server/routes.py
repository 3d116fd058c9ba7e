"""Images for the browser, fetched in parallel and only when they are shown."""

import gzip
import threading
from importlib.resources import files
from typing import Any, get_args
from urllib.parse import urlencode

import numpy as np
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from evaluator.analysis.cuts import AT_HALF, Cutoff
from evaluator.errors import MaskboardError
from evaluator.inputs.submissions import Submission
from evaluator.metrics.prediction import Box
from evaluator.options import View
from evaluator.reports.models.overlays import PictureKind, close_up, encode, kinds_map, picture, shrunk
from evaluator.results.results import Results
from evaluator.results.source import Sample
from evaluator.ui.server import open_runs

_THUMBNAIL, _LARGEST_PHOTO = 220, 6000
_decoding = threading.BoundedSemaphore(3)  # A page of large images must not all be in memory at once.


def _url(results: Results, sample: Sample, **query: object) -> str:
    """Relative to a page."""
    place = {"run": results.source.id, "dataset": sample.dataset, "row": sample.row}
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
) -> str:
    query = _as_thumbnail(cutoff) | ({"box": ",".join(map(str, box))} if box else {})
    return f"{image_url(results, sample, kind, method)}&{urlencode(query)}"


def checkpoint_url(results: Results, sample: Sample, submission: Submission, cutoff: Cutoff) -> str:
    """A thumbnail of any step's errors."""
    return _url(results, sample, kind="errors", method=submission.name, **_as_thumbnail(cutoff))


def _values(results: Results, sample: Sample, kind: PictureKind, submission: str) -> np.ndarray:
    """Labels as int32. Else a byte a pixel, where a mask has 2 for those that are ignored."""
    if not results.task.has("thresholds"):
        return sample.labels(None if kind == "mask" else submission)
    if kind != "mask":
        return kinds_map(sample, submission) if kind == "kinds" else sample.prediction(submission).values
    ignored = sample.ignored()
    return sample.mask() if ignored is None else np.where(ignored, np.uint8(2), sample.mask())


def _render(query: dict[str, Any]) -> Response:
    results = open_runs.open_run(query["run"]).whole
    source = results.source
    row = int(query["row"])
    kind = query["kind"]
    if row not in range(len(source.masks(query["dataset"]))) or kind not in get_args(PictureKind):
        raise KeyError(row)
    sample = source.sample(query["dataset"], row)
    method = query.get("method", "")
    is_thumbnail = "thumbnail" in query
    if is_thumbnail or kind == "photo":
        level = int(query["level"]) if "level" in query else None
        cutoff = Cutoff(float(query.get("threshold", View.threshold)), level)
        pixels = picture(results, sample, kind, method, cutoff)
        if "box" in query:
            top, bottom, left, right = map(int, query["box"].split(","))
            if not (0 <= top < bottom <= sample.shape[0] and 0 <= left < right <= sample.shape[1]):
                raise KeyError(query["box"])
            pixels = close_up(pixels, (top, bottom, left, right), _THUMBNAIL)
        data, media_type = encode(shrunk(pixels, _THUMBNAIL if is_thumbnail else _LARGEST_PHOTO), kind == "photo")
        return Response(data, media_type=media_type, headers={"Cache-Control": "private, max-age=60"})
    values = _values(results, sample, kind, method)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(gzip.compress(values.tobytes(), 1), media_type="application/octet-stream", headers=headers)


def _image(request: Request) -> Response:
    try:
        with _decoding:
            return _render(dict(request.query_params))
    except MaskboardError as error:
        return PlainTextResponse(error.message, 404)
    except (KeyError, ValueError):
        return PlainTextResponse("There is no such image.", 404)


def _plotly(request: Request) -> Response:
    """Streamlit keeps its own copy to itself, and the Curves page draws in a component."""
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "private, max-age=86400"})


ROUTES = [Route("/api/image", _image), Route("/api/plotly.js", _plotly)]
