"""The private parts of other libraries that we use still do what we expect."""

import io
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import numba
import plotly.graph_objects as go
import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from evaluator import internals, workspace
from tests.support import ROOT


def test_a_zips_directory_is_measured_without_parsing_it():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in ("a", "b", "c"):
            archive.writestr(name, b"")
    assert internals.zip_directory(stream) == (3, 3 * (46 + 1))  # An entry has 46 bytes and its name.
    assert internals.zip_directory(io.BytesIO(bytes(100))) is None


def test_a_figure_is_built_without_validation():
    traces = [{"type": "scatter", "opacity": "not a number"}]
    with pytest.raises(ValueError, match="opacity"):
        go.Figure(traces)
    assert internals.unvalidated_figure(traces).to_dict()["data"][0]["opacity"] == "not a number"


def test_streamlits_chart_code_is_found():
    assert internals.streamlit_chart_scripts()


def test_an_upload_is_forgotten():
    files = MemoryUploadedFileManager("/upload")
    for name in "ab":
        files.add_file("session", UploadedFileRec(name, name, "application/zip", b"PK"))
    internals.forget_upload(SimpleNamespace(uploaded_file_mgr=files, session_id="session"), "a")
    assert [file.name for file in files.get_files("session", ["a", "b"])] == ["b"]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_kernel_cache_is_rebuilt(tmp_path, ending):
    script = tmp_path / "adding.py"
    script.write_text(
        "from evaluator.metrics.jit import kernel\n@kernel\ndef add(a, b):\n    return a + b\n"
        "print(add(1, 2), sum(add.stats.cache_hits.values()))"
    )

    def run():
        return subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout.split()

    assert run() == ["3", "0"]
    (cached,) = tmp_path.rglob(f"*.{ending}")
    cached.write_bytes(cached.read_bytes()[:40])
    assert [run(), run()] == [["3", "0"], ["3", "1"]]


_EVERY_KERNEL = """
import sys
import numba, evaluator
from evaluator.engine.warmup import warm_up
from evaluator.metrics.registry import MEASURES, METRICS

warm_up()
print("scipy.linalg" in sys.modules or "numba.np.arrayobj" in sys.modules)
keys = [key for key, metric in METRICS.items() if "binary" in MEASURES[metric.measure].tasks]
run = evaluator.evaluate(sys.argv[1], metrics=keys, cache=False)
run.summary(), run.ranks()
for task in ("classes", "objects"):
    evaluator.evaluate(sys.argv[2], task=task, cache=False).summary()
modules = [module for name, module in sys.modules.items() if name.startswith("evaluator.")]
kernels = [one for module in modules for one in vars(module).values() if numba.extending.is_jitted(one)]
print(sum(sum(kernel.stats.cache_misses.values()) for kernel in kernels))
"""


def test_cached_kernels_run_without_the_compiler():
    """One that needed more than Numba's runtime would end the process."""
    command = [sys.executable, "-c", _EVERY_KERNEL, workspace.SAMPLE_DATA, ROOT / "docs/samples/classes.zip"]
    subprocess.run(command, capture_output=True, check=True)  # This fills the cache.
    loads_compiler, compiled = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert compiled == "0"
    assert loads_compiler == "False" or numba.version_info.short > internals.NEWEST_TESTED_NUMBA
