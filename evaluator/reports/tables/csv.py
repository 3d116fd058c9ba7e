"""Tables as CSV."""

import pandas as pd

from evaluator.reports.models.contents import Contents
from evaluator.reports.models.provenance import provenance_line

_LIKE_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def safe_csv(frame: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    texts = frame.select_dtypes(exclude=["number", "bool"])
    guarded = {name: texts[name].astype(str).str.replace(_LIKE_A_FORMULA, r"'\1", regex=True) for name in texts}
    text = frame.assign(**guarded).to_csv(index=False, lineterminator="\n")
    # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def csv_file(contents: Contents) -> bytes:
    """What made the file is in the first row of a last column, so that any CSV reader takes it as it is."""
    frame = contents.frame(contents.options.table).assign(provenance="")
    frame.loc[:0, "provenance"] = provenance_line(contents.results)
    return safe_csv(frame)
