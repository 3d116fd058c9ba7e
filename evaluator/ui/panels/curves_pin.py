"""A pinned point of a curve: one method at one threshold, with the images behind it."""

from collections.abc import Collection
from dataclasses import dataclass

import streamlit as st

from evaluator.analysis import thresholds
from evaluator.analysis.digits import print_number
from evaluator.reports.html.rendering import render
from evaluator.reports.models.curves import THRESHOLDS, judged_by
from evaluator.results.results import Results
from evaluator.tasks.registry import CURVES
from evaluator.ui.kit import choices, state
from evaluator.ui.kit.components import clickable
from evaluator.ui.kit.gallery import Card, open_samples, show_gallery

_THUMBNAILS = 6
_PARAMETERS = ("pin", "pin_dataset", "pin_curve", "pin_level", "pin_slice")


@dataclass(frozen=True)
class Pin:
    method: str
    dataset: str
    kind: str
    level: int
    subset: str | None = None

    def store(self) -> None:
        state.update(**dict(zip(_PARAMETERS, vars(self).values(), strict=True)))

    def narrowed(self, results: Results) -> Results:
        return results.in_slice(self.subset) if self.subset else results


def stored_pin(results: Results, kinds: Collection[str]) -> Pin | None:
    """None also if what was pinned is no longer in sight."""
    chosen = state.of(choices.Curves)
    method, dataset, kind, subset = chosen.pin, chosen.pin_dataset, chosen.pin_curve, chosen.pin_slice
    pin = Pin(method, dataset, kind, 128 if chosen.pin_level is None else chosen.pin_level, subset or None)
    if (
        (dataset, method) not in results.cells
        or kind not in kinds
        or (subset and not results.images.slices.is_known(subset))
    ):
        return None
    return pin if len(pin.narrowed(results).rows(dataset, method)) else None


def show_pin(results: Results, pin: Pin) -> None:
    results = pin.narrowed(results)
    name = judged_by(pin.kind)
    metric = CURVES[name]
    point = thresholds.at_threshold(results, pin.dataset, pin.method, name, pin.level)
    images = point.images
    summary = render(
        "pin",
        method=results.methods[pin.method],
        place=" · ".join([pin.dataset, *([results.images.slices.label(pin.subset)] if pin.subset else [])]),
        threshold=THRESHOLDS[pin.level],
        means={CURVES[curve].family: value for curve, value in point.means.items()},
        counts={count.upper(): int(images[count].sum()) for count in ("tp", "fp", "fn")},
    )
    if clickable(summary, "pin"):
        state.update(**dict.fromkeys(_PARAMETERS))
        st.rerun()

    worst = (metric.sign * images.value).nsmallest(_THUMBNAILS).index
    losing = images.loss[images.loss > 0].nlargest(_THUMBNAILS).index
    galleries = {
        f"Worst {metric.family} here": {row: print_number(images.value[row], 3) for row in worst},
        f"Lose most against its best threshold, {THRESHOLDS[point.best_level]:.3f}": {
            row: f"{images.at_best[row]:.3f} → {images.value[row]:.3f}" for row in losing
        },
    }
    for index, (column, (title, captions)) in enumerate(
        zip(st.columns(2, gap="medium"), galleries.items(), strict=True)
    ):
        with column:
            st.markdown(f"**{title}**")
            cards = [Card(row, caption, [pin.method]) for row, caption in captions.items()]
            row = show_gallery(results, pin.dataset, cards, f"pinned-{index}", pinned=pin.level)
            if not cards:
                st.caption("No image does.")
        if row is not None:
            best_key = next(key for key in (f"{name}_max", f"{name}_min", f"{name}_mean") if key in results.keys)
            selection = {
                "method": pin.method,
                "metric": best_key,
                "order": "loss" if index else "worst",
                "view": "errors",
            }
            open_samples(pin.dataset, image=images.image[row], level=pin.level, subset=results.view.subset, **selection)
