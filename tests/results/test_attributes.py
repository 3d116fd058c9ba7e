import openpyxl
import pytest

import evaluator
from evaluator import api
from evaluator.errors import InputError
from tests.support import write, write_benchmark

FORMS = {
    "plain": b"image,light\n0001,dark\n0002,bright\n0003,dark\n",
    "German Excel": "image;light;Größe\r\n1;dark;0,5\r\n2;bright;1,5\r\n3;dark;2\r\n;;\r\n".encode("cp1252"),
    "Unicode text": "image\tlight\r\n0001.png\tdark\r\n0002.png\tbright\r\n0003.png\tDark\r\n".encode("utf-16"),
    "titled": b'\xef\xbb\xbfsep=;\nMy notes;\n\nlight;file\n dark ;"C:\\d\\0001.JPG"\nbright;0002\ndark;0003\n',
    "numbered rows": b"no,image,light\n3,0001,dark\n1,0002,bright\n2,0003,dark\n",
    "Chinese Excel": "image,light,备注\n0001,dark,很暗的图片\n0002,bright,很亮的图片\n0003,dark,很暗的图片\n".encode(
        "gbk"
    ),
}


@pytest.fixture
def run(tmp_path):
    return evaluator.evaluate(write_benchmark(tmp_path / "tree", images=15))


def images(run, subset):
    return evaluator.load_run(run.id).per_image(method="A", subset=subset).image.tolist()


@pytest.mark.parametrize("form", FORMS)
def test_a_csv_as_people_save_it(run, tmp_path, form):
    encoding = "cp1252" if form == "German Excel" else None  # It is asked about.
    report = run.add_attributes(write(tmp_path / "a.csv", FORMS[form]), encoding=encoding)
    assert images(run, "light:dark") == ["0001", "0003"]
    assert "for 3 images." in report and "light: dark, bright" in report
    if form == "German Excel":
        assert images(run, "Größe:0.5") == ["0001"]
    if form == "Chinese Excel":
        assert images(run, "备注:很亮的图片") == ["0002"]


def test_a_list_of_names_reports_those_it_does_not_know(run, tmp_path):
    report = run.add_attributes(write(tmp_path / "hard.txt", b"nowhere.png\n0002.png\n\n0005\n"))
    assert images(run, "hard:yes") == ["0002", "0005"] and "nowhere.png" in report


def test_many_numbers_are_cut_into_thirds(run, tmp_path):
    run.add_attributes(
        write(tmp_path / "a.csv", b"image;blur\n" + b"".join(b"%d;%d,5\n" % (n, n) for n in range(1, 16)))
    )
    assert images(run, "blur:3 high (> 10.5)") == [f"00{n}" for n in range(11, 16)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"image,a\nx,1\n", "No line of a.csv names an image"),
        (b"0001,dark\n", "no row of headings"),
        (b"image,a\n0001,x\n0001,y\n", "line 3: 0001 is given twice"),
        (b"image,a\n0001,0,5\n", "more values than there are headings"),
    ],
)
def test_an_unclear_file_is_refused(run, tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        run.add_attributes(write(tmp_path / "a.csv", content))


def test_a_name_in_two_datasets_needs_its_dataset(tmp_path):
    run = evaluator.evaluate(write_benchmark(tmp_path / "tree", datasets=("One", "Two")))
    with pytest.raises(InputError, match="One/0001 and Two/0001"):
        run.add_attributes(write(tmp_path / "a.csv", b"image,a\n0001,x\n"))
    run.add_attributes(write(tmp_path / "a.csv", b"dataset,image,a\nTwo,0001,x\n"))
    assert run.summary(subset="a:x").n.tolist() == [0, 0, 1, 1]
    run.add_attributes(write(tmp_path / "b.csv", b"dataset,image,a\nOne,0002,x\n"))
    assert run.summary(subset="a:x").n.tolist() == [1, 1, 1, 1]


def values(run, name):
    return api.open_run(run.id).results().images.slices.present(name)


def test_the_report_names_the_encoding_and_another_can_be_given(run, tmp_path):
    path = write(tmp_path / "a.csv", "image,size\n0001,pequeño\n0002,grande\n".encode("cp1252"))
    with pytest.raises(evaluator.AmbiguousInput, match="pequeño") as raised:
        run.add_attributes(path)
    report = run.add_attributes(path, **raised.value.choices[0])
    assert "cp1252" in report and "size: pequeño, grande" in report
    assert "cp1250" in run.add_attributes(path, encoding="cp1250")
    assert values(run, "my size") == ["grande", "pequeńo"]


def test_a_title_is_no_heading_and_a_word_among_numbers_is_no_class(run, tmp_path):
    rows = "".join(f"{image:04};{'k.A.' if image == 3 else image / 7}\n" for image in range(1, 16))
    report = run.add_attributes(write(tmp_path / "a.csv", f"Labor;31.12.2026\nBild;Anteil\n{rows}".encode()))
    assert run.attributes == ("Anteil",) and "encoding" not in report
    assert len(values(run, "Anteil")) == 3


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["37%", "#N/A", "5 %"], ["5%", "37%"]),
        (["1.1", "1.10", "1.2"], ["1.1", "1.2", "1.10"]),
        (["0.50", "0.25", "n/a"], ["0.5", "0.25"]),
        (["2.0", "2", "10"], ["2", "10"]),
        (["None", "NA", "#DIV/0!"], ["NA", "None"]),
        ([f"1.{minor}" for minor in range(1, 16)], [f"1.{minor}" for minor in range(1, 16)]),
        ([f"{5 * n}%" for n in range(14)] + ["#N/A"], ["1 low (≤ 20%)", "2 middle (≤ 40%)", "3 high (> 40%)"]),
    ],
)
def test_cells_become_values(run, tmp_path, cells, expected):
    lines = ["image,a", *(f"{number},{cell}" for number, cell in enumerate(cells, 1))]
    run.add_attributes(write(tmp_path / "a.csv", "\n".join(lines).encode()))
    assert values(run, "a") == expected


def test_a_workbook_gives_the_same_as_its_csv(run, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the next sheet"])
    sheet = book.create_sheet()
    for row in (["My table"], [], ["Image", "cover", "light"], [1, 0.37, "dark"], ["0002.png", "#N/A", "bright"]):
        sheet.append(row)
    sheet["B4"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    run.add_attributes(tmp_path / "a.xlsx")
    assert (values(run, "cover"), images(run, "light:bright")) == (["37%"], ["0002"])


def test_a_column_of_sequences_applies_to_whole_groups(tmp_path):
    # The clips are numbered like their frames.
    tree = write_benchmark(tmp_path / "tree", "gt/{d}/{c}/{n}.png", "pred/{m}/{d}/{c}/{n}.png", clips=("1", "2", "car"))
    run = evaluator.evaluate(tree)
    run.add_attributes(write(tmp_path / "a.csv", b"Sequence,motion\n1,fast\n2,slow\n"))
    run.add_attributes(write(tmp_path / "hard.txt", b"car\n2/3\n"))
    assert images(run, "motion:fast") == ["1/1", "1/2", "1/3"]
    assert images(run, "hard:yes") == ["2/3", "car/1", "car/2", "car/3"]


def test_attributes_can_be_renamed_and_removed(run, tmp_path, cli):
    table = write(tmp_path / "a.csv", b"image,a,b,c\n0001,x,y,z\n")
    assert cli("attributes", run.id, "--add", table, "--rename", "a=light", "--remove", "b")[1] == "light\nc\n"
    assert images(run, "light:x") == ["0001"]
    with pytest.raises(InputError, match="no other attribute"):
        run.rename_attribute("c", "light")
    with pytest.raises(InputError, match="no attribute 'b'"):
        run.remove_attribute("b")
