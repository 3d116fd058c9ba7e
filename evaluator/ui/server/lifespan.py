"""What the server does as it starts and stops."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

# Imported before any thread starts: packages that two threads import at once can come out half made.
import scipy.linalg
import scipy.stats  # noqa: F401
import streamlit as st
import streamlit.emojis

from evaluator.engine.warmup import warm_up
from evaluator.errors import MaskboardError
from evaluator.storage import store, tidying
from evaluator.ui.server import open_runs, scoring, submissions
from evaluator.ui.server.addresses import addresses_of, announcement


def _prepare() -> None:
    """Tidy up, compile the kernels, and read the run that the first visitor will see."""
    tidying.sweep()
    warm_up()
    submissions.take_up_queued()
    with suppress(MaskboardError, StopIteration):
        open_runs.open_run(next(info.id for info in store.list_runs() if info.state == "complete"))
    open_runs.read_ahead()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    gc.freeze()  # The collector need not go over the libraries' objects.
    addresses = addresses_of(st.get_option("server.address") or "0.0.0.0", st.get_option("server.port"))
    print(announcement(addresses), flush=True)
    threading.Thread(target=_prepare, daemon=True).start()
    try:
        yield
    finally:
        # A thread that is inside Arrow when Python exits can hang or abort the process.
        scoring.jobs.cancel_all()
        submissions.stop()
        open_runs.stop_reading()
