"""Thumbnails that open their image."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, NoReturn

from evaluator.reports.html.rendering import render
from evaluator.reports.models.overlays import PictureKind
from evaluator.results.results import Results
from evaluator.ui.kit import frame, state
from evaluator.ui.kit.components import clickable
from evaluator.ui.server.routes import thumbnail_url


class _Card(NamedTuple):
    row: int
    image: str
    caption: str
    pictures: list[tuple[str, str]]  # title and address


def _card(results: Results, dataset: str, row: int, caption: str, methods: Sequence[str]) -> _Card:
    sample = results.source.sample(dataset, row)
    first: PictureKind = "photo" if sample.has_photo else "mask"
    pictures: list[tuple[str, str]] = [(first, thumbnail_url(results, sample, first))]
    pictures += [(method, thumbnail_url(results, sample, "errors", method)) for method in methods]
    return _Card(sample.row, sample.image, caption, pictures)


def show_gallery(
    results: Results,
    dataset: str,
    captions: Iterable[tuple[int, str]],
    methods: Sequence[str],
    key: str,
    current: int | None = None,
) -> int | None:
    """For each row and caption, a card with the photo or mask and the methods' errors. Returns a clicked row."""
    cards = [_card(results, dataset, row, caption, methods) for row, caption in captions]
    clicked = clickable(render("gallery", cards=cards, current=current, is_wide=len(methods) > 1), key)
    return int(clicked["row"]) if clicked else None


def open_samples(dataset: str, **selection: state.Value) -> NoReturn:
    """Go to the Samples page, with whatever is not given back at its default."""
    defaults = dict.fromkeys(["image", "zoom", "page", "search", "shown", "order", "method"])
    frame.go("samples", dataset=dataset, **defaults | selection)
