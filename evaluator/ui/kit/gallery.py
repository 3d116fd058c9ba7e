"""Thumbnails that open their image."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, NoReturn

from evaluator.analysis.cuts import cutoff_of
from evaluator.analysis.planes import focus_on
from evaluator.metrics.metric import Metric
from evaluator.metrics.prediction import Box
from evaluator.reports.html.rendering import render
from evaluator.reports.models.overlays import PictureKind
from evaluator.results.pictured import pictured_label
from evaluator.results.results import Results
from evaluator.ui.kit import choices, frame, state
from evaluator.ui.kit.components import clickable
from evaluator.ui.server.routes import thumbnail_url


class Card(NamedTuple):
    row: int
    caption: str
    methods: Sequence[str]  # whose errors it shows, after the photo or the mask
    box: Box | None = None  # what it is a close-up of
    kind: PictureKind = "errors"


def _pictures(
    results: Results, dataset: str, card: Card, metric: Metric | None, pinned: int | None
) -> list[tuple[str, str]]:
    """Titles and addresses."""
    sample = results.source.sample(dataset, card.row)
    first: PictureKind = "photo" if sample.has_photo else "mask"
    focus = focus_on(results, dataset, card.row, card.methods, metric) if results.task.has("volumes") else None
    pictures: list[tuple[str, str]] = [(first, thumbnail_url(results, sample, first, box=card.box, focus=focus))]
    for method in card.methods:
        cutoff = cutoff_of(results, dataset, results.pictured(dataset, method), card.row, metric, pinned)
        address = thumbnail_url(results, sample, card.kind, method, cutoff, card.box, focus)
        pictures.append((pictured_label(results, dataset, method), address))
    return pictures


def show_gallery(
    results: Results,
    dataset: str,
    cards: Iterable[Card],
    key: str,
    metric: Metric | None = None,
    pinned: int | None = None,
    current: int | None = None,
) -> int | None:
    """Returns the row of a card that was clicked."""
    card = show_cards(results, dataset, cards, key, metric, pinned, current)
    return card.row if card else None


def show_cards(
    results: Results,
    dataset: str,
    cards: Iterable[Card],
    key: str,
    metric: Metric | None = None,
    pinned: int | None = None,
    current: int | None = None,
) -> Card | None:
    """The maps are cut as `cutoff_of` says. Returns a card that was clicked."""
    names = results.source.masks(dataset).image
    shown = [(card, names[card.row], _pictures(results, dataset, card, metric, pinned)) for card in cards]
    pictures = max((len(pictures) for _, _, pictures in shown), default=2)
    names_methods = len({method for card, _, _ in shown for method in card.methods}) > 1
    clicked = clickable(
        render("gallery", cards=shown, current=current, pictures=pictures, names_methods=names_methods), key
    )
    return shown[clicked["card"]][0] if clicked and clicked["card"] < len(shown) else None


def open_samples(dataset: str, **selection: state.Value) -> NoReturn:
    """Go to the viewer, with whatever is not given back at its default."""
    frame.go("samples", dataset=dataset, **state.defaults_for(choices.Samples) | selection)


def colour_key(results: Results) -> str:
    """What the thumbnails' colours mean."""
    if results.task.has("instances"):
        return "Green is matched, orange is false, blue is missed."
    return (
        "Orange is extra, blue is missed."
        if results.task.has("foreground") or results.task.has("volumes")
        else "Wrong pixels have the colour that they were given."
    )
