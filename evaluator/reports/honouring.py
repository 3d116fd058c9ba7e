"""Which options each export takes. One that it would ignore is refused, since the file would not be what was asked."""

from collections.abc import Collection

from evaluator.advice import Use
from evaluator.errors import InputError
from evaluator.reports.options import OTHER_FIGURES, ExportOptions

_OF_A_BOARD = {
    "decimals", "percent", "colours", "rank_in_groups", "order", "facts", "with_average", "gains", "spread", "against",
    "difference_from", "rename_dataset", "rename_column",
}  # fmt: skip
_OF_TESTS = {"decimals", "percent", "against", "rename_dataset", "rename_column"}
_IN_PRINT = {
    "tex": {"leading_zero", "caption", "maths", "transpose", "label", "width"},
    "md": {"leading_zero", "caption", "maths"},
    "xlsx": {"caption"},
    "csv": set(),
}
_OF_ANY_FIGURE = {"figure", "width", "maths", "rename_dataset", "rename_column"}
_OF_LINES = {"ncols", "xlim", "ylim", "scores"}
_OF_CURVES = _OF_LINES | {"nrows", "zoom", "decimals", "leading_zero", "difference_from", "look_into", "look_at"}
_OF_OTHER_FIGURES = {
    "qualitative": {"rows", "image", "row_name", "scores", "errors", "contours", "inset", "plane", "leading_zero"},
    "box": {"ncols"},
    "fact": {"ncols", "facts"},
    "trend": {"ncols", "xlim", "ylim", "by"},
    "progress": {"ncols"},
    "errors": {"ncols"},
    "classes": {"class_score"},
}


def _of_a_table(table: str, extension: str) -> set[str]:
    is_printed = extension in ("tex", "md")
    if table == "summary" or (is_printed and table in ("classes", "slices", "errors")):
        of_the_table = _OF_A_BOARD | _IN_PRINT[extension] if extension != "json" else set()
    elif table == "tests":
        of_the_table = _OF_TESTS | _IN_PRINT[extension] if is_printed else {"against"}
    else:
        of_the_table = {"decimals"} if is_printed else set()
    own = {"slices": {"by"}, "classes": {"class_score"} if is_printed else set()}
    return {"table", *of_the_table, *own.get(table, ())}


def _honoured(options: ExportOptions, extension: str, has_thresholds: bool) -> tuple[str, set[str]]:
    """Return what the export is, in words, and the names of its options."""
    if extension in ("pdf", "svg", "png"):
        of_curves = _OF_CURVES if has_thresholds else _OF_LINES | {"of_class"}
        own = _OF_OTHER_FIGURES[options.figure] if options.figure in OTHER_FIGURES else of_curves
        return f"the figure {options.figure}", _OF_ANY_FIGURE | own
    whole_files = {
        "xlsx": _OF_A_BOARD | _IN_PRINT["xlsx"],
        "html": {"decimals", "leading_zero", "percent", "with_images"},
        "maskboard": {"with_images"},
        "npy": set(),
    }
    if extension in whole_files:
        return f"a .{extension} file", whole_files[extension]
    return f"the table {options.table} as .{extension}", _of_a_table(options.table, extension)


def refuse_all_but(options: ExportOptions, honoured: Collection[str], what: str) -> None:
    for name, declared in options.declared().items():
        if name not in honoured and getattr(options, name) != declared.default:
            raise InputError(Use(name), f" does not apply to {what}. Leave it out.")


def check_honoured(options: ExportOptions, extension: str, has_thresholds: bool) -> None:
    what, honoured = _honoured(options, extension, has_thresholds)
    refuse_all_but(options, honoured, what)
