"""Images for the browser, fetched in parallel and only when they are shown."""

import gzip
import threading
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from evaluator.errors import MaskboardError
from evaluator.reports.models.overlays import encode, picture, shrunk
from evaluator.storage.pictures import Sample
from evaluator.ui.server import shared

_THUMBNAIL, _LARGEST_PHOTO = 220, 6000
_decoding = threading.BoundedSemaphore(3)  # A page of large images must not all be in memory at once.


def image_url(sample: Sample, kind: str, method: str = "", thumbnail: bool = False, threshold: float = 0.5) -> str:
    """Relative to a page. Masks and maps in full are raw bytes, so that no browser can alter a value."""
    query = {
        "run": sample.run.id,
        "dataset": sample.dataset,
        "row": sample.row,
        "kind": kind,
        "method": method,
    }
    return "api/image?" + urlencode(query | ({"thumbnail": 1, "threshold": threshold} if thumbnail else {}))


def _render(query: dict[str, str]) -> Response:
    run, dataset, row, kind = (
        shared.open_run(query["run"]),
        query["dataset"],
        int(query["row"]),
        query["kind"],
    )
    if row not in range(len(run.masks(dataset))) or kind not in ("photo", "mask", "map", "errors"):
        raise KeyError(row)
    sample, method, is_thumbnail = (
        Sample(run, dataset, row, shared.roots()),
        query.get("method", ""),
        "thumbnail" in query,
    )
    if is_thumbnail or kind == "photo":
        pixels = picture(sample, kind, method, float(query.get("threshold", 0.5)))
        data, media_type = encode(shrunk(pixels, _THUMBNAIL if is_thumbnail else _LARGEST_PHOTO), kind == "photo")
        return Response(data, media_type=media_type, headers={"Cache-Control": "private, max-age=60"})
    values = sample.mask() if kind == "mask" else sample.prediction(method).values
    headers = {"Content-Encoding": "gzip", "Cache-Control": "no-store"}
    return Response(gzip.compress(values.tobytes(), 1), media_type="application/octet-stream", headers=headers)


def _image(request: Request) -> Response:
    try:
        with _decoding:
            return _render(dict(request.query_params))
    except MaskboardError as error:
        return PlainTextResponse(str(error), 404)
    except (KeyError, ValueError):
        return PlainTextResponse("There is no such image.", 404)


ROUTES = [Route("/api/image", _image)]
