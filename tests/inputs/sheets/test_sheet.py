import io

import openpyxl
import pytest

from evaluator.errors import InputError
from evaluator.results.sheet_reading import read_sheet

CLEAN = "method,label,cite,group,ours,Params,SOD/s\nOld,,old20,CNN,,24.5M,0.81\nPiCANet,Ours,,CNN,yes,31M,\n"


def read(text):
    data = text if isinstance(text, bytes) else text.encode()
    return read_sheet(["PiCANet", "DSS"], ["SOD"], data, "m.csv")


def workbook():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for line in ["Table 1", *CLEAN.splitlines()]:
        book.active.append([0.81 if cell == "0.81" else cell or None for cell in line.split(",")])
    book.save(stream)
    return stream.getvalue()


FORMS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.81", "0,81").replace("24.5", "24,5"),
    "other letter case": CLEAN.replace("method,label", "METHOD,Label")
    .replace("SOD/s", "sod / S")
    .replace("PiCA", "pica"),
    "a title and empty rows": "Methods, December\n\n" + CLEAN.replace("\n", "\r\n,,,\r\n"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "a percent sign and a tick": CLEAN.replace("0.81", "81%").replace("yes", "✓"),
    "a workbook": workbook(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_sheet_reads_alike_however_it_was_saved(form):
    assert read(FORMS[form]).sheet == read(CLEAN).sheet


def test_columns_have_their_meaning():
    file = read(CLEAN)
    old, ours = file.sheet.rows
    assert (old.cite, old.group, old.quoted, old.is_ours) == ("old20", "CNN", {"SOD": {"s": "0.81"}}, False)
    assert (ours.method, ours.label, ours.is_ours) == ("PiCANet", "Ours", True)
    assert file.sheet.numbers("Params") == {"Old": 24.5, "PiCANet": 31}
    assert "Without a row, and so after the others: DSS" in file.report


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.81", "81.0", r"line 2: 81.0 under SOD/s looks like a percentage"),
        ("0.81", "-3", "no possible S-measure"),
        ("0.81", ".81*", "is no number"),
        ("SOD/s", "SOD/f_maxx", "Did you mean f_max"),
        ("SOD/s", "SODD/s", "Did you mean SOD"),
        ("PiCANet", "PiCNet", "line 3: This run has no method PiCNet. Did you mean PiCANet"),
        ("Old", "picanet", "has a row already"),
        ("yes", "maybe", "Under ours"),
        ("Params", "Label", "Two columns"),
        ("method", "who", 'heading "method"'),
    ],
)
def test_a_doubtful_cell_is_named(old, new, cause):
    with pytest.raises(InputError, match=f"m.csv.*{cause}"):
        read(CLEAN.replace(old, new))


def test_facts_may_be_ticks_or_have_a_slash():
    sheet = read("method,Edge,Gate,frames/s\nDSS,x,✓,30\nPiCANet,,x,12\n").sheet
    assert (sheet.ticks("Edge"), sheet.ticks("Gate")) == ({"DSS": True}, {"DSS": True, "PiCANet": False})
    assert sheet.numeric_facts == ["frames/s"]
