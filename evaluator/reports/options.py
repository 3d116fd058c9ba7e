"""The choices that shape an export."""

from dataclasses import dataclass

from evaluator.declaring import Choice, Limits, Number, Options, Switch, Text, option

TABLES = ("summary", "per-image", "curves", "problems")
COLUMN_INCHES = {"one": 3.25, "two": 6.875}


@dataclass(frozen=True)
class ExportOptions(Options):
    table: str = option(Choice(TABLES), "summary", "Table", "The table in a .md, .csv or .json file.")
    decimals: int = option(Number(0, 12, is_whole=True), 3, "Decimals", "Printed decimals.", metavar="N")
    leading_zero: bool = option(Switch(), True, "Leading zero", "Print 0.844, not .844.")
    transpose: bool = option(Switch(), False, "Methods as columns", "Methods as columns, in LaTeX.")
    figure: str = option(Text(), "pr", "Curve", "pr, roc, a curve such as f or e, or qualitative.", metavar="KIND")
    width: str = option(Choice(tuple(COLUMN_INCHES)), "two", "Width in columns", "The width, in columns of the paper.")
    zoom: str = option(Choice(("all", "leaders")), "all", "Axes", "Curves: show all, or where the best three are best.")
    xlim: tuple[float, float] | None = option(
        Limits(), None, "x from, to", "Curves: the limits of the x axis; thresholds count 0..255.", metavar="LOW,HIGH"
    )
    ylim: tuple[float, float] | None = option(
        Limits(), None, "y from, to", "Curves: the limits of the y axis.", metavar="LOW,HIGH"
    )
    nrows: int | None = option(Number(1, 50, is_whole=True), None, "Rows", "Curves: rows of panels.", metavar="N")
    ncols: int | None = option(Number(1, 12, is_whole=True), None, "Columns", "Curves: columns of panels.", metavar="N")
    difference_from: str | None = option(
        Text(), None, "Difference from", "Curves: less this method's, with paired 95% bands.", metavar="METHOD"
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
    inset: bool = option(Switch(), False, "Zoom inset", "Qualitative figure: add a shared zoom inset.")
    with_images: bool = option(
        Switch(),
        False,
        "With the images",
        "Put the images into a .maskboard file. Without them all scores work, but the viewer is empty.",
    )
