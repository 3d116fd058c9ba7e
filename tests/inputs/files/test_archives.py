import io
import os
import re
import stat
import struct
import subprocess
import sys
import tarfile
import time
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import inflate64
import py7zr
import pytest

import evaluator
from evaluator.errors import InputError
from evaluator.inputs.files.refs import FileRef, read_bytes
from tests.support import COMMAND, assert_same_scores, kinds, write, write_benchmark, zipped


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree", datasets=("One", "Two"))


def tarred(folder, target, mode="w:gz"):
    with tarfile.open(target, mode) as archive:
        archive.add(folder, ".")
    return target


def seven_zipped(folder, target, **options):
    with py7zr.SevenZipFile(target, "w", **options) as archive:
        archive.writeall(folder, "all")
    return target


def rarred(folder, target):
    """A RAR 4 archive of stored files, since no free program writes one."""

    def block(kind, flags, body):
        head = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(head) & 0xFFFF) + head

    parts = [b"Rar!\x1a\x07\x00", block(0x73, 0, bytes(6))]
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name, data = path.relative_to(folder).as_posix().encode(), path.read_bytes()
        mode = path.lstat().st_mode
        fields = struct.pack(
            "<IIBIIBBHI", len(data), len(data), 3, zlib.crc32(data), 0x50210000, 20, 0x30, len(name), mode
        )
        parts += [block(0x74, 0x8000, fields + name), data]
    return write(target, b"".join([*parts, block(0x7B, 0x4000, b"")]))


def deflate64_zipped(folder, target):
    """As Windows writes above 2 GB. zipfile stores the packed bytes, and is then told what they are."""
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(folder.rglob("*.png")):
            data, deflater = path.read_bytes(), inflate64.Deflater()
            archive.writestr(path.relative_to(folder).as_posix(), deflater.deflate(data) + deflater.flush())
            entry = archive.filelist[-1]
            entry.compress_type, entry.file_size, entry.CRC = 9, len(data), zlib.crc32(data)
    return target


PACKERS = {
    "deflate64.zip": deflate64_zipped,
    "a.zip": zipped,
    "lzma.zip": lambda folder, target: zipped(folder, target, compression=zipfile.ZIP_LZMA),
    "windows.zip": lambda folder, target: zipped(folder, target, lambda name: "wrap\\" + name.replace("/", "\\")),
    "a.tar": lambda folder, target: tarred(folder, target, "w"),
    "a.tar.gz": tarred,
    "a.tar.xz": lambda folder, target: tarred(folder, target, "w:xz"),
    "tar-called.zip": tarred,
    "a.7z": seven_zipped,
    "a.rar": rarred,
}


@pytest.mark.parametrize("name", PACKERS)
def test_an_archive_scores_as_its_folder(tree, tmp_path, name):
    run = evaluator.evaluate(PACKERS[name](tree, tmp_path / name))
    assert_same_scores(run, evaluator.evaluate(tree))
    assert (run.methods, run.problems) == (("A", "B"), [])


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("share", [0, 0.4])
def test_a_cut_archive_gets_a_clear_message(tree, tmp_path, name, share):
    path = PACKERS[name](tree, tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size) // 512 * 512])
    with pytest.raises(InputError, match=f"{name}: The archive is damaged"):
        evaluator.evaluate(path)


def test_a_zip_is_read_in_place(tree, tmp_path, home):
    evaluator.evaluate(zipped(tree, tmp_path / "a.zip"))
    assert not (home / "unpacked").exists()


def test_threads_read_one_zip_at_once(tmp_path):
    entries = {str(index): bytes([index]) * (50 + index) for index in range(200)}
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, data in entries.items():
            info = zipfile.ZipInfo(name)
            info.extra = struct.pack("<HHBI", 0x5455, 5, 1, 0)  # a time stamp, as the zip program adds
            archive.writestr(info, data)

    def read(name):
        # Another thread gets a turn after every call, as it may by chance.
        sys.setprofile(lambda _, event, __: event == "return" and time.sleep(0))
        return read_bytes(FileRef(name, str(tmp_path / "a.zip"), name))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, entries)) == list(entries.values())


def test_one_archive_each_nested_or_mixed_with_folders(tree, tmp_path):
    clean, parts = evaluator.evaluate(tree), tmp_path / "parts"
    parts.mkdir()
    archives = zipped(tree / "gt", parts / "gt.zip"), zipped(tree / "pred/A", parts / "A.zip", "A/{}".format)
    archives += (tarred(tree / "pred/B", parts / "B.tgz"),)
    for sources in (archives, [parts], [zipped(parts, tmp_path / "all.zip")], [tree / "gt", *archives[1:]]):
        run = evaluator.evaluate(*sources)
        assert (run.datasets, run.methods) == (clean.datasets, clean.methods)
        assert_same_scores(run, clean)


def test_a_damaged_entry_is_reported_and_the_rest_is_scored(tree, tmp_path):
    path = zipped(tree, tmp_path / "a.zip", compression=zipfile.ZIP_STORED)
    data = (tree / "pred/B/Two/0002.png").read_bytes()
    path.write_bytes(path.read_bytes().replace(data, data[:200] + bytes(len(data) - 200)))
    (problem,) = evaluator.evaluate(path).problems
    assert (problem.path, "archive is damaged" in problem.message) == ("pred/B/Two/0002.png", True)


def test_encrypted_archives_say_so(tree, tmp_path):
    path = zipped(tree, tmp_path / "a.zip")
    data = bytearray(path.read_bytes())
    for entry in re.finditer(b"PK\x01\x02", bytes(data)):
        data[entry.start() + 8] |= 1
    paths = [
        seven_zipped(tree, tmp_path / f"{hide}.7z", password="x", header_encryption=hide) for hide in (False, True)
    ]
    for encrypted in (write(path, bytes(data)), *paths):
        with pytest.raises(InputError, match="encrypted"):
            evaluator.evaluate(encrypted)


def test_without_the_extra_the_message_gives_the_command(tree, tmp_path, monkeypatch):
    path = seven_zipped(tree, tmp_path / "a.7z")
    monkeypatch.setitem(sys.modules, "py7zr", None)
    with pytest.raises(InputError, match="pip install py7zr"):
        evaluator.evaluate(path)


def test_no_entry_lands_outside_the_workspace_or_becomes_a_link(tree, tmp_path, home):
    path, outside = tarred(tree, tmp_path / "a.tar", "w"), tmp_path / "outside.png"
    with tarfile.open(path, "a") as archive:
        for name in ("../../outside.png", str(outside)):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
        link = tarfile.TarInfo("pred/C/One/0001.png")
        link.type, link.linkname = tarfile.SYMTYPE, str(tree / "gt/One/0001.png")
        archive.addfile(link)
    assert evaluator.evaluate(path).methods == ("A", "B")
    assert not outside.exists() and not list(home.parent.glob("outside.png"))
    assert [entry.suffix for entry in (home / "unpacked").iterdir()] == [".zip"]
    with zipfile.ZipFile(zipped(tree, tmp_path / "a.zip"), "a") as archive:
        info = zipfile.ZipInfo("pred/C/One/0001.png")
        info.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(info, "../../../gt/One/0001.png")
    assert kinds(evaluator.evaluate(tmp_path / "a.zip")) == ["link"]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.7z", "a.rar"])
@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("MASKBOARD_MAX_ENTRIES", "5"),
        ("MASKBOARD_MAX_UNPACKED_GB", "1e-5"),
        ("MASKBOARD_MAX_ENTRY_GB", "1e-6"),
    ],
)
def test_a_limit_names_itself_and_can_be_raised(tree, tmp_path, monkeypatch, name, variable, value):
    path = PACKERS[name](tree, tmp_path / name)
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=f"exceeds the limit of .* Set {variable}"):
        evaluator.evaluate(path)
    monkeypatch.setenv(variable, "100")
    assert evaluator.evaluate(path).methods == ("A", "B")


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.7z"])
def test_a_large_entry_that_is_never_read_refuses_nothing(tree, tmp_path, monkeypatch, name):
    clean = evaluator.evaluate(tree)
    for large in ("weights/best.pth", "weights/model.pth.tar", "features/all.npy", "log.json"):
        write(tree / large, bytes(200_000))
    monkeypatch.setenv("MASKBOARD_MAX_ENTRY_GB", "1e-4")
    run = evaluator.evaluate(PACKERS[name](tree, tmp_path / name))
    assert_same_scores(run, clean)
    assert kinds(run) == ["unpaired"]


def test_a_tars_hard_links_are_read(tree, tmp_path):
    (tree / "pred/C/One").mkdir(parents=True)
    for path in (tree / "pred/A/One").iterdir():
        os.link(path, tree / "pred/C/One" / path.name)
    with tarfile.open(tarred(tree, tmp_path / "a.tar.gz")) as archive:
        assert sum(member.islnk() for member in archive) == 3
    assert_same_scores(evaluator.evaluate(tmp_path / "a.tar.gz"), evaluator.evaluate(tree))


def test_a_path_may_go_on_inside_an_archive(tree, tmp_path):
    path = zipped(tree, tmp_path / "a.zip")
    run = evaluator.evaluate(gt=path / "gt", preds=[path / "pred/A", path / "pred/B"])
    assert (run.datasets, run.methods, run.problems) == (("One", "Two"), ("A", "B"), [])
    assert_same_scores(run, evaluator.evaluate(tree))
    with pytest.raises(InputError, match="top folders are: gt, pred"):
        evaluator.evaluate(gt=path / "GT2", preds=path / "pred")


def test_archives_nest_two_deep(tree, tmp_path):
    folder = tree
    for depth in range(4):
        (tmp_path / str(depth)).mkdir()
        folder = zipped(folder, tmp_path / str(depth) / "a.zip").parent
    assert evaluator.evaluate(tmp_path / "2/a.zip").methods == ("A", "B")
    with pytest.raises(InputError, match="MASKBOARD_MAX_NESTING"):
        evaluator.evaluate(tmp_path / "3/a.zip")


@pytest.mark.skipif(sys.platform != "linux", reason="caps on a process are set with Linux's rlimits")
def test_oversized_input_is_refused_under_a_cap_on_memory_and_time(tree, tmp_path):
    import resource

    from tests.inputs.pixels.test_pixels import huge_png

    with (
        zipfile.ZipFile(zipped(tree, tmp_path / "large.zip"), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("pred/A/One/0009.png", "w", force_zip64=True) as entry,
    ):
        for _ in range(1100):
            entry.write(bytes(1 << 20))
    # The same, with a directory that understates the entry's size.
    data = bytearray((tmp_path / "large.zip").read_bytes().replace(b"0009.png", b"0004.png"))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 100)
    write(tmp_path / "lying.zip", bytes(data))
    write(tree / "gt/One/0004.png", (tree / "gt/One/0001.png").read_bytes())
    write(tree / "pred/A/One/0004.png", huge_png())

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (90, 90))

    def check(*arguments):
        env = os.environ | {
            "OPENBLAS_NUM_THREADS": "1",
            "LOKY_MAX_CPU_COUNT": "2",
            "ARROW_DEFAULT_MEMORY_POOL": "system",
        }
        done = subprocess.run([*COMMAND, "check", *arguments], capture_output=True, text=True, preexec_fn=cap, env=env)
        return done.stdout + done.stderr

    write(tree / "gt/One/0009.png", (tree / "gt/One/0001.png").read_bytes())
    assert "Set MASKBOARD_MAX_ENTRY_GB" in check("--gt", tree / "gt", "--pred", tmp_path / "large.zip/pred")
    assert "damaged at this entry" in check("--gt", tree / "gt", "--pred", tmp_path / "lying.zip/pred")
    assert "Set MASKBOARD_MAX_MEGAPIXELS" in check(tree)


def test_links_in_a_7z_are_reported(tree, tmp_path):
    (tree / "pred/C").symlink_to("A", target_is_directory=True)
    with py7zr.SevenZipFile(tmp_path / "a.7z", "w") as archive:
        archive.writeall(tree, "tree")
    problems = evaluator.evaluate(tmp_path / "a.7z").problems
    assert [(problem.kind, problem.path) for problem in problems] == [("link", "tree/pred/C")]


def test_links_in_a_rar_are_reported(tree, tmp_path):
    (tree / "pred/C").symlink_to("A/One/0001.png")
    problems = evaluator.evaluate(rarred(tree, tmp_path / "a.rar")).problems
    assert [(problem.kind, problem.path) for problem in problems] == [("link", "pred/C")]
