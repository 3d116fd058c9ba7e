"""The choices that shape an export."""

from dataclasses import dataclass
from typing import Literal, get_args

from evaluator.declaring import Choice, Limits, Number, Options, Switch, Text, Texts, option
from evaluator.options import PLANES

TABLES = (
    "summary",
    "per-image",
    "curves",
    "progress",
    "errors",
    "objects",
    "calibration",
    "classes",
    "confusion",
    "structures",
    "per-object",
    "slices",
    "tests",
    "problems",
)
BOARD_TABLES = ("summary", "classes", "errors", "slices", "tests")  # They can be laid out as the leaderboard is.
CLASS_SCORE_NAMES = ("iou", "dice", "precision", "recall", "dice_case", "iou_case", "hd95", "assd", "nsd")
OtherFigure = Literal["qualitative", "box", "fact", "trend", "progress", "errors", "classes"]  # than a curve
OTHER_FIGURES: tuple[OtherFigure, ...] = get_args(OtherFigure)
PAPER_TABLE_OPTIONS = (
    "percent", "colours", "rank_in_groups", "order", "facts", "with_average", "gains", "spread", "against", "caption",
    "rename_dataset", "rename_column", "difference_from",
)  # fmt: skip
PAGE_INCHES = 8.875  # the height of its text
COLUMN_INCHES = {"one": 3.25, "two": 6.875}


@dataclass(frozen=True)
class ExportOptions(Options):
    table: str = option(Choice(TABLES), "summary", "Table", "The table in a .tex, .md, .csv or .json file.")
    by: str = option(
        Text(), "size", "By", "The table of slices and the figure trend: size, or an attribute.", metavar="FACET"
    )
    class_score: str | None = option(
        Choice(CLASS_SCORE_NAMES), None, "Score", "The score in the table or figure of classes."
    )
    of_class: str | None = option(Text(), None, "Class", "Curves of instances: only this class.", metavar="NAME|LABEL")
    decimals: int = option(Number(0, 12, is_whole=True), 3, "Decimals", "Printed decimals.", metavar="N")
    leading_zero: bool = option(Switch(), True, "Leading zero", "Print 0.844, not .844.")
    transpose: bool = option(Switch(), False, "Methods as columns", "Methods as columns, in LaTeX.")
    percent: bool = option(Switch(), False, "Percent", "Tables: print 84.4, not 0.844.")
    colours: bool = option(Switch(), False, "Top three in colour", "Tables: red, green and blue for the best three.")
    rank_in_groups: bool = option(
        Switch(), False, "Rank within groups", "Tables: rank each of the sheet's groups apart."
    )
    order: str = option(
        Choice(("auto", "ours-last", "as-given")),
        "auto",
        "Order",
        "Tables: where ours stands. auto puts it last if the run has a methods sheet.",
    )
    facts: tuple[str, ...] = option(
        Texts(), (), "Facts", "The sheet's facts to show, or none; repeatable. By default all.", metavar="NAME"
    )
    with_average: bool = option(Switch(), False, "Average over datasets", "Tables: add the mean over the datasets.")
    gains: bool = option(Switch(), False, "Row of gains", "Tables: add ours less the best other method.")
    spread: str = option(
        Choice(("none", "sd", "quartiles", "interval")),
        "none",
        "Spread",
        "Tables: the standard deviation, the median with its quartiles, or the 95% interval.",
    )
    against: str | None = option(
        Text(),
        None,
        "Test against",
        "Tables: test each method against this one. For tests, by default ours.",
        metavar="METHOD",
    )
    caption: str | None = option(Text(), None, "Caption", "Tables: the caption's first sentence, as text.")
    label: str | None = option(
        Text(), None, "LaTeX label", "The key for \\ref. Each kind of table has its own.", metavar="KEY"
    )
    rename_dataset: tuple[str, ...] = option(
        Texts(), (), "Datasets' names", "A dataset's printed name; repeatable.", metavar="DATASET=NAME"
    )
    rename_column: tuple[str, ...] = option(
        Texts(), (), "Columns' names", "A metric's printed name; repeatable.", metavar="KEY=NAME"
    )
    maths: bool = option(Switch(), False, "Maths in names", "Set what stands between $ signs in names as maths.")
    figure: str = option(
        Text(),
        "pr",
        "Curve",
        f"pr, roc, a curve such as f or e, {', '.join(OTHER_FIGURES[:-1])} or {OTHER_FIGURES[-1]}.",
        metavar="KIND",
    )
    width: str = option(Choice(tuple(COLUMN_INCHES)), "two", "Width in columns", "The width, in columns of the paper.")
    zoom: str = option(Choice(("all", "leaders")), "all", "Axes", "Curves: show all, or where the best three are best.")
    xlim: tuple[float, float] | None = option(
        Limits(),
        None,
        "x from, to",
        "Curves: the limits of the x axis. The flag and the keyword count thresholds 0..255.",
        metavar="LOW,HIGH",
    )
    ylim: tuple[float, float] | None = option(
        Limits(), None, "y from, to", "Curves: the limits of the y axis.", metavar="LOW,HIGH"
    )
    nrows: int | None = option(Number(1, 50, is_whole=True), None, "Rows", "Curves: rows of panels.", metavar="N")
    ncols: int | None = option(Number(1, 12, is_whole=True), None, "Columns", "Curves: columns of panels.", metavar="N")
    difference_from: str | None = option(
        Text(), None, "Difference from", "Tables and curves: the difference from this method.", metavar="METHOD"
    )
    look_into: str | None = option(Text(), None, "Look into", "Curves: only this method, in detail.", metavar="METHOD")
    look_at: str = option(
        Text(), "band", "Look at", "That detail: band, spread, or a facet such as size.", metavar="WHAT"
    )
    rows: str = option(
        Choice(("auto", "starred", "spread")),
        "auto",
        "Images",
        "Qualitative figure: starred images, or the best, median and worst. auto takes stars if there are any.",
    )
    scores: bool = option(
        Switch(), False, "Scores", "Figures: print scores in the legend, or the first metric on each map."
    )
    errors: bool = option(Switch(), False, "Error colours", "Qualitative figure: colour false positives and negatives.")
    contours: bool = option(
        Switch(), False, "Contours on the photo", "Qualitative figure: draw both outlines on the photo."
    )
    image: tuple[str, ...] = option(
        Texts(),
        (),
        "Rows",
        "Qualitative figure: its rows, in this order; repeatable. A volume shows its worst slice, or the one after @.",
        metavar="[DATASET/]IMAGE[@SLICE]",
    )
    row_name: tuple[str, ...] = option(
        Texts(), (), "Rows' names", "Qualitative figure: a name for each row, in order; repeatable.", metavar="NAME"
    )
    plane: str = option(Choice(PLANES), PLANES[0], "Plane", "Qualitative figure: the plane of a volume's slices.")
    inset: bool = option(Switch(), False, "Zoom inset", "Qualitative figure: add a close-up beneath each picture.")
    with_images: bool = option(
        Switch(),
        False,
        "With the images",
        "Put the selected masks, maps and photos into a .maskboard file, or the worst cases' into an .html report.",
    )

    @property
    def shapes_the_table(self) -> bool:
        """Return True if any option for a paper's table is set."""
        return any(getattr(self, name) != self.declared()[name].default for name in PAPER_TABLE_OPTIONS)
