"""The private parts of other libraries that we use still do what we expect."""

import io
import zipfile
from importlib.resources import files
from types import SimpleNamespace

import plotly.graph_objects as go
import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from evaluator import internals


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


def test_streamlits_chart_code_is_found_and_offers_its_plotly():
    script = files("streamlit") / "static" / internals.streamlit_chart_script()
    assert "window.Plotly=" in script.read_text("utf-8")


def test_an_upload_is_forgotten():
    files = MemoryUploadedFileManager("/upload")
    for name in "ab":
        files.add_file("session", UploadedFileRec(name, name, "application/zip", b"PK"))
    internals.forget_upload(SimpleNamespace(uploaded_file_mgr=files, session_id="session"), "a")
    assert [file.name for file in files.get_files("session", ["a", "b"])] == ["b"]
