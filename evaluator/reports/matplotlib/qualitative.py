"""The qualitative figure: a row per image, with the photo, the mask and each method's map."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.text import Text

from evaluator.advice import Use
from evaluator.analysis.cuts import cutoff_of
from evaluator.analysis.digits import print_number
from evaluator.analysis.failures import best_median_worst
from evaluator.analysis.planes import focus_on, sample_to_draw
from evaluator.errors import InputError
from evaluator.inputs.names import counted
from evaluator.metrics.labels import IGNORED
from evaluator.options import PLANES
from evaluator.reports.models.contents import Contents
from evaluator.reports.models.overlays import (
    FATE_COLOURS,
    PictureKind,
    busiest_window,
    kept_in,
    picture,
    shrunk,
)
from evaluator.reports.models.palette import EXTRA, HIT, MISSED
from evaluator.reports.options import COLUMN_INCHES
from evaluator.results.frames import images_by_methods
from evaluator.results.pictured import rows_with_maps
from evaluator.results.results import Results
from evaluator.results.source import Sample

_GAP, _TITLE, _LEGEND = 0.025, 0.18, 0.2  # inches
_MOST_ROWS = 20
_PIXELS = 600  # the longest side of a tile
_FRAME = "#E8112D"  # of the close-up
_CLOSE_UP_ASPECT = 2  # its width over its height
_NAME = 0.16  # inches, for a row's name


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

    @property
    def close_up_share(self) -> float:
        """The close-up's height over its width."""
        if self.window is None:
            return 0
        rows, columns = self.window
        return (rows.stop - rows.start) / (columns.stop - columns.start)


def _widened(window: tuple[slice, slice], width: int) -> tuple[slice, slice]:
    rows, columns = window
    wider = min(_CLOSE_UP_ASPECT * (columns.stop - columns.start), width)
    left = min(max((columns.start + columns.stop - wider) // 2, 0), width - wider)
    return rows, slice(left, left + wider)


def _named_image(results: Results, name: str) -> tuple[str, int]:
    found = [
        (dataset, int(row))
        for dataset in results.datasets
        for row, image in results.source.masks(dataset).image[results.images.scorable(dataset)].items()
        if name in (image, f"{dataset}/{image}")
    ]
    if len(found) != 1:
        cause = f"Several datasets have it: write {found[0][0]}/{name}." if found else "It is not in this view."
        raise InputError(f"The image {name} cannot be shown. {cause}")
    return found[0]


def _named_slice(results: Results, name: str) -> tuple[str, int | None]:
    """Return the case and the index of the slice in a name such as case7@52."""
    case, at_sign, number = name.rpartition("@")
    return (case, int(number) - 1) if results.task.has("volumes") and at_sign and number.isdecimal() else (name, None)


def _to_draw(contents: Contents, dataset: str, row: int, index: int | None) -> Sample:
    results = contents.results.one_seed()
    methods = sorted(results.methods_on(dataset), key=lambda method: not results.methods[method].is_ours)
    focus = focus_on(results, dataset, row, methods, contents.first_per_image_metric)
    return sample_to_draw(results, dataset, row, focus, PLANES.index(contents.options.plane), index)


def chosen_samples(contents: Contents) -> list[Sample]:
    results, choice = contents.results, contents.options.rows
    stars = set(results.source.notes.stars)
    images = [
        (dataset, int(row))
        for dataset in results.datasets
        for row, image in results.source.masks(dataset).image[results.images.kept(dataset)].items()
        if (dataset, image) in stars
    ]
    named = [_named_slice(results, name) for name in contents.options.image]
    if named:
        images = [_named_image(results, name) for name, _ in named]
    elif choice == "starred" and not images:
        raise InputError("No image in this view is starred. Star some on the Samples page.")
    elif choice == "spread" or not images:
        ours = results.ours.name if results.ours else None
        key = contents.first_per_image_metric.key
        images = [
            (dataset, row) for dataset in results.datasets for row in best_median_worst(results, dataset, key, ours)
        ]
    if not 0 < len(images) <= _MOST_ROWS:
        raise InputError(
            f"The figure holds 1 to {_MOST_ROWS} images, not {len(images)}. Change the datasets or the stars."
        )
    indices = [index for _, index in named] or [None] * len(images)
    return [_to_draw(contents, dataset, row, index) for (dataset, row), index in zip(images, indices, strict=True)]


def _load(sample: Sample, contents: Contents, with_photo: bool) -> _Row:
    results, options = contents.results.one_seed(), contents.options
    metric = contents.first_per_image_metric
    scores = images_by_methods(results, sample.dataset, metric.key).loc[sample.row]
    scored = [method for method in scores.index if sample.row in results.rows(sample.dataset, method)]
    present = [method for method in scored if sample.row in rows_with_maps(results, sample.dataset, [method])]
    submissions = {method: results.pictured(sample.dataset, method) for method in present}
    names = {method: submission.name for method, submission in submissions.items()}
    printed_metric = metric if options.scores else None
    cutoffs = {
        method: cutoff_of(results, sample.dataset, submission, sample.row, printed_metric)
        for method, submission in submissions.items()
    }
    window = None
    if options.inset and present:
        if results.task.has("foreground"):
            objects = sample.mask()
            errors = (kept_in(results, sample, names[method], cutoffs[method]) != objects for method in present)
        else:
            objects = (mask := sample.labels()) > 0
            errors = ((sample.labels(name) != mask) & (mask != IGNORED) for name in names.values())
        share_wrong = np.asarray(sum(error.astype(np.float32) for error in errors)) / len(present)
        window = _widened(busiest_window(share_wrong, objects), sample.shape[1])

    def tile(kind: PictureKind, method: str | None = None) -> _Tile:
        pixels = (
            picture(results, sample, kind, names[method], cutoffs[method]) if method else picture(results, sample, kind)
        )
        detail = shrunk(pixels[window].copy(), _PIXELS // 2) if window else None
        has_caption = method is not None and options.scores
        caption = print_number(scores[method], metric.decimals, options.leading_zero) if has_caption else ""
        return _Tile(shrunk(pixels, _PIXELS), detail, caption)

    tiles: list[_Tile | None] = []
    if with_photo:
        tiles.append(None)
        with suppress(InputError):  # A photo that is missing or unreadable changes no score.
            tiles[0] = tile("photo")
    tiles.append(tile("mask"))
    kind: PictureKind = "contours" if options.contours else "errors" if options.errors else "map"
    tiles += [tile(kind, method) if method in present else None for method in results.methods]
    return _Row(tiles, sample.shape, window)


def _show(axes: Axes, tile: _Tile, row: _Row, score_points: float) -> None:
    height, width = row.shape
    axes.imshow(tile.pixels, cmap="gray", vmin=0, vmax=255, extent=(0, width, height, 0), interpolation="none")
    if row.window and tile.detail is not None:
        rows, columns = row.window
        sides = columns.stop - columns.start, rows.stop - rows.start
        axes.add_patch(Rectangle((columns.start, rows.start), *sides, fill=False, color=_FRAME, linewidth=0.6))
        # It goes beneath the picture, since any corner may hold some of the object.
        share = row.close_up_share * width / height
        axes = axes.inset_axes((0, -share, 1, share), xticks=[], yticks=[])
        axes.imshow(tile.detail, cmap="gray", vmin=0, vmax=255, interpolation="none", aspect="auto")
        axes.spines[:].set(color=_FRAME, linewidth=0.6)
    if tile.caption:  # under the picture, where nothing can cover it
        axes.annotate(
            tile.caption, (0.5, 0), (0, -1), "axes fraction", "offset points", ha="center", va="top", size=score_points
        )


def _fit_headings(headings: list[Text], widest: float) -> None:
    """All shrink alike, until none is wider than so many pixels."""
    factor = min(1, widest / max(heading.get_window_extent().width for heading in headings))
    for heading in headings:
        heading.set_fontsize(factor * float(heading.get_fontsize()))


def qualitative_figure(contents: Contents) -> Figure:
    options = contents.options
    samples = chosen_samples(contents)
    with_photo = any(sample.has_photo for sample in samples)
    rows = [_load(sample, contents, with_photo) for sample in samples]
    weights = [("Image", "normal")] if with_photo else []
    weights.append(("GT", "normal"))
    weights += [(method.label, "bold" if method.is_ours else "normal") for method in contents.results.methods.values()]

    # Lengths are in inches until they are given to Matplotlib as shares of the figure.
    width = COLUMN_INCHES[options.width]
    if options.row_name and len(options.row_name) != len(rows):
        raise InputError(f"The figure has {counted(len(rows), 'row')}, and needs as many of ", Use("row_name"), ".")
    margin = _NAME if options.row_name else 0
    cell = (width - margin - _GAP * (len(weights) - 1)) / len(weights)
    lefts = [margin + column * (cell + _GAP) for column in range(len(weights))]
    row_heights = [cell * row.shape[0] / row.shape[1] for row in rows]
    legend_height = _LEGEND if options.scores or _legend_colours(contents) else 0
    score_points = min(7, 72 * cell / 3)  # Five characters take up 2.3 times the size of their type.
    below_a_row = _GAP + (1.25 * score_points / 72 if options.scores else 0)
    gaps = [below_a_row + cell * row.close_up_share for row in rows]
    height = _TITLE + sum(row_heights) + sum(gaps) + legend_height
    figure = Figure((width, height))

    top = height - _TITLE
    headings = [
        figure.text((left + cell / 2) / width, (top + 0.05) / height, title, ha="center", fontweight=weight)
        for left, (title, weight) in zip(lefts, weights, strict=True)
    ]
    _fit_headings(headings, cell * figure.dpi)
    for row, row_height, gap, name in zip(rows, row_heights, gaps, options.row_name or repeat(""), strict=False):
        if name:
            figure.text(
                0.45 * margin / width, (top - row_height / 2) / height, name, rotation=90, ha="center", va="center"
            )
        for left, tile in zip(lefts, row.tiles, strict=True):
            axes = figure.add_axes((left / width, (top - row_height) / height, cell / width, row_height / height))
            axes.set_axis_off()
            if tile:
                _show(axes, tile, row, score_points)
            else:
                axes.text(0.5, 0.5, "n/a", ha="center", va="center", color="0.5")
        top -= row_height + gap
    _add_legend(figure, contents)
    return figure


def _legend_colours(contents: Contents) -> Mapping[str, tuple[int, int, int]]:
    if contents.results.task.has("instances") and not contents.results.task.has("volumes"):
        return FATE_COLOURS
    if contents.options.contours:
        return {"ground truth": MISSED, "prediction": EXTRA}
    return {"true positive": HIT, "false positive": EXTRA, "false negative": MISSED} if contents.options.errors else {}


def _add_legend(figure: Figure, contents: Contents) -> None:
    options, metric, colours = contents.options, contents.first_per_image_metric, _legend_colours(contents)
    handles = [
        Patch(facecolor=tuple(np.divide(rgb, 255)), edgecolor="0.4", linewidth=0.3, label=name)
        for name, rgb in colours.items()
    ]
    if options.scores:
        handles.append(Patch(visible=False, label=f"Scores: {metric.label}"))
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
