"""Every use of another library's private parts, where it has no public way. `tests/test_internals.py` watches them.

The dashboard's `page.css` also styles Streamlit's own elements, which is one more reason to cap its version.
"""

import re
import zipfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

_STRAY_BYTES = re.compile(r"(\d+) extraneous bytes before marker 0x(\w\w)")
_END_OF_IMAGE = 0xD9
_RESTARTS = range(0xD0, 0xD8)


class ZipDirectory(NamedTuple):
    entries: int
    size: int  # in bytes


def zip_directory(file: Any) -> ZipDirectory | None:
    """What a zip says of its directory. `ZipFile` tells only after it has parsed all of it, however huge."""
    record = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    return ZipDirectory(entries=record[4], size=record[5]) if record else None


def is_harmless_jpeg_warning(warning: Exception, data: bytes) -> bool:
    """Return True if libjpeg complains of the header or of padding, and not of the pixels. Only its words tell."""
    stray = _STRAY_BYTES.search(str(warning))
    if stray is None:
        return "JFIF revision" in str(warning)
    count, marker = int(stray[1]), int(stray[2], 16)
    if marker == _END_OF_IMAGE:  # A damaged scan ends early too, but what is left of it is no run of one byte.
        return len(set(data[: data.rfind(b"\xff\xd9")][-count - 1 :])) == 1
    return marker not in _RESTARTS


def unvalidated_figure(traces: list[dict[str, Any]], layout: dict[str, Any] | None = None) -> Any:
    """A Plotly figure. Validating hundreds of traces would take longer than computing them."""
    from plotly.graph_objects import Figure

    return Figure(traces, layout, _validate=False)


@cache
def streamlit_chart_script() -> str:
    """Return the address, relative to a page, of Streamlit's chart code. Loading it sets `window.Plotly`."""
    spec = find_spec("streamlit")
    assert spec and spec.origin
    served = Path(spec.origin).with_name("static")
    return next(served.glob("static/js/PlotlyChart.*.js")).relative_to(served).as_posix()


def forget_upload(script_context: Any, file_id: str) -> None:
    """Streamlit keeps an uploaded file in memory until its session ends, even after its widget is gone."""
    script_context.uploaded_file_mgr.remove_file(script_context.session_id, file_id)


def is_back_or_forward(script_context: Any) -> bool:
    """Return True if the browser's history started this run of the script."""
    return bool(script_context.is_history_navigation)


@cache
def let_callbacks_finish(safe_session_state: Any) -> None:
    """Streamlit abandons the callbacks of one action when the next arrives, and that action is lost."""
    run_callbacks = safe_session_state.on_script_will_rerun

    def without_yielding(state: Any, *arguments: Any, **keywords: Any) -> None:
        yield_to_requests = state._yield_callback
        object.__setattr__(state, "_yield_callback", lambda: None)
        try:
            run_callbacks(state, *arguments, **keywords)
        finally:
            object.__setattr__(state, "_yield_callback", yield_to_requests)

    safe_session_state.on_script_will_rerun = without_yielding
