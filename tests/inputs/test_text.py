import os
import sys
import tarfile

import pytest

import evaluator
from evaluator.errors import InputError
from evaluator.inputs.text import decode_text
from tests.support import write_benchmark, zipped

TEXTS = [
    ("image,size\n0001,pequeño\n0002,grande\n", "cp1252"),
    ("image,难度\n0001,1\n0002,2\n", "gbk"),
    ("image;Größe\r\n1;0,5\r\n", "cp1252"),
    ("image,難易度\n1,高い\n2,ひくい\n", "cp932"),
    ("image;сложность\n1;высокая\n", "cp1251"),
    ("label,name\n0,sol\n1,forêt\n", "cp1252"),
    ("image,třída\n1,řeka\n", "cp1250"),
    ("image,a\n1,é\n", "utf-8"),
    ("image,a\n1,é\n", "utf-8-sig"),
    ("image\ta\n1\té\n", "utf-16"),
    ("0001,plain\n" * 30_000 + "0002,pequeño\n", "utf-8"),
]


@pytest.mark.parametrize(("text", "encoding"), TEXTS, ids=[encoding for _, encoding in TEXTS])
def test_text_is_read_as_it_was_saved_or_its_encoding_is_on_offer(text, encoding):
    data = text.encode(encoding)
    if encoding.startswith("utf"):
        assert decode_text(data, "a.csv").text == text
        return
    with pytest.raises(evaluator.AmbiguousInput) as raised:
        decode_text(data, "a.csv")
    assert text in [decode_text(data, "a.csv", **choice).text for choice in raised.value.choices]


def test_a_longer_text_needs_no_question():
    text = "image,место\n" + "".join(f"{n},тёмная комната у старого окна\n" for n in range(20))
    assert decode_text(text.encode("cp1251"), "a.csv").text == text


def test_a_given_encoding_overrules_detection_and_a_wrong_one_is_named():
    assert decode_text("élevé".encode("mac-roman"), "a.csv", "mac-roman").text == "élevé"
    with pytest.raises(InputError, match=r"a\.csv is not text in utf-8"):
        decode_text("élevé".encode("cp1252"), "a.csv", "utf-8")
    with pytest.raises(InputError, match="no encoding 'hex'"):
        decode_text(b"", "a.csv", "hex")


def legacy_zip(tmp_path, name, encoding):
    """Method B under a name that is bytes in the zip, without the UTF-8 flag."""
    raw = name.encode(encoding)
    placeholder = "Q" * len(raw)
    tree = write_benchmark(tmp_path / "tree", methods=("A", placeholder))
    path = zipped(tree, tmp_path / "a.zip")
    path.write_bytes(path.read_bytes().replace(f"/{placeholder}/".encode(), b"/" + raw + b"/"))
    return path


# In GBK, the last byte of 診 is a backslash.
@pytest.mark.parametrize(
    ("name", "encoding"),
    [("方法診", "gbk"), ("方法診", "utf-8"), ("Müller", "cp437"), ("метод", "cp866"), ("モデル", "cp932")],
)
def test_names_in_a_zip_without_the_utf8_flag(tmp_path, name, encoding):
    run = evaluator.evaluate(legacy_zip(tmp_path, name, encoding))
    assert run.methods == ("A", name)
    assert [name in problem.message for problem in run.problems] == ([] if encoding == "utf-8" else [True])


def test_the_encoding_of_names_can_be_given(tmp_path, cli):
    _, out, _ = cli("check", legacy_zip(tmp_path, "μέθοδος", "cp737"), "--encoding", "cp737")
    assert "Names were read as cp737: μέθοδος" in out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_names_in_a_folder_and_a_tar(tmp_path):
    tree = write_benchmark(tmp_path / "tree", methods=("A", os.fsdecode("预测".encode("gbk"))))
    with tarfile.open(tmp_path / "a.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(tree, ".")
    for source in (tree, tmp_path / "a.tar"):
        assert evaluator.evaluate(source).methods == ("A", "预测")
