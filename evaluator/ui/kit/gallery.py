"""Thumbnails that open their image."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NoReturn

from evaluator.reports.html.board import action
from evaluator.results.results import Results
from evaluator.storage.pictures import Sample
from evaluator.ui.kit import frame, state
from evaluator.ui.kit.components import clickable
from evaluator.ui.server.routes import image_url


def show_gallery(
    results: Results,
    dataset: str,
    cards: Iterable[tuple[int, str]],
    methods: Sequence[str],
    key: str,
    current: int = -1,
) -> int | None:
    """A card is a (row, caption), drawn as the photo or mask and the methods' errors. Returns a clicked row."""
    parts, threshold = [], results.view.threshold
    for row, caption in cards:
        sample = Sample(results.run, dataset, int(row))
        kinds = [("photo" if sample.has_photo else "mask", ""), *(("errors", method) for method in methods)]
        pictures = "".join(
            f'<img src="{escape(image_url(sample, kind, method, True, threshold))}" '
            f'alt="no image" title="{escape(method or kind)}">'
            for kind, method in kinds
        )
        parts.append(
            f'<div class="card{" current" * (sample.row == current)}" {action(row=sample.row)}>'
            f'<div class="pictures">{pictures}</div>'
            f'<p title="{escape(sample.image)}"><span><bdi dir="ltr">{escape(sample.image)}</bdi></span>'
            f"<b>{escape(caption)}</b></p></div>"
        )
    clicked = clickable(f'<div class="gallery{" wide" * (len(methods) > 1)}">{"".join(parts)}</div>', key)
    return int(clicked["row"]) if clicked else None


def open_samples(dataset: str, **selection: state.Value) -> NoReturn:
    """Go to the Samples page, with whatever is not given back at its default."""
    fresh = dict.fromkeys(["image", "zoom", "page", "search", "shown", "order", "method"])
    frame.go("samples", dataset=dataset, **fresh | selection)
