"""Tables as CSV."""

import pandas as pd

from evaluator.reports.models.contents import Contents
from evaluator.reports.models.provenance import provenance_line
from evaluator.results.results import Results

_LIKE_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def _guarded(texts: pd.Series) -> pd.Series:
    return texts.astype(str).str.replace(_LIKE_A_FORMULA, r"'\1", regex=True)


def safe_csv(frame: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    guarded = frame.copy().set_axis(range(frame.shape[1]), axis=1)  # Methods' names make headings too, and may repeat.
    for column in guarded.select_dtypes(exclude=["number", "bool"]):
        guarded[column] = _guarded(guarded[column])
    text = guarded.to_csv(index=False, header=_guarded(pd.Series(frame.columns)).tolist(), lineterminator="\n")
    # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def table_csv(frame: pd.DataFrame, results: Results) -> bytes:
    """What made the file is in the first row of a last column, so that any CSV reader takes it as it is."""
    provenance = [provenance_line(results) if row == 0 else "" for row in range(len(frame))]
    return safe_csv(pd.concat([frame, pd.Series(provenance, frame.index, object, "provenance")], axis=1))


def csv_file(contents: Contents) -> bytes:
    return table_csv(contents.frame(contents.options.table), contents.results)
