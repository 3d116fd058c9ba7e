"""The qualitative figure: a row per image, with the photo, the mask and each method's map."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from evaluator.analysis.failures import best_median_worst
from evaluator.analysis.leaderboard import print_number
from evaluator.errors import InputError
from evaluator.metrics.registry import Metric
from evaluator.reports.models.overlays import busiest_window, picture, shrunk
from evaluator.reports.models.palette import EXTRA, HIT, MISSED
from evaluator.reports.options import COLUMN_INCHES, ExportOptions
from evaluator.results.results import Results
from evaluator.storage.pictures import Sample

_GAP, _TITLE, _LEGEND = 0.025, 0.18, 0.2  # inches
_MOST_ROWS, _PIXELS, _FRAME = 20, 600, "#E8112D"


@dataclass(frozen=True)
class _Tile:
    pixels: np.ndarray
    detail: np.ndarray | None
    caption: str


@dataclass(frozen=True)
class _Row:
    tiles: list[_Tile | None]
    shape: tuple[int, int]
    window: tuple[slice, slice] | None


def chosen_samples(results: Results, options: ExportOptions, metric: Metric) -> list[Sample]:
    run, stars = results.run, set(results.run.notes.stars)
    found = [
        (dataset, int(row))
        for dataset in results.datasets
        for row, image in run.masks(dataset).image[results.kept(dataset)].items()
        if (dataset, image) in stars
    ]
    if options.rows == "starred" and not found:
        raise InputError("No image in this view is starred. Star some on the Samples page.")
    if options.rows == "spread" or not found:
        found = [(d, row) for d in results.datasets for row in best_median_worst(results, d, metric.key, options.ours)]
    if not 0 < len(found) <= _MOST_ROWS:
        raise InputError(
            f"The figure holds 1 to {_MOST_ROWS} images, not {len(found)}. Change the datasets or the stars."
        )
    return [Sample(run, dataset, row, options.roots) for dataset, row in found]


def _load(sample: Sample, results: Results, options: ExportOptions, metric: Metric, with_photo: bool) -> _Row:
    scores, threshold = results.matrix(sample.dataset, metric.key).loc[sample.row], results.view.threshold
    present = [m for m in results.methods if sample.run.map_file(sample.dataset, m, sample.row)[0]]
    window = None
    if options.inset and present:
        wrong = sum((sample.prediction(m).above(threshold) != sample.mask()).astype(np.float32) for m in present)
        window = busiest_window(np.asarray(wrong) / len(present), sample.mask())

    def tile(kind: str, method: str = "") -> _Tile:
        pixels = picture(sample, kind, method, threshold)
        caption = (
            print_number(scores[method], metric.decimals, options.leading_zero) if method and options.scores else ""
        )
        return _Tile(shrunk(pixels, _PIXELS), window and shrunk(pixels[window].copy(), _PIXELS // 2), caption)

    tiles = [tile("photo") if sample.has_photo else None] if with_photo else []
    maps = [tile("errors" if options.errors else "map", m) if m in present else None for m in results.methods]
    return _Row([*tiles, tile("mask"), *maps], sample.shape, window)


def _show(axes: Axes, tile: _Tile, row: _Row) -> None:
    height, width = row.shape
    axes.imshow(tile.pixels, cmap="gray", vmin=0, vmax=255, extent=(0, width, height, 0), interpolation="none")
    inset_is_left, inset_is_low = False, False
    if row.window and tile.detail is not None:
        rows, columns = row.window
        size = rows.stop - rows.start
        axes.add_patch(Rectangle((columns.start, rows.start), size, size, fill=False, color=_FRAME, linewidth=0.6))
        # The inset goes in the corner that is farthest from what it enlarges, and the score beside it.
        inset_is_left, inset_is_low = columns.start + size / 2 > width / 2, rows.start + size / 2 < height / 2
        side = min(2.1 * size, 0.55 * min(height, width))
        left, bottom = 0 if inset_is_left else 1 - side / width, 0 if inset_is_low else 1 - side / height
        inset = axes.inset_axes((left, bottom, side / width, side / height), xticks=[], yticks=[])
        inset.imshow(tile.detail, cmap="gray", vmin=0, vmax=255, interpolation="none")
        inset.spines[:].set(color=_FRAME, linewidth=0.6)
    if tile.caption:
        axes.annotate(
            tile.caption,
            (int(inset_is_left), int(not inset_is_low)),
            (-2 if inset_is_left else 2, 2 if inset_is_low else -2),
            "axes fraction",
            "offset points",
            ha="right" if inset_is_left else "left",
            va="bottom" if inset_is_low else "top",
            color="white",
            fontsize=7,
            bbox={"facecolor": "black", "alpha": 0.7, "pad": 1, "linewidth": 0},
        )


def qualitative_figure(results: Results, options: ExportOptions) -> Figure:
    metric = next((m for key in options.keys if (m := results.metric(key)).has_per_image), results.metric("s"))
    samples = chosen_samples(results, options, metric)
    with_photo = any(sample.has_photo for sample in samples)
    rows = [_load(sample, results, options, metric, with_photo) for sample in samples]
    titles = [*["Image"] * with_photo, "GT", *map(options.name, results.methods)]
    width = COLUMN_INCHES[options.width]
    cell = (width - _GAP * (len(titles) - 1)) / len(titles)
    heights = [cell * row.shape[0] / row.shape[1] for row in rows]
    height = _TITLE + sum(heights) + _GAP * len(rows) + _LEGEND * (options.errors or options.scores)
    figure, top = Figure((width, height)), height - _TITLE
    headings = [
        figure.text((column * (cell + _GAP) + cell / 2) / width, (top + 0.05) / height, title, ha="center")
        for column, title in enumerate(titles)
    ]
    if options.ours:
        headings[1 + with_photo + results.methods.index(options.ours)].set_fontweight("bold")
    shrink = min(1, cell * figure.dpi / max(heading.get_window_extent().width for heading in headings))
    for heading in headings:
        heading.set_fontsize(shrink * float(heading.get_fontsize()))
    for row, row_height in zip(rows, heights, strict=True):
        for column, tile in enumerate(row.tiles):
            axes = figure.add_axes(
                (
                    column * (cell + _GAP) / width,
                    (top - row_height) / height,
                    cell / width,
                    row_height / height,
                )
            )
            axes.set_axis_off()
            if tile:
                _show(axes, tile, row)
            else:
                axes.text(0.5, 0.5, "n/a", ha="center", va="center", color="0.5")
        top -= row_height + _GAP
    colours = {"true positive": HIT, "false positive": EXTRA, "false negative": MISSED} if options.errors else {}
    handles = [
        Patch(facecolor=tuple(np.divide(rgb, 255)), edgecolor="0.4", linewidth=0.3, label=name)
        for name, rgb in colours.items()
    ]
    handles += [Patch(visible=False, label=f"Scores: {metric.label}")] * options.scores
    if handles:
        size = 7.5 if options.width == "two" else 6
        figure.legend(
            handles=handles,
            loc="lower center",
            ncols=4,
            frameon=False,
            fontsize=size,
            borderaxespad=0,
            handlelength=0.9,
            columnspacing=0.8,
            handletextpad=0.4,
        )
    return figure
