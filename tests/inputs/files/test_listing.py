from itertools import permutations

import pytest

import evaluator
from evaluator.errors import InputError
from evaluator.inputs.files.listing import list_source
from tests.support import write, write_benchmark, zipped


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError:
        pytest.skip("this account may not create links")


@pytest.mark.parametrize("is_outside", [False, True])
def test_folders_that_link_to_each_other_are_listed_once(tmp_path, is_outside):
    folders = [tmp_path / "all" / f"f{index}" for index in range(12)]
    for folder in folders:
        write(folder / f"{folder.name}.png", b"")
    for folder, other in permutations(folders, 2):
        link(folder / f"to-{other.name}", other)
    listing = list_source(folders[0] if is_outside else tmp_path / "all")
    names = [name for files in listing.folders.values() for name, _ in files]
    assert sorted(names) == sorted(f"{folder.name}.png" for folder in folders)


def test_masks_that_two_datasets_share_by_a_link_are_listed_for_both(tmp_path):
    write(tmp_path / "clean/gt/1.png", b"")
    (tmp_path / "fog").mkdir()
    link(tmp_path / "fog/gt", tmp_path / "clean/gt")
    assert [folder[1:] for folder in list_source(tmp_path).folders] == [("clean", "gt"), ("fog", "gt")]


FOREIGN = {"DICOM": ("0001.dcm", ""), "MATLAB": ("0001.mat", "")}


@pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("name", FOREIGN)
def test_masks_in_a_format_that_cannot_be_read_are_named(tmp_path, name, as_zip):
    tree = write_benchmark(tmp_path / "tree", mask="../elsewhere/{x}.png")
    file, content = FOREIGN[name]
    write(tree / "labels" / file, content.encode())
    write(tree / "pred/scores.json", b'{"images": 3}')
    with pytest.raises(InputError, match=rf"(?s)No masks.*labels/\*.*1 file in {name} format") as refusal:
        evaluator.evaluate(zipped(tree, tmp_path / "a.zip") if as_zip else tree)
    assert "pred/*" not in str(refusal.value)
