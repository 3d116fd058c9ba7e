import pytest

import evaluator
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
    report = run.add_attributes(write(tmp_path / "a.csv", FORMS[form]))
    assert images(run, "light:dark") == ["0001", "0003"]
    assert report.endswith("for 3 images.")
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
