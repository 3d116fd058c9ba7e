"""Every use of another library's private parts, where it has no public way. `tests/test_internals.py` watches them.

The dashboard's `page.css` also styles Streamlit's own elements, which is one more reason to cap its version.
"""

import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple


class ZipDirectory(NamedTuple):
    entries: int
    size: int  # in bytes


def zip_directory(file: Any) -> ZipDirectory | None:
    """What a zip says of its directory. `ZipFile` tells only after it has parsed all of it, however huge."""
    record = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    return ZipDirectory(entries=record[4], size=record[5]) if record else None


def unvalidated_figure(traces: list[dict[str, Any]], layout: dict[str, Any] | None = None) -> Any:
    """A Plotly figure. Validating hundreds of traces would take longer than computing them."""
    from plotly.graph_objects import Figure

    return Figure(traces, layout, _validate=False)


def streamlit_chart_scripts() -> list[str]:
    """The addresses, relative to a page, of the code that Streamlit's pages fetch for their first chart."""
    spec = find_spec("streamlit")
    assert spec and spec.origin
    served = Path(spec.origin).with_name("static")
    return [path.relative_to(served).as_posix() for path in served.glob("static/js/PlotlyChart.*.js")]


def forget_upload(script_context: Any, file_id: str) -> None:
    """Streamlit keeps an uploaded file in memory until its session ends, even after its widget is gone."""
    script_context.uploaded_file_mgr.remove_file(script_context.session_id, file_id)
